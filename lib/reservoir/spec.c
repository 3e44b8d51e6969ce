#include "reservoir/spec.h"

#include "base/memory.h"

const char *const missing_rule_names[] = {"hold", "skip", "fail", NULL};

const char *const input_form_names[] = {"number", "angle", "categorical"};

const char *const scale_rule_names[] = {"fixed", "running", NULL};

bool spec_has_known_inputs(const Spec *spec)
{
    bool any = false;
    for (size_t i = 0; spec->inputs && i < spec->input_count; i++)
        any |= spec->inputs[i].known;
    return any;
}

bool spec_has_glitchy_inputs(const Spec *spec)
{
    bool any = false;
    for (size_t i = 0; i < spec->input_count; i++)
        any |= spec->inputs[i].glitchy;
    return any;
}

bool spec_looks_ahead(const Spec *spec)
{
    const OutlookSettings *outlook = &spec->outlook;
    return outlook->season_count > 0 || outlook->scale == SCALE_RUNNING || outlook->mixers > 0 ||
           spec_has_known_inputs(spec);
}

uint32_t spec_longest_season(const Spec *spec)
{
    const OutlookSettings *outlook = &spec->outlook;
    return outlook->season_count > 0 ? outlook->periods[outlook->season_count - 1] : 0;
}

void spec_add_season(Spec *spec, uint32_t period)
{
    uint32_t *periods = spec->outlook.periods;
    size_t at = 0, count = spec->outlook.season_count;
    while (at < count && periods[at] < period)
        at++;
    if (at < count && periods[at] == period)
        return;
    memmove(periods + at + 1, periods + at, (count - at) * sizeof period);
    periods[at] = period;
    spec->outlook.season_count++;
}

void spec_number_channels(Spec *spec)
{
    spec->further_channels = 0;
    for (SpecInput *input = spec->inputs; input < spec->inputs + spec->input_count; input++) {
        input->second_channel = spec_channel_count(spec);
        spec->further_channels += input_channel_count(input) - 1;
    }
}

bool spec_copy_inputs(Spec *copy, const Spec *spec, Error *error)
{
    copy->missing = spec->missing;
    copy->outlook = spec->outlook;
    copy->gap_defaulted = spec->gap_defaulted;
    copy->every = spec->every;
    copy->max_gap = spec->max_gap;
    copy->inputs = allocate(spec->input_count, sizeof *copy->inputs, error);
    if (!copy->inputs)
        return false;
    copy->input_count = spec->input_count;
    copy->further_channels = spec->further_channels;
    for (size_t i = 0; i < spec->input_count; i++) {
        copy->inputs[i] = spec->inputs[i];
        copy->inputs[i].modes = (TextList){0};
        if (!column_copy(&copy->inputs[i].column, &spec->inputs[i].column, error) ||
            !text_list_add_all(&copy->inputs[i].modes, &spec->inputs[i].modes, error))
            return false;
    }
    return text_list_add_all(&copy->markers, &spec->markers, error) &&
           time_column_copy(&copy->time, &spec->time, error);
}

void spec_free_arrays(Spec *spec)
{
    for (int i = 0; i < SPEC_ARRAYS; i++)
        free(spec->arrays[i].data);
}

void spec_free(Spec *spec)
{
    for (size_t i = 0; spec->inputs && i < spec->input_count; i++) {
        column_free(&spec->inputs[i].column);
        text_list_free(&spec->inputs[i].modes);
    }
    free(spec->inputs);
    text_list_free(&spec->markers);
    time_column_free(&spec->time);
    spec_free_arrays(spec);
    buffer_free(&spec->opening);
    *spec = (Spec){0};
}
