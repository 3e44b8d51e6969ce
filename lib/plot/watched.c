#include "plot/watched.h"

#include <math.h>

#include "base/memory.h"
#include "detect/labels.h"
#include "text/scan.h"

bool watched_open(WatchSlots *slots, Records *records, Error *error)
{
    const TextList *names = &records->layout->names;
    *slots = (WatchSlots){NO_SLOT, NO_SLOT};
    return text_list_find(names, span_of(WATCH_FAULT)) == names->count ||
           (records_want(records, &(Column){WATCH_ALARM, .lookup = COLUMN_BY_NAME}, COLUMN_OPTIONAL,
                         &slots->alarm, error) &&
            records_want(records, &(Column){WATCH_CAUSE, .lookup = COLUMN_BY_NAME}, COLUMN_OPTIONAL,
                         &slots->cause, error));
}

static bool is_time_or_key(const Aligner *aligner, const TimeColumn *time, Span name, size_t slot)
{
    bool found = (time->column.name && names_alike(name, span_of(time->column.name))) ||
                 (time->clock.name && names_alike(name, span_of(time->clock.name)));
    for (size_t i = 0; i < aligner->keys.count; i++)
        found |= aligner->keys.slots[i] == slot;
    return found;
}

static bool holds_number(const Fields *fields, size_t slot)
{
    double value;
    Error ignored;
    return slot != NO_SLOT && slot != fields->repeated &&
           (!fields->syntax->walk || fields->named[slot].kind == PART_FIELD) &&
           fields_number(fields, slot, &value, &ignored) && !isnan(value);
}

bool watched_columns(Aligner *aligner, const TextList *targets, const TimeColumn *time,
                     TextList *columns, Error *error)
{
    Records *records = &aligner->records;
    const TextList *names = targets->count > 0 ? targets : &records->layout->names;
    size_t *slots = allocate(names->count, sizeof *slots, error);
    bool ok = slots != NULL;
    for (size_t i = 0; ok && i < names->count; i++)
        ok = records_want(records, &(Column){names->items[i], .lookup = COLUMN_BY_NAME},
                          targets->count > 0 ? COLUMN_REQUIRED : COLUMN_OPTIONAL, &slots[i], error);
    bool has_row = ok && targets->count == 0 && records->first == READ_OK &&
                   fields_split_leniently(records->fields, records->record.text);
    for (size_t i = 0; ok && i < names->count; i++) {
        Span name = span_of(names->items[i]);
        if (targets->count > 0 || (has_row && !name_is_label(name) && !span_starts(name, "esn_") &&
                                   !is_time_or_key(aligner, time, name, slots[i]) &&
                                   holds_number(records->fields, slots[i])))
            ok = text_list_add(columns, name, error);
    }
    free(slots);
    return ok;
}

WatchMarks watched_marks(const WatchSlots *slots, const Fields *fields, const char *column)
{
    if (slots->alarm == NO_SLOT || slots->cause == NO_SLOT || fields_missing(fields, slots->cause))
        return (WatchMarks){0};
    /* A cause that names no column, as a silence does, is about them all. */
    Span cause = fields_text(fields, slots->cause);
    bool ours =
        span_count(cause, ':') == 0 || (span_skip(&cause, column) && span_starts(cause, ": "));
    double alarm;
    Error ignored;
    return (WatchMarks){ours && fields_number(fields, slots->alarm, &alarm, &ignored) && alarm == 1,
                        ours};
}
