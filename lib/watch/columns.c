#include "watch/columns.h"

#include "base/memory.h"
#include "detect/labels.h"
#include "text/number_locale.h"
#include "text/output_names.h"
#include "text/scan.h"

bool watch_columns_add(WatchColumns *columns, Span name, Error *error)
{
    buffer_add(&columns->room, &(WatchColumn){.slot = NO_SLOT}, sizeof(WatchColumn));
    columns->items = (WatchColumn *)columns->room.data;
    return buffer_check(&columns->room, error) && text_list_add(&columns->names, name, error);
}

static bool is_time_or_key(const WatchColumns *columns, size_t slot)
{
    bool found = slot == columns->times->slot || slot == columns->times->clock_slot;
    for (size_t i = 0; i < columns->keys->count; i++)
        found |= columns->keys->slots[i] == slot;
    return found;
}

static Span without(Span name, const char *suffix)
{
    return span_ends(name, suffix) ? (Span){name.text, name.length - strlen(suffix)} : name;
}

/* Did esn-apply add it, for a target that the text has? */
static bool is_ours(const WatchColumns *columns, Span name)
{
    static const char *const of_prediction[] = {"", SUFFIX_LOW, SUFFIX_HIGH, SUFFIX_CONFIDENCE};
    static const char *const of_target[] = {SUFFIX_ANOMALY, SUFFIX_ALARM};
    const TextList *names = &columns->names;
    bool found = span_starts(name, "esn_");
    for (size_t i = 0; i < COUNT_OF(of_prediction); i++) {
        Span target;
        found |= prediction_name_split(without(name, of_prediction[i]), &target, &(uint32_t){0}) &&
                 (i > 0 || text_list_find(names, target) < names->count);
    }
    for (size_t i = 0; i < COUNT_OF(of_target); i++) {
        size_t target = span_ends(name, of_target[i])
                            ? text_list_find(names, without(name, of_target[i]))
                            : names->count;
        found |= target < names->count && columns->items[target].view == VIEW_ERROR;
    }
    return found;
}

/* Gives whether any column is predicted. */
static bool pair_predictions(WatchColumns *columns)
{
    const TextList *names = &columns->names;
    bool any = false;
    for (size_t i = 0; i < names->count; i++)
        columns->items[i].view = VIEW_LEVEL;
    for (size_t i = 0; i < names->count; i++) {
        Span name;
        uint32_t horizon;
        if (columns->items[i].slot == NO_SLOT ||
            !prediction_name_split(span_of(names->items[i]), &name, &horizon))
            continue;
        WatchColumn *target = &columns->items[text_list_find(names, name)];
        if (target == columns->items + names->count)
            continue;
        if (target->view != VIEW_ERROR || horizon < target->horizon) {
            target->view = VIEW_ERROR;
            target->prediction = i;
            target->horizon = horizon;
        }
        any = true;
    }
    return any;
}

static void settle_roles(WatchColumns *columns)
{
    bool modelled = pair_predictions(columns);
    columns->age_slot = NO_SLOT;
    for (size_t i = 0; i < columns->names.count; i++) {
        WatchColumn *column = &columns->items[i];
        Span name = span_of(columns->names.items[i]);
        if (span_equal(name, span_of("esn_age")))
            columns->age_slot = column->slot;
        column->watched =
            columns->only_asked
                ? column->asked
                : column->view == VIEW_ERROR ||
                      !(name_is_label(name) || is_ours(columns, name) ||
                        (column->slot != NO_SLOT && is_time_or_key(columns, column->slot)));
        if (modelled && !column->asked && column->view == VIEW_LEVEL)
            column->view = VIEW_NOTHING;
    }
}

/* A header may have a name twice, so it takes the first of that name that is still free. */
static bool bind_slot(WatchColumns *columns, size_t slot, bool asked, Error *error)
{
    const char *name = fields_name(columns->records->fields, slot);
    const TextList *names = &columns->names;
    size_t count = names->count, at = count;
    for (size_t i = text_list_find(names, span_of(name)); i < count;
         i = text_list_find_again(names, i))
        if (columns->items[i].slot == slot || (at == count && columns->items[i].slot == NO_SLOT))
            at = i;
    if (at == count && count == MAX_COLUMNS)
        return true;
    if (at == count && !watch_columns_add(columns, span_of(name), error))
        return false;
    columns->items[at].slot = slot;
    columns->items[at].asked |= asked;
    return true;
}

