#include "tune/sampler.h"

#include <math.h>

#include "base/memory.h"
#include "flow/example_maker.h"
#include "flow/frame_source.h"

enum { ROWS_PER_PROGRESS = 4096 };

typedef struct {
    Sample *sample;
    Goal *goal;
    Spec spec; /* the inputs alone, with no units to step */
    size_t *slots;
    Screen screen;
    double *targets;
    const Segment *segment;
    const Reporter *reporter;
} Sampler;

static bool begin(void *context, const Segment *segment, Error *error)
{
    Sampler *sampler = context;
    sampler->segment = segment;
    return goal_bind(sampler->goal, &sampler->spec, segment->fields, sampler->slots, error) ||
           FAIL_AT(error, "%s: ", segment->name);
}

/* One label too many is kept, for the sums to refuse. */
static bool read_label(Sampler *sampler, const Row *row, double *value, Error *error)
{
    const Fields *fields = sampler->segment->fields;
    TextList *labels = &sampler->sample->labels;
    *value = NAN;
    if (row->line == 0 || fields_missing(fields, sampler->slots[0]))
        return true;
    Span label = fields_text(fields, sampler->slots[0]);
    size_t index = text_list_find(labels, label);
    if (index > MAX_CLASSES || label.length > MAX_NAME_BYTES)
        return true;
    *value = (double)index;
    return index < labels->count || text_list_add(labels, label, error);
}

static bool take_row(void *context, const Row *row, Error *error)
{
    Sampler *sampler = context;
    const Goal *goal = sampler->goal;
    if (!row_is_in_sequence(row))
        return true;
    if (sampler->sample->offered % ROWS_PER_PROGRESS == 0)
        report_progress(sampler->reporter, "rows sampled", (double)sampler->sample->offered, 0);
    if (goal->classify
            ? !read_label(sampler, row, sampler->targets, error)
            : !targets_read(goal, sampler->slots, sampler->segment, row, sampler->targets, error))
        return false;
    SamplePlace *place = row->key_state;
    if (goal->classify)
        sample_note_label(sampler->sample, place, *sampler->targets);
    screen_row(&sampler->screen, place + 1, row, sampler->segment->name, sampler->targets);
    SampleRow *kept = sample_offer(sampler->sample, place, row->age);
    if (!kept)
        return true;
    size_t inputs = sampler->spec.input_count;
    kept->stepped = row->inputs && !sampler->screen.doubts_input;
    if (kept->stepped)
        memcpy(kept->values, row->inputs, inputs * sizeof(double));
    memcpy(kept->values + inputs, sampler->targets, goal->target_count * sizeof(double));
    return true;
}

static bool step_text(void *stepper, Input *input, Error *error)
{
    return expect_plain_text(input, error) && stepper_run(stepper, input, error);
}

bool sampler_fill(Sample *sample, Goal *goal, const GoalRequest *request, const Spec *spec,
                  const Corpus *corpus, uint64_t max_memory, Error *error)
{
    Sampler sampler = {sample, goal, .spec.recipe.taps = 1, .reporter = corpus->options->reporter};
    RowSink sink = {begin, take_row, &sampler,
                    .key_state_bytes = sizeof(SamplePlace) + screen_key_bytes(spec, goal)};
    StepperOptions stepping = {&sampler.spec, corpus->options, &corpus->keys->column,
                               .wanted = &request->targets};
    Stepper *stepper = NULL;
    bool ok = spec_copy_inputs(&sampler.spec, spec, error) &&
              inputs_set_scaling(&sampler.spec, error) &&
              keys_plan(corpus->keys, corpus->keys->column.name != NULL,
                        (double)(key_layout(&sampler.spec).sink_at + sink.key_state_bytes),
                        (double)sample->capacity * (double)sample->row_bytes, max_memory,
                        &sink.key_cap, error) &&
              sample_allocate(sample, error) &&
              (sampler.slots = allocate(goal->target_count, sizeof(size_t), error)) &&
              (sampler.targets = allocate(goal->target_count, sizeof(double), error)) &&
              screen_open(&sampler.screen, &sampler.spec, goal, request->keeps_glitches, error) &&
              (stepper = stepper_open(&stepping, &sink, error));
    for (size_t i = 0; ok && i < corpus->count; i++)
        ok = rereadable_read(&corpus->texts[i], step_text, stepper, error);
    if (ok)
        sample_finish(sample);
    stepper_close(stepper);
    screen_close(&sampler.screen);
    free(sampler.slots);
    free(sampler.targets);
    spec_free(&sampler.spec);
    return ok;
}

static bool train_on_text(void *trainer, Input *input, Error *error)
{
    ReadStatus status = input_need(input, 1, error);
    return status == READ_END || (status == READ_OK && trainer_read_text(trainer, input, error));
}

bool corpus_train(const Corpus *corpus, Trainer *trainer, Error *error)
{
    for (size_t i = 0; i < corpus->count; i++)
        if (!rereadable_read(&corpus->texts[i], train_on_text, trainer, error))
            return false;
    return true;
}

bool corpus_open(Corpus *corpus, Tool *tool)
{
    size_t count = max_size(tool->operand_count, 1);
    if (!(corpus->texts = allocate(count, sizeof *corpus->texts, &tool->error)))
        return false;
    for (; corpus->count < count; corpus->count++)
        corpus->texts[corpus->count].path = tool_operand(tool, corpus->count);
    return true;
}

void corpus_close(Corpus *corpus)
{
    for (size_t i = 0; i < corpus->count; i++)
        rereadable_close(&corpus->texts[i]);
    free(corpus->texts);
}

const Corpus *corpus_quieten(const Corpus *corpus, QuietCorpus *quiet)
{
    *quiet = (QuietCorpus){*corpus, *corpus->options, *corpus->options->reporter};
    quiet->reporter.quiet = true;
    quiet->text.reporter = &quiet->reporter;
    quiet->corpus.options = &quiet->text;
    return &quiet->corpus;
}
