#include "cli/time_options.h"

#include "base/memory.h"
#include "text/times_format.h"

static bool option_time(const Option *option, const char *text, Error *error)
{
    TimeColumn *time = option->target.other;
    TextList names = {0};
    column_free(&time->column);
    column_free(&time->clock);
    bool ok = names_split(text, &names, error) &&
              (names.count == 1 || names.count == 2 ||
               FAIL_USAGE(error, "give one column or DATE,CLOCK, with double quotes around a name "
                                 "that has a comma; esn-time(5) shows how to join more")) &&
              column_from_text(&time->column, span_of(names.items[0]), error) &&
              (names.count == 1 || column_from_text(&time->clock, span_of(names.items[1]), error));
    text_list_free(&names);
    return ok;
}

/* The first choice is 1, so that 0 is none. */
static bool option_choice_from_one(const Option *option, const char *text, Error *error)
{
    if (!option_choice(option, text, error))
        return false;
    ++*option->target.count;
    return true;
}

static bool check_length(const char *text, Error *error)
{
    return strlen(text) <= MAX_NAME_BYTES ||
           FAIL_USAGE(error, "it is too long; give at most %d bytes", MAX_NAME_BYTES);
}

static bool option_format(const Option *option, const char *text, Error *error)
{
    TimeColumn *time = option->target.other;
    free(time->format);
    time->format = copy_text(span_of(text), error);
    return time->format && check_length(text, error) && time_format_check(text, error);
}

static bool option_zone(const Option *option, const char *text, Error *error)
{
    return check_length(text, error) && zone_load(option->target.other, text, error);
}

void time_options_add(Tool *tool, TimeColumn *time)
{
    const Option options[] = {
        {"time", 0, "COLS", "the column of times, or DATE,CLOCK", AS_CUSTOM(option_time, time)},
        {"date-order", 0, "ORDER", "how to read 01/02/03, where no row shows it",
         .parse = option_choice_from_one, .target.count = &time->order,
         .choices = date_order_names},
        {"time-format", 0, "FORMAT", "the times' layout, such as '%d/%m/%Y %H:%M'",
         AS_CUSTOM(option_format, time)},
        {"time-unit", 0, "UNIT", "what epoch times count (by their size)",
         .parse = option_choice_from_one, .target.count = &time->unit, .choices = epoch_unit_names},
        {"zone", 0, "ZONE", "the local time zone, such as Europe/Berlin (UTC)",
         AS_CUSTOM(option_zone, &time->zone)},
        {0},
    };
    tool_add_options(tool, options);
}

bool time_options_check(const TimeColumn *time, Error *error)
{
    if (!time->column.name && time_column_has_rules(time))
        return FAIL_USAGE(error, "--date-order, --time-format, --time-unit and --zone are about a "
                                 "column of times; name it with --time");
    if (time->format && (time->order || time->unit))
        return FAIL_USAGE(error, "--time-format gives the whole layout; leave out %s",
                          time->order ? "--date-order" : "--time-unit");
    return !time->unit || !time->clock.name ||
           FAIL_USAGE(error, "--time-unit is for one column of epoch times; leave it out");
}
