/* From a row's inputs to a band's features, and from what the band gives to a forecast. */
#ifndef ESN_OUTLOOK_PLAIN_OUTLOOK_H
#define ESN_OUTLOOK_PLAIN_OUTLOOK_H

#include "outlook/plain_features.h"
#include "reservoir/plain_input.h"

typedef enum { USE_KNOWN, USE_PAST, USE_AS_TARGET_ONLY } InputUse;

typedef struct {
    double turn_start;
    size_t input;
    bool is_input, angle, runs;
} TargetRule;

/* export/banded.c writes one of these as C. */
typedef struct {
    const OutlookPlan *plan;
    size_t input_count, target_count;
    const InputRule *inputs;
    const InputUse *uses;
    const TargetRule *targets;
    size_t first_feature, first_mixer; /* in a band's features */
    Layer mixers;
} OutlookRules;

/* Nothing in it lasts from row to row. `others` below is a key's state, from the shared part on. */
typedef struct {
    const OutlookRules *rules;
    KernelHandle kernel;
    Origin *origin;
    double *path;    /* as in an Origin */
    double *scratch; /* for the channels, or for the outlook's features and then what is mixed */
    void *vector;    /* a band's features, and then the mixers' inputs */
} OutlookWork;

INLINE size_t target_series_at(const OutlookPlan *plan, size_t target)
{
    return known_series_at(plan, plan->known_count + target);
}

INLINE double *gather_channels(const OutlookRules *rules, InputUse use, const double *scaled,
                               double *out)
{
    for (size_t i = 0; i < rules->input_count; i++)
        for (unsigned part = 0; rules->uses[i] == use && part < rules->inputs[i].channel_count;
             part++)
            *out++ = clipped(scaled[input_channel(&rules->inputs[i], i, part)], LARGEST_FEATURE);
    return out;
}

/* An angle's series goes on past a whole turn, so that it never jumps. */
INLINE void work_step(const OutlookWork *work, double *others, const double *scaled,
                      const double *values, double local_time)
{
    const OutlookRules *rules = work->rules;
    const OutlookPlan *plan = rules->plan;
    gather_channels(rules, USE_PAST, scaled,
                    gather_channels(rules, USE_KNOWN, scaled, work->scratch));
    outlook_add(plan, others, work->scratch, local_time);
    for (size_t i = 0; i < rules->target_count; i++) {
        const TargetRule *target = &rules->targets[i];
        if (!target->is_input)
            continue;
        double *series = others + target_series_at(plan, i);
        double value = values ? values[target->input] : MISSING_VALUE,
               last = series_back(plan, series, 0);
        series_add(plan, series, target->angle ? last + angle_nearest(value - last) : value);
    }
}

INLINE Origin *work_origin(const OutlookWork *work, const double *others)
{
    work->origin->plan = work->rules->plan;
    work->origin->others = others;
    work->origin->path = work->path;
    return work->origin;
}

INLINE void work_set_ahead(const OutlookWork *work, const double *others, size_t ahead,
                           const double *values)
{
    const OutlookRules *rules = work->rules;
    const Origin *origin = work_origin(work, others);
    for (size_t i = 0, known = 0; i < rules->input_count; i++) {
        const InputRule *rule = &rules->inputs[i];
        for (unsigned part = 0; rules->uses[i] == USE_KNOWN && part < rule->channel_count;
             part++, known++)
            work->path[(ahead - 1) * rules->plan->known_count + known] =
                values && values[i] == values[i]
                    ? clipped(input_derive(rule, values[i], part), LARGEST_FEATURE)
                    : origin_known(origin, known, ahead, 1);
    }
}

/* Each precision has its own loop, which can then use vectors. */
INLINE void work_narrow(const OutlookWork *work, size_t feature, const double *from,
                        const double *end)
{
    void *to = kernel_at(work->kernel, work->vector, feature);
    if (kernel_precision(work->kernel) == PRECISION_F32)
        for (size_t i = 0; from + i < end; i++)
            element_narrow(PRECISION_F32, to, i, from[i]);
    else
        for (size_t i = 0; from + i < end; i++)
            element_narrow(PRECISION_F64, to, i, from[i]);
}

INLINE void work_begin(const OutlookWork *work, const double *others, size_t target,
                       const void *features)
{
    const OutlookRules *rules = work->rules;
    const TargetRule *rule = &rules->targets[target];
    Origin *origin = work_origin(work, others);
    origin->series = rule->is_input ? others + target_series_at(rules->plan, target) : NULL;
    origin->centre = rule->is_input ? rules->inputs[rule->input].offset : 0;
    origin->unit = rule->is_input ? rules->inputs[rule->input].scale : 1;
    origin_settle(origin, rule->runs);
    kernel_move(work->kernel, work->vector, features, rules->first_feature);
    work_narrow(work, rules->first_feature, work->scratch, origin_features(origin, work->scratch));
}

/* `furthest` is the horizon's band's. */
INLINE void work_features(const OutlookWork *work, size_t horizon, size_t furthest)
{
    const OutlookRules *rules = work->rules;
    size_t end = rules->first_mixer + rules->mixers.units;
    double *mixed = due_features(work->origin, horizon, furthest, work->scratch);
    work_narrow(work, rules->first_feature + origin_width(rules->plan), work->scratch, mixed);
    work_narrow(work, end, mixed, due_mixed(work->origin, horizon, work->scratch, mixed));
    void *mixers = kernel_at(work->kernel, work->vector, rules->first_mixer);
    /* They cannot diverge, since their inputs are clipped. */
    (void)kernel_expand(work->kernel, &rules->mixers, kernel_at(work->kernel, work->vector, end),
                        mixers);
}

INLINE double work_from_units(const OutlookWork *work, size_t target, double units)
{
    const TargetRule *rule = &work->rules->targets[target];
    double value = work->origin->anchor + multiply_doubles(work->origin->unit, units);
    return rule->angle ? angle_from(rule->turn_start, value) : value;
}

#endif
