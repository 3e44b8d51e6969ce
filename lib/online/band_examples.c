#include "online/band_examples.h"

#include <math.h>

/* A pending row's notes. */
enum { NOTE_LOCAL_TIME, NOTE_VALUES };

static Pending pending_of(const Spec *spec, const Goal *goal)
{
    return pending_plan(goal, NOTE_VALUES + spec->input_count, spec_feature_bytes(spec));
}

size_t band_examples_bytes(const Spec *spec, const Goal *goal)
{
    return history_bytes(pending_of(spec, goal).shape) +
           outlook_state_size(spec, goal) * sizeof(double);
}

BandExamples band_examples_on(Outlook *outlook)
{
    return (BandExamples){outlook, pending_of(outlook->spec, outlook->goal)};
}

static const double *notes_ahead(const BandExamples *examples, History *history, size_t ahead)
{
    const PendingRow *row =
        history_back(history, examples->pending.shape, goal_reach(examples->outlook->goal) - ahead);
    return row->notes;
}

static bool teach_target(const BandExamples *examples, History *history, uint64_t age,
                         size_t target, BandExampleSink *take, void *context, int *taught,
                         Error *error)
{
    Outlook *outlook = examples->outlook;
    for (size_t i = 0; i < outlook->bands.count; i++) {
        const Band *band = &outlook->bands.at[i];
        size_t index = band_pick(band, age);
        uint32_t horizon = outlook->goal->horizons[index];
        double actual =
            notes_ahead(examples, history, horizon)[examples->pending.note_count + target];
        if (isnan(actual))
            continue;
        const void *features = outlook_features(outlook, band, index);
        BandExample example = {
            target * outlook->bands.count + i,
            features,
            actual,
            outlook_to_units(outlook, target, actual),
            outlook_to_units(outlook, target, origin_naive(&outlook->origin, horizon)),
            outlook_to_units(outlook, target, outlook->origin.last),
            &outlook->origin};
        if (!take(context, &example, error))
            return false;
        ++*taught;
    }
    return true;
}

bool band_examples_add(const BandExamples *examples, void *key_state, const BandRow *row,
                       BandExampleSink *take, void *context, int *taught, Error *error)
{
    Outlook *outlook = examples->outlook;
    const Pending *pending = &examples->pending;
    const Goal *goal = outlook->goal;
    History *history = key_state;
    double *state = (double *)((char *)key_state + history_bytes(pending->shape));
    PendingRow *newest = pending_push(pending, history, row->age, row->features, row->targets);
    newest->notes[NOTE_LOCAL_TIME] = row->local_time;
    for (size_t i = 0; i < outlook->spec->input_count; i++)
        newest->notes[NOTE_VALUES + i] = row->values ? row->values[i] : NAN;

    uint32_t reach = goal_reach(goal);
    const PendingRow *origin = history_back(history, pending->shape, reach);
    *taught = -1;
    if (!origin)
        return true;
    outlook_step(outlook, state, origin->notes + NOTE_VALUES, origin->notes[NOTE_LOCAL_TIME]);
    if (!origin->usable)
        return true;
    *taught = 0;
    for (size_t ahead = 1; outlook->plan.known_count > 0 && ahead <= reach; ahead++)
        outlook_set_ahead(outlook, state, ahead,
                          notes_ahead(examples, history, ahead) + NOTE_VALUES);
    const void *features =
        reach > 0 ? origin->notes + pending->note_count + goal->target_count : row->features;
    for (size_t target = 0; target < goal->target_count; target++) {
        outlook_begin(outlook, state, target, features);
        if (!teach_target(examples, history, row->age - reach, target, take, context, taught,
                          error))
            return false;
    }
    return true;
}
