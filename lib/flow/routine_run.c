#include "flow/routine_run.h"

#include "base/memory.h"
#include "text/scan.h"

/* Of a run's inputs and states, which should stay in the nearest cache beside the weights. */
enum { RUN_BYTES = 24 << 10 };

/* Is a row's input to the reservoir a matter of its own values alone? */
static bool scales_alone(const InputStage *stage)
{
    const Spec *spec = stage->spec;
    bool alone = stage->noise == 0 && !spec->time.column.name;
    for (size_t i = 0; i < spec->input_count; i++)
        alone &= stage->rules[i].form == INPUT_NUMBER && stage->rules[i].running_rows == 0;
    return alone;
}

bool routine_run_open(RoutineRun *routine, const InputStage *stage, const InputCounts *counts,
                      Error *error)
{
    const Spec *spec = stage->spec;
    size_t state_bytes = reservoir_state_bytes(spec), stride = reservoir_row_stride(spec);
    size_t rows =
        min_size(MOST_RUN_ROWS, RUN_BYTES / (stride + 2 * spec->input_count * sizeof(double)));
    if (rows < 2 || !scales_alone(stage))
        return true;
    *routine = (RoutineRun){stage->rules,
                            counts,
                            rows,
                            .state_bytes = state_bytes,
                            .stride = stride,
                            .states = allocate_vectors(rows + 1, stride, error),
                            .values = allocate(rows * spec->input_count, sizeof(double), error),
                            .narrowed = allocate(rows * spec->input_count, sizeof(double), error)};
    return routine->states && routine->values && routine->narrowed;
}

void routine_run_close(RoutineRun *routine)
{
    free(routine->states);
    free(routine->values);
    free(routine->narrowed);
}

/* Would input_read and the stepper's take_input pass this value on as it is, without a word? */
static bool needs_no_care(const RoutineRun *routine, const SpecInput *input, size_t i, double value)
{
    Range expected = routine->counts[i].expected;
    return value >= expected.low && value <= expected.high &&
           !(input->glitchy && range_excludes(input->believed, value)) &&
           !input_is_absurd(&routine->rules[i], value);
}

static bool read_row(RoutineRun *routine, const InputReader *reader, size_t row)
{
    const Spec *spec = reader->spec;
    Fields *fields = reader->records.fields;
    if (!fields_split_whole(fields, routine->records[row]))
        return false;
    for (size_t i = 0, at = row * spec->input_count; i < spec->input_count; i++, at++) {
        size_t slot = reader->slots[i];
        double *value = &routine->values[at];
        if (fields->units[slot].state != UNIT_NONE ||
            !fields_plain_number(fields, fields->cells[slot], value) ||
            !needs_no_care(routine, &spec->inputs[i], i, *value))
            return false;
        element_narrow(spec->recipe.precision, routine->narrowed, at,
                       input_scale(&routine->rules[i], *value));
    }
    return true;
}

RowRun routine_run_try(RoutineRun *routine, InputReader *reader, Reservoir *reservoir,
                       KeyState state)
{
    const Records *records = &reader->records;
    size_t lines = reader_peek(records->reader, routine->records, routine->capacity), count = 0;
    while (count < lines && read_row(routine, reader, count))
        count++;
    if (count == 0)
        return (RowRun){0};
    count = reservoir_step_rows(reservoir, state.reservoir, routine->narrowed, count,
                                routine->states, routine->stride);
    return (RowRun){.count = count,
                    .age = *state.next_age,
                    .line = reader_line_count(records->reader) + 1,
                    .records = routine->records,
                    .features = routine->states + routine->stride,
                    .stride = routine->stride,
                    .next_inputs = state.next_inputs};
}

void routine_run_keep(RoutineRun *routine, InputReader *reader, KeyState state, size_t count)
{
    /* So that, whatever the data, no more work is thrown away than is done. */
    routine->pause = routine->capacity - count;
    if (count == 0)
        return;
    size_t inputs = reader->spec->input_count;
    memcpy(state.reservoir, routine->states + count * routine->stride, routine->state_bytes);
    for (size_t i = 0; i < inputs; i++)
        state.inputs->held[i] = routine->values[(count - 1) * inputs + i];
    *state.next_age += count;

    Records *records = &reader->records;
    Span last = routine->records[count - 1];
    reader_pass(records->reader, (size_t)(span_end(last) - reader_upcoming(records->reader).text),
                count);
    records->record = (Record){last, reader_line_count(records->reader)};
}
