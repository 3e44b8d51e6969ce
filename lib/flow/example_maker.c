#include "flow/example_maker.h"

#include <math.h>

#include "base/memory.h"
#include "flow/input_reader.h"

static Pending pending_of(const Spec *spec, const Goal *goal)
{
    return pending_plan(goal, goal->target_count, spec_feature_bytes(spec));
}

/* A key's state is its sequence's number, from 1, and then the History. The screen's follows. */
static size_t own_bytes(const Spec *spec, const Goal *goal)
{
    return goal->banded ? band_examples_bytes(spec, goal)
                        : sizeof(uint64_t) + history_bytes(pending_of(spec, goal).shape);
}

size_t example_key_state_bytes(const Spec *spec, const Goal *goal)
{
    return recipe_pools(&spec->recipe) ? 0 : own_bytes(spec, goal) + screen_key_bytes(spec, goal);
}

bool example_maker_open(ExampleMaker *maker, const Spec *spec, const Goal *goal, Sums *sums,
                        bool keeps_glitches, Error *error)
{
    *maker =
        (ExampleMaker){goal,
                       sums,
                       .sequences.sums = sums,
                       .feature_bytes = spec_feature_bytes(spec),
                       .screen_at = own_bytes(spec, goal),
                       .pending = pending_of(spec, goal),
                       .slots = allocate(goal->target_count, sizeof *maker->slots, error),
                       .targets = allocate(goal->target_count, sizeof *maker->targets, error),
                       .wanted = allocate(goal_output_count(goal), sizeof *maker->wanted, error)};
    return maker->slots && maker->targets && maker->wanted &&
           screen_open(&maker->screen, spec, goal, keeps_glitches, error);
}

void example_maker_close(ExampleMaker *maker)
{
    keys_close(maker->sequences.table);
    screen_close(&maker->screen);
    free(maker->slots);
    free(maker->targets);
    free(maker->wanted);
}

/* A skipped row may be one that esn-run found malformed and has reported, so its cells may be
 * anything. */
bool targets_read(const Goal *goal, const size_t *slots, const Segment *segment, const Row *row,
                  double *targets, Error *error)
{
    for (size_t i = 0; i < goal->target_count; i++) {
        if (row->line > 0 && target_read(segment->spec, &goal->targets[i], segment->fields,
                                         slots[i], &targets[i], error))
            continue;
        targets[i] = NAN;
        if (row->line > 0 && row->age == 0) {
            Error cause = *error;
            error_set(error, cause.kind, "%s; labels need --classify", cause.text);
        }
        if (row->line > 0 && row->role == ROW_STEPPED && !segment_tolerate(segment, row, error))
            return false;
    }
    return true;
}

static Span label_of(const ExampleMaker *maker, const Segment *segment, const Row *row)
{
    bool missing = row->line == 0 || fields_missing(segment->fields, maker->slots[0]);
    return missing ? (Span){0} : fields_text(segment->fields, maker->slots[0]);
}

static bool add_labelled(ExampleMaker *maker, const Segment *segment, const Row *row,
                         const void *features, Error *error)
{
    uint64_t *sequence = row->key_state;
    if (*sequence == 0)
        *sequence = ++maker->sequence_count;
    if (!sums_add_labelled(maker->sums, features, label_of(maker, segment, row), *sequence - 1,
                           error))
        return segment_tolerate(segment, row, error);
    maker->counts.fitted++;
    return true;
}

static bool add_banded(ExampleMaker *maker, const Row *row, Error *error)
{
    BandRow taken = {row->age, row->features, maker->targets, row->values, row->local_time};
    int taught;
    if (!band_examples_add(&maker->bands, row->key_state, &taken, band_sums_add, maker->band_sums,
                           &taught, error))
        return false;
    maker->counts.fitted += taught > 0;
    maker->counts.without_target += taught == 0;
    return true;
}

bool example_maker_add(ExampleMaker *maker, const Segment *segment, const Row *row, Error *error)
{
    const Goal *goal = maker->goal;
    RowCounts *counts = &maker->counts;
    bool in_washout = row->age < goal->washout;
    counts->rows++;
    if (recipe_pools(&segment->spec->recipe))
        return whole_sequences_add(&maker->sequences, row, label_of(maker, segment, row), error) ||
               segment_tolerate(segment, row, error);
    counts->in_washout += in_washout;
    counts->skipped += !in_washout && !row->features;
    if (!goal->classify && !targets_read(goal, maker->slots, segment, row, maker->targets, error))
        return false;

    Row screened = screen_row(&maker->screen, (char *)row->key_state + maker->screen_at, row,
                              segment->name, maker->targets);
    counts->spoiled = maker->screen.spoiled;
    row = &screened;
    if (goal->banded)
        return add_banded(maker, row, error);

    History *history = (History *)((uint64_t *)row->key_state + 1);
    PendingRow *newest =
        pending_push(&maker->pending, history, row->age, row->features, maker->targets);
    for (size_t i = 0; !goal->classify && i < goal->target_count; i++)
        newest->notes[i] = maker->screen.last_targets[i];
    Example example = pending_example(&maker->pending, history, row->features, maker->wanted);
    if (!example.features)
        return true;
    if (goal->classify ? !label_of(maker, segment, row).text : !example.complete) {
        counts->without_target++;
        return true;
    }
    if (goal->classify)
        return add_labelled(maker, segment, row, example.features, error);
    sums_add(maker->sums, example.features, maker->wanted, example.notes);
    counts->filled += example.complete == ALIGNED_FILLED;
    counts->fitted++;
    return true;
}
