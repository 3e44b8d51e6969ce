#include "flow/example_maker.h"

#include <math.h>

#include "base/memory.h"
#include "flow/input_reader.h"

/* A key state is the sequence's number, from 1, and then a History of these. */
typedef struct {
    uint64_t usable;  /* stepped, and past the washout */
    double targets[]; /* then the features, unless the only horizon is 0 */
} Slot;

static HistoryShape history_shape(const Spec *spec, const Goal *goal)
{
    size_t features = goal_reach(goal) > 0 ? round_up(spec_feature_bytes(spec), 8) : 0;
    return (HistoryShape){goal_reach(goal) + 1,
                          sizeof(Slot) + goal->target_count * sizeof(double) + features};
}

size_t example_key_state_bytes(const Spec *spec, const Goal *goal)
{
    return sizeof(uint64_t) + history_bytes(history_shape(spec, goal));
}

bool example_maker_open(ExampleMaker *maker, const Spec *spec, const Goal *goal, Sums *sums,
                        Error *error)
{
    *maker =
        (ExampleMaker){goal,
                       sums,
                       spec_feature_bytes(spec),
                       history_shape(spec, goal),
                       .slots = allocate(goal->target_count, sizeof *maker->slots, error),
                       .wanted = allocate(goal_output_count(goal), sizeof *maker->wanted, error)};
    return maker->slots && maker->wanted;
}

void example_maker_close(ExampleMaker *maker)
{
    free(maker->slots);
    free(maker->wanted);
}

/* A skipped row may be one that esn-run found malformed and has reported, so its cells may be
 * anything. */
bool targets_read(const Goal *goal, const size_t *slots, const Segment *segment, const Row *row,
                  double *targets, Error *error)
{
    for (size_t i = 0; i < goal->target_count; i++) {
        if (target_read(segment->spec, &goal->targets[i], segment->fields, slots[i], &targets[i],
                        error))
            continue;
        targets[i] = NAN;
        if (row->role == ROW_STEPPED && !segment_tolerate(segment, row, error))
            return false;
    }
    return true;
}

static bool gather_wanted(ExampleMaker *maker, History *history)
{
    const Goal *goal = maker->goal;
    for (size_t h = 0; h < goal->horizon_count; h++) {
        const Slot *ahead =
            history_back(history, maker->history, goal_reach(goal) - goal->horizons[h]);
        for (size_t t = 0; t < goal->target_count; t++) {
            if (isnan(ahead->targets[t]))
                return false;
            maker->wanted[t * goal->horizon_count + h] = ahead->targets[t];
        }
    }
    return true;
}

static bool add_labelled(ExampleMaker *maker, const Segment *segment, const Row *row,
                         const void *features, Error *error)
{
    uint64_t *sequence = row->key_state;
    if (*sequence == 0)
        *sequence = ++maker->sequence_count;
    Span label = fields_text(segment->fields, maker->slots[0]);
    if (!sums_add_labelled(maker->sums, features, label, *sequence - 1, error))
        return segment_tolerate(segment, row, error);
    maker->counts.fitted++;
    return true;
}

bool example_maker_add(ExampleMaker *maker, const Segment *segment, const Row *row, Error *error)
{
    const Goal *goal = maker->goal;
    RowCounts *counts = &maker->counts;
    History *history = (History *)((uint64_t *)row->key_state + 1);
    Slot *newest = history_push(history, maker->history, row->age);
    bool in_washout = row->age < goal->washout;
    newest->usable = row->features && !in_washout;
    counts->rows++;
    counts->in_washout += in_washout;
    counts->skipped += !in_washout && !row->features;
    if (!goal->classify && !targets_read(goal, maker->slots, segment, row, newest->targets, error))
        return false;

    uint32_t reach = goal_reach(goal);
    if (reach > 0 && row->features)
        memcpy(newest->targets + goal->target_count, row->features, maker->feature_bytes);
    const Slot *origin = history_back(history, maker->history, reach);
    if (!origin || !origin->usable)
        return true;
    const void *features = reach > 0 ? origin->targets + goal->target_count : row->features;

    if (goal->classify ? fields_missing(segment->fields, maker->slots[0])
                       : !gather_wanted(maker, history)) {
        counts->without_target++;
        return true;
    }
    if (goal->classify)
        return add_labelled(maker, segment, row, features, error);
    sums_add(maker->sums, features, maker->wanted, origin->targets);
    counts->fitted++;
    return true;
}
