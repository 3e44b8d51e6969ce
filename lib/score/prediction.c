#include "score/prediction.h"

#include <math.h>
#include <strings.h>

#include "base/memory.h"

/* Predictions are named in the text's own spelling, so t is not the column that T_pred is about. */
static bool keep_cases_apart(Fields *fields, char *name, Error *error)
{
    const TextList *names = &fields->layout->names;
    bool ok = true;
    for (uint32_t i = NO_ITEM;
         ok && (i = names_next_alike(names, &fields->alike, span_of(name), i)) != NO_ITEM;)
        if (strcasecmp(names->items[i], name) == 0 && strcmp(names->items[i], name) != 0)
            ok = fields_keep_apart(fields, &(Column){.name = names->items[i]}, error) &&
                 fields_keep_apart(fields, &(Column){.name = name}, error);
    return ok;
}

static bool want(Records *records, const char *stem, const char *suffix, size_t *slot, Error *error)
{
    Buffer name = {0};
    buffer_printf(&name, "%s%s", stem, suffix);
    bool ok = buffer_check(&name, error) && keep_cases_apart(records->fields, name.data, error) &&
              records_want(records, &(Column){.name = name.data, .lookup = COLUMN_BY_NAME},
                           COLUMN_OPTIONAL, slot, error);
    buffer_free(&name);
    return ok;
}

bool prediction_open(Prediction *prediction, Records *records, Span name, Error *error)
{
    *prediction = (Prediction){0};
    Span stem;
    prediction_name_split(name, &stem, &prediction->horizon);
    const char *own = prediction->name = copy_text(name, error);
    const char *target = prediction->target = copy_text(stem, error);
    bool ok = own && target && want(records, own, "", &prediction->slots.predicted, error) &&
              want(records, own, SUFFIX_LOW, &prediction->slots.low, error) &&
              want(records, own, SUFFIX_HIGH, &prediction->slots.high, error) &&
              want(records, own, SUFFIX_CONFIDENCE, &prediction->slots.confidence, error) &&
              want(records, target, "", &prediction->slots.actual, error) &&
              want(records, target, SUFFIX_ALARM, &prediction->slots.alarm, error);
    prediction->target_seen =
        records->layout->format == FORMAT_DELIMITED && prediction->slots.actual != NO_SLOT;
    return ok;
}

void prediction_free(Prediction *prediction)
{
    free(prediction->name);
    free(prediction->target);
    text_list_free(&prediction->labels);
}

static bool add_label(Prediction *prediction, Span label, Error *error)
{
    if (label.length > MAX_NAME_BYTES)
        return FAIL_ROW(error, "the label %s is longer than %d bytes; use a shorter one",
                        quoted(label).text, MAX_NAME_BYTES);
    if (prediction->labels.count == MAX_CLASSES)
        return FAIL(error, "column %s: the label %s makes more than %d classes; merge some",
                    QUOTED(prediction->target), quoted(label).text, MAX_CLASSES);
    return text_list_add(&prediction->labels, label, error);
}

static bool read_label(Prediction *prediction, Records *records, size_t slot, double *value,
                       Error *error)
{
    if (fields_missing(records->fields, slot))
        return true;
    Span label = fields_text(records->fields, slot);
    size_t i = text_list_find(&prediction->labels, label);
    if (i == prediction->labels.count && !add_label(prediction, label, error))
        return records_tolerate(records, error);
    *value = (double)i;
    return true;
}

static bool read_number(Records *records, size_t slot, double *value, Error *error)
{
    if (slot == NO_SLOT || fields_number(records->fields, slot, value, error))
        return true;
    *value = NAN;
    return records_tolerate(records, error);
}

static double number_or_nan(const Fields *fields, size_t slot)
{
    double value;
    Error ignored;
    return fields_number(fields, slot, &value, &ignored) ? value : NAN;
}

/* A user's own T_alarm may hold anything, and must not keep T from being scored. */
static double read_alarm(const Fields *fields, size_t slot)
{
    double flag = slot == NO_SLOT ? NAN : number_or_nan(fields, slot);
    return flag == 0 || flag == 1 ? flag : NAN;
}

/* Text beside a true value that is a number is a bad prediction, not a class. */
static PredictionKind kind_of(const Prediction *prediction, const Fields *fields)
{
    if (fields_missing(fields, prediction->slots.predicted))
        return PREDICTS_UNKNOWN;
    bool classes = !fields_missing(fields, prediction->slots.confidence) ||
                   (isnan(number_or_nan(fields, prediction->slots.predicted)) &&
                    isnan(number_or_nan(fields, prediction->slots.actual)));
    return classes ? PREDICTS_CLASSES : PREDICTS_NUMBERS;
}

bool prediction_read(Prediction *prediction, Records *records, Pair *cells, Error *error)
{
    const Fields *fields = records->fields;
    *cells = NO_PAIR;
    if (!prediction->target_seen && prediction->slots.actual != NO_SLOT)
        prediction->target_seen = fields_present(fields, prediction->slots.actual);
    if (prediction->kind == PREDICTS_UNKNOWN)
        prediction->kind = kind_of(prediction, fields);
    if (prediction->kind == PREDICTS_UNKNOWN) {
        cells->actual = number_or_nan(fields, prediction->slots.actual);
        return true;
    }
    if (prediction->kind == PREDICTS_CLASSES)
        return read_label(prediction, records, prediction->slots.actual, &cells->actual, error) &&
               read_label(prediction, records, prediction->slots.predicted, &cells->predicted,
                          error);
    cells->alarm = read_alarm(fields, prediction->slots.alarm);
    return read_number(records, prediction->slots.actual, &cells->actual, error) &&
           read_number(records, prediction->slots.predicted, &cells->predicted, error) &&
           read_number(records, prediction->slots.low, &cells->low, error) &&
           read_number(records, prediction->slots.high, &cells->high, error);
}
