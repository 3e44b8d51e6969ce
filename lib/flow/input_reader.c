#include "flow/input_reader.h"

#include <math.h>
#include <stdio.h>

/* Scaled values past these are a logger's error codes, and would swamp the taps and any fit. */
#define LARGEST_CALIBRATED 1e9
#define LARGEST_UNCALIBRATED 1e30

/* As the user typed it, so that every tool takes the same line for the header. */
static bool add_hint(const Column *column, TextList *names, Error *error)
{
    char number[16];
    (void)snprintf(number, sizeof number, "%u", column->position);
    return !column->name ||
           text_list_add(
               names, span_of(column->lookup == COLUMN_BY_POSITION ? number : column->name), error);
}

bool inputs_add_names(const Spec *spec, TextList *names, Error *error)
{
    for (size_t i = 0; i < spec->input_count; i++)
        if (!add_hint(&spec->inputs[i].column, names, error))
            return false;
    return add_hint(&spec->time, names, error);
}

bool inputs_bind(const Spec *spec, Fields *fields, size_t *slots, Error *error)
{
    for (size_t i = 0; i < spec->input_count; i++) {
        if (!fields_want(fields, &spec->inputs[i].column, COLUMN_REQUIRED, &slots[i], error))
            return false;
        for (size_t earlier = 0; earlier < i; earlier++)
            if (slots[earlier] == slots[i])
                return FAIL(error, "column %s is an input twice; name it once in --inputs",
                            QUOTED(fields_name(fields, slots[i])));
    }
    return true;
}

bool inputs_foreign(const Spec *spec, const Layout *layout, Fields *fields, const size_t *slots)
{
    if (layout->format == FORMAT_DELIMITED)
        return false;
    for (size_t i = 0; i < spec->input_count; i++)
        if (fields_present(fields, slots[i]))
            return false;
    /* JSON has no measurement to tell by, and its writers often leave a missing value out. */
    bool first_was_ours = false;
    for (size_t i = 0; layout->format == FORMAT_JSON_LINES && i < spec->input_count; i++)
        first_was_ours |= text_list_find(&layout->names, span_of(fields_name(fields, slots[i]))) <
                          layout->names.count;
    return !first_was_ours || fields_have_news(fields);
}

double input_reach(const SpecInput *input)
{
    return (input->seen.count > 0 ? LARGEST_CALIBRATED : LARGEST_UNCALIBRATED) * input->scale;
}

bool input_read(const SpecInput *input, const Fields *fields, size_t slot, double *value,
                Error *error)
{
    if (!fields_number(fields, slot, value, error))
        return false;
    if (!(fabs(*value - input->offset) > input_reach(input)))
        return true;
    return FAIL_ROW(error,
                    "column %s: %s is too large to be a reading; if it marks a missing value, give "
                    "it to esn-gen --na",
                    QUOTED(fields_name(fields, slot)), quoted(fields_text(fields, slot)).text);
}

bool target_read(const Spec *spec, const Target *target, const Fields *fields, size_t slot,
                 double *value, Error *error)
{
    if (target->input == NOT_AN_INPUT)
        return fields_number(fields, slot, value, error);
    return input_read(&spec->inputs[target->input], fields, slot, value, error);
}

Range input_range(const Spec *spec, const SpecInput *input)
{
    if (input->seen.count > 0)
        return (Range){input->seen.low, input->seen.high};
    return recipe_is_papers(&spec->recipe) ? (Range){-1, 1} : (Range){-INFINITY, INFINITY};
}

Range input_far_range(const Spec *spec, const SpecInput *input)
{
    Range range = input_range(spec, input);
    double margin = (range.high - range.low) / 2;
    return (Range){range.low - margin, range.high + margin};
}