static bool bind_named(WatchColumns *columns, const char *name, Error *error)
{
    size_t slot;
    return fields_want_named(columns->records->fields, span_of(name), &slot, error) &&
           bind_slot(columns, slot, false, error);
}

static void notice_field(void *context, Span name)
{
    WatchColumns *columns = context;
    Error ignored; /* the field is noticed again in the next record */
    if (columns->names.count + columns->newcomers.count < MAX_COLUMNS &&
        name.length <= MAX_NAME_BYTES) {
        (void)text_list_add(&columns->newcomers, name, &ignored);
    } else if (!columns->told_of_limit) {
        records_warn(columns->records, "%s is one field too many to watch; use --key for sensors",
                     quoted(name).text);
        columns->told_of_limit = true;
    }
}

bool watch_columns_bind(WatchColumns *columns, Records *records, const TimeReader *times,
                        const KeyReader *keys, const TextList *asked, Error *error)
{
    Fields *fields = records->fields;
    columns->records = records;
    columns->times = times;
    columns->keys = keys;
    columns->only_asked = asked->count > 0;
    for (size_t i = 0; i < columns->names.count; i++)
        columns->items[i].slot = NO_SLOT;
    bool ok = true;
    for (size_t i = 0; ok && i < asked->count; i++)
        ok = fields_keep_apart(fields, &(Column){.name = asked->items[i]}, error);
    for (size_t i = 0, slot; ok && i < asked->count; i++)
        ok = records_want(records, &(Column){.name = asked->items[i]}, COLUMN_REQUIRED, &slot,
                          error) &&
             bind_slot(columns, slot, true, error);
    if (fields->syntax->walk) {
        for (size_t i = 0; ok && i < columns->names.count; i++)
            ok = bind_named(columns, columns->names.items[i], error);
        fields_on_unwanted(fields, notice_field, columns);
    } else {
        for (size_t slot = fields->layout->row_names; ok && slot < layout_width(fields->layout);
             slot++)
            ok = bind_slot(columns, slot, false, error);
    }
    if (ok)
        settle_roles(columns);
    return ok;
}

bool watch_columns_welcome(WatchColumns *columns, Error *error)
{
    if (columns->newcomers.count == 0)
        return true;
    Fields *fields = columns->records->fields;
    bool ok = true;
    for (size_t i = 0; ok && i < columns->newcomers.count; i++)
        ok = bind_named(columns, columns->newcomers.items[i], error);
    settle_roles(columns);
    ok = ok && fields_split(fields, fields->record, error);
    text_list_free(&columns->newcomers);
    return ok;
}

double watch_columns_read(WatchColumns *columns, size_t index)
{
    WatchColumn *column = &columns->items[index];
    const Fields *fields = columns->records->fields;
    Error why;
    double value = NAN;
    if (column->slot == NO_SLOT || fields_number(fields, column->slot, &value, &why)) {
        column->had_number |= !isnan(value);
        return value;
    }
    /* A column of words is left alone, but not one of numbers that cannot be read. */
    if (!column->warned &&
        (column->asked || column->had_number ||
         locale_number(span_trim(fields_text(fields, column->slot)), 0, &(LocaleNumber){0}))) {
        records_warn(columns->records, "%s (such cells count as missing)", why.text);
        column->warned = true;
    }
    return NAN;
}

bool watch_columns_check(const WatchColumns *columns, Error *error)
{
    bool any = false;
    for (size_t i = 0; i < columns->names.count; i++) {
        const WatchColumn *column = &columns->items[i];
        any |= column->watched && column->had_number;
        if (column->asked && !column->had_number)
            report_warning(columns->records->faults.reporter, "%s had no number; check --inputs",
                           QUOTED(columns->names.items[i]));
    }
    return any || FAIL(error, "%s: no column had numbers to watch; name them with --inputs",
                       columns->records->name);
}

void watch_columns_free(WatchColumns *columns)
{
    text_list_free(&columns->names);
    text_list_free(&columns->newcomers);
    buffer_free(&columns->room);
}
