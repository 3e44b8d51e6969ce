#include "cli/option.h"

#include <math.h>

#include "base/limits.h"
#include "base/memory.h"
#include "clock/duration.h"
#include "text/layout.h"
#include "text/number.h"

typedef struct {
    const char *suffix;
    double factor;
} Unit;

bool split_next(Span *rest, char separator, Span *part)
{
    if (!rest->text)
        return false;
    const char *cut = memchr(rest->text, separator, rest->length);
    *part = (Span){rest->text, cut ? (size_t)(cut - rest->text) : rest->length};
    *rest = cut ? (Span){cut + 1, rest->length - part->length - 1} : (Span){0};
    return true;
}

bool option_names_file(const Option *option)
{
    const char *name = option->value_name ? option->value_name : "";
    return strcmp(name, "FILE") == 0 || strcmp(name, "SPEC") == 0 || strcmp(name, "READOUT") == 0;
}

static bool parse_with_unit(const char *text, const Unit *units, double *value)
{
    size_t length = strspn(text, "0123456789.");
    for (const Unit *unit = units; unit->suffix; unit++) {
        if (strcasecmp(text + length, unit->suffix) == 0 &&
            number_parse((Span){text, length}, value)) {
            *value *= unit->factor;
            return *value > 0 && *value < 1e18;
        }
    }
    return false;
}

bool option_flag(const Option *option, const char *text, Error *error)
{
    (void)text, (void)error;
    *option->target.flag = true;
    return true;
}

bool option_text(const Option *option, const char *text, Error *error)
{
    *option->target.text = text;
    return *text || FAIL_USAGE(error, "the value is empty; give %s", option->value_name);
}

bool option_count(const Option *option, const char *text, Error *error)
{
    uint64_t value;
    if (!number_parse_integer(span_of(text), &value) || (double)value < option->low ||
        (double)value > option->high)
        return FAIL_USAGE(error, "%s will not do; give a whole number from %.0f to %.0f",
                          QUOTED(text), option->low, option->high);
    *option->target.count = (unsigned)value;
    return true;
}

bool option_u64(const Option *option, const char *text, Error *error)
{
    return number_parse_integer(span_of(text), option->target.wide) ||
           FAIL_USAGE(error, "%s will not do; give a whole number below 2^64", QUOTED(text));
}

bool option_bytes(const Option *option, const char *text, Error *error)
{
    static const Unit units[] = {
        {"", 1},         {"B", 1},       {"K", 0x1p10},   {"KB", 0x1p10}, {"KiB", 0x1p10},
        {"M", 0x1p20},   {"MB", 0x1p20}, {"MiB", 0x1p20}, {"G", 0x1p30},  {"GB", 0x1p30},
        {"GiB", 0x1p30}, {"T", 0x1p40},  {NULL, 0},
    };
    double bytes;
    if (!parse_with_unit(text, units, &bytes))
        return FAIL_USAGE(error, "%s will not do; give a size such as 512K, 64M or 2G",
                          QUOTED(text));
    *option->target.wide = (uint64_t)ceil(bytes);
    return true;
}

bool option_seconds(const Option *option, const char *text, Error *error)
{
    double *seconds = option->target.number;
    return (duration_parse(span_of(text), seconds) && *seconds > 0) ||
           FAIL_USAGE(error, "%s will not do; give seconds, or a time such as 500ms, 10m, 2h or 1d",
                      QUOTED(text));
}

bool option_number(const Option *option, const char *text, Error *error)
{
    double *value = option->target.number;
    if (number_parse(span_of(text), value) && *value >= option->low && *value <= option->high)
        return true;
    if (isinf(option->high))
        return FAIL_USAGE(error, "%s will not do; give a number of at least %g", QUOTED(text),
                          option->low);
    return FAIL_USAGE(error, "%s will not do; give a number from %g to %g", QUOTED(text),
                      option->low, option->high);
}

bool option_fraction(const Option *option, const char *text, Error *error)
{
    double *value = option->target.number;
    return (number_parse(span_of(text), value) && *value > 0 && *value < 1) ||
           FAIL_USAGE(error, "%s will not do; give a number above 0 and below 1", QUOTED(text));
}

bool option_range(const Option *option, const char *text, Error *error)
{
    Range *range = option->target.range;
    Span high = span_of(text);
    Span low = high;
    split_next(&high, ':', &low);
    return (number_parse(low, &range->low) && number_parse(high.text ? high : low, &range->high)) ||
           FAIL_USAGE(error, "%s will not do; give a number or LOW:HIGH", QUOTED(text));
}

bool option_choice(const Option *option, const char *text, Error *error)
{
    for (unsigned i = 0; option->choices[i]; i++) {
        if (strcmp(text, option->choices[i]) == 0) {
            *option->target.count = i;
            return true;
        }
    }
    Buffer names = {0};
    for (unsigned i = 0; option->choices[i]; i++)
        buffer_printf(&names, "%s%s", i ? ", " : "", option->choices[i]);
    if (buffer_check(&names, error))
        error_set(error, ERROR_USAGE, "%s is unknown; give one of %s", QUOTED(text), names.data);
    buffer_free(&names);
    return false;
}

bool option_repeated(const Option *option, const char *text, Error *error)
{
    if (option->target.list->count == MAX_MARKERS || strlen(text) > MAX_NAME_BYTES)
        return FAIL_USAGE(error, "give it at most %d times, with at most %d bytes each",
                          MAX_MARKERS, MAX_NAME_BYTES);
    return text_list_add(option->target.list, span_of(text), error);
}

bool option_columns(const Option *option, const char *text, Error *error)
{
    TextList names = {0};
    bool ok =
        names_split(text, &names, error) && text_list_add_all(option->target.list, &names, error);
    text_list_free(&names);
    if (ok && option->target.list->count > MAX_COLUMNS)
        return FAIL_USAGE(error, "too many columns; give at most %d", MAX_COLUMNS);
    return ok;
}

bool option_column(const Option *option, const char *text, Error *error)
{
    TextList names = {0};
    column_free(option->target.column);
    bool ok = names_split(text, &names, error) &&
              (names.count == 1 ||
               FAIL_USAGE(error, "give one column, in double quotes if its name has a comma")) &&
              column_from_text(option->target.column, span_of(names.items[0]), error);
    text_list_free(&names);
    return ok;
}
