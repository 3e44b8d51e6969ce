#include "tune/loop_rows.h"

#include "base/memory.h"
#include "reservoir/input_stage.h"

/* A run is held within so many widths of the rows' range, so that its error stays finite. */
#define MOST_WIDTHS 5

bool goal_is_all_fed_back(const Goal *goal, const Spec *spec)
{
    bool all = !goal->classify && !goal->banded && goal->horizon_count == 1 && *goal->horizons == 1;
    for (const Target *target = goal->targets; target < goal->targets + goal->target_count;
         target++)
        all = all && target->input != NOT_AN_INPUT &&
              spec->inputs[target->input].form == INPUT_NUMBER;
    return all;
}

static void take_rows(LoopRows *rows, InputStage *stage, const Sample *sample)
{
    const Goal *goal = rows->goal;
    LoopPast past = {0};
    for (size_t i = 0; i < sample->count; i++) {
        const SampleRow *row = sample_row(sample, i);
        if (row->age == 0) {
            input_state_start(stage->spec, stage->own);
            past.measured = 0;
        }
        memcpy(rows->channels + i * rows->channel_count,
               input_stage_hold(stage, stage->own, row->stepped ? row->values : NULL),
               rows->channel_count * sizeof(double));
        double *wanted = rows->wanted + i * goal->target_count;
        bool fitted = sample_wanted(sample, i, wanted), measured = row->stepped;
        for (size_t target = 0; target < goal->target_count; target++) {
            size_t input = goal->targets[target].input;
            Range *range = &rows->limits[target];
            wanted[target] = fitted ? input_scale(&stage->rules[input], wanted[target]) : NAN;
            /* Its copy among the inputs was held, and so does not show that it is missing. */
            measured = measured && !isnan(row->values[sample->input_count + target]);
            *range = (Range){fmin(range->low, wanted[target]), fmax(range->high, wanted[target])};
        }
        rows->pasts[i] = past = (LoopPast){row->age + 1, measured ? past.measured + 1 : 0};
    }
}

bool loop_rows_open(LoopRows *rows, const Spec *spec, const Sample *sample, Limits limits,
                    Error *error)
{
    const Goal *goal = sample->goal;
    size_t count = sample->count + 1; /* a run reads one row ahead */
    *rows = (LoopRows){goal, sample->count, .channel_count = spec_channel_count(spec)};
    InputStage stage;
    bool ok = input_stage_open(&stage, spec, 0, 0, error) &&
              (rows->channels = allocate(count * rows->channel_count, sizeof(double), error)) &&
              (rows->wanted = allocate(count * goal->target_count, sizeof(double), error)) &&
              (rows->pasts = allocate(count, sizeof *rows->pasts, error)) &&
              (rows->limits = allocate(goal->target_count, sizeof *rows->limits, error));
    if (ok)
        take_rows(rows, &stage, sample);
    for (size_t i = 0; ok && i < goal->target_count; i++) {
        const InputRule *rule = &stage.rules[goal->targets[i].input];
        Range *range = &rows->limits[i];
        double margin = MOST_WIDTHS * (range->high - range->low);
        range->low = limits.has_min ? input_scale(rule, limits.min) : range->low - margin;
        range->high = limits.has_max ? input_scale(rule, limits.max) : range->high + margin;
    }
    input_stage_close(&stage);
    return ok;
}

void loop_rows_close(LoopRows *rows)
{
    free(rows->channels);
    free(rows->wanted);
    free(rows->pasts);
    free(rows->limits);
}
