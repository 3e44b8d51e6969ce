#include "flow/time_warnings.h"

#include <inttypes.h>
#include <math.h>

#include "base/memory.h"
#include "record/faults.h"
#include "text/scan.h"
#include "text/times.h"

/* Enough steps to tell the usual one from a gap. */
enum { TELLING_STEPS = 16 };

static void warn_of_rate(RateWatch *watch, double expected, const Reporter *reporter)
{
    watch->warned = true;
    report_warning(reporter,
                   "the rows come every %.6g s, but the model was made for %.6g s; pipe them "
                   "through esn-resample --every %s, or train again",
                   watch->seconds / (double)watch->unlike, expected, DURATION(expected));
}

void rate_watch_add(RateWatch *watch, double seconds, double expected, const Reporter *reporter)
{
    if (expected == 0 || watch->warned || !(seconds > 0))
        return;
    if (steps_alike(seconds, expected)) {
        *watch = (RateWatch){.ever_alike = true};
        return;
    }
    watch->seconds += seconds;
    if (++watch->unlike == TELLING_STEPS)
        warn_of_rate(watch, expected, reporter);
}

void rate_watch_finish(RateWatch *watch, double expected, const Reporter *reporter)
{
    if (!watch->warned && !watch->ever_alike && watch->unlike > 1)
        warn_of_rate(watch, expected, reporter);
}

/* Does a shell take it as it is? */
static bool is_plain_word(const char *word)
{
    bool plain = word[0] != '-';
    for (; *word; word++)
        plain &= is_letter(*word) || is_digit(*word) || is_among(*word, "_-+./");
    return plain;
}

static Span text_of(const Fields *fields, size_t slot)
{
    double value;
    Error no_number;
    Span text = span_trim(fields_text(fields, slot));
    return fields_number(fields, slot, &value, &no_number) || looks_like_time(text) ? span_of("")
                                                                                    : text;
}

/* A column of words that differs from the first row's, as another sensor's name would. */
static const char *likely_key(const TimeWarnings *warnings, const Records *records)
{
    const TextList *names = &records->layout->names;
    const TimeColumn *time = &warnings->spec->time;
    Error ignored;
    Fields *first = fields_open(records->layout, NULL, &ignored);
    Fields *now = fields_open(records->layout, NULL, &ignored);
    const char *found = NULL;
    size_t *slots = allocate(names->count, sizeof *slots, &ignored);
    bool ok = first && now && slots && warnings->first_record.data;
    for (size_t i = 0; ok && i < names->count; i++) {
        Column column = {names->items[i], COLUMN_BY_POSITION, (uint32_t)i + 1};
        ok = fields_want(first, &column, COLUMN_OPTIONAL, &slots[i], &ignored) &&
             fields_want(now, &column, COLUMN_OPTIONAL, &slots[i], &ignored);
    }
    ok = ok && fields_split_leniently(first, buffer_span(&warnings->first_record)) &&
         fields_split_leniently(now, records->record.text);
    for (size_t i = 0; ok && !found && i < names->count; i++) {
        Column column = {names->items[i], COLUMN_BY_POSITION, (uint32_t)i + 1};
        Span is = text_of(now, slots[i]), was = text_of(first, slots[i]);
        if (!column_same(&column, &time->column) && !column_same(&column, &time->clock) &&
            is.length > 0 && was.length > 0 && !span_equal(is, was))
            found = names->items[i];
    }
    free(slots);
    fields_close(first);
    fields_close(now);
    return found;
}

/* Clocks go back by an hour, in the night. */
static bool may_be_clock_change(const TimeWarnings *warnings, const Stamp *stamp, Tick tick)
{
    int64_t hour =
        floor_modulo(stamp->micros / MICROS_PER_SECOND, SECONDS_PER_DAY) / SECONDS_PER_HOUR;
    bool repeats_an_hour = tick.seconds < 0 || warnings->last_step == SECONDS_PER_HOUR;
    return stamp->form == STAMP_LOCAL && !warnings->spec->time.zone.name &&
           warnings->has_advanced && repeats_an_hour && tick.seconds >= -SECONDS_PER_HOUR &&
           (hour < 4 || hour == 23);
}

static void advise_reversing(const TimeWarnings *warnings, const Records *records)
{
    bool plain =
        records->origin >= 0 && strcmp(records->name, "stdin") != 0 && is_plain_word(records->name);
    const char *file = plain ? records->name : "FILE";
    uint64_t above = warnings->first_line - 1;
    records_warn(records,
                 "time runs backwards; if the newest row comes first, sort the rows with "
                 "esn-resample, or reverse them with (head -n %" PRIu64 " %s; awk 'NR > %" PRIu64
                 "' <%s | tac)",
                 above, file, above, file);
}

static void advise(const TimeWarnings *warnings, const Records *records, const Stamp *stamp,
                   Tick tick)
{
    const char *what = tick.seconds < 0 ? "time runs backwards" : "the row repeats a time";
    const char *key = warnings->keyed ? NULL : likely_key(warnings, records);
    if (key) {
        records_warn(records, "%s; if this is another sensor, give --key %s", what,
                     is_plain_word(key) ? key : QUOTED(key));
    } else if (may_be_clock_change(warnings, stamp, tick)) {
        records_warn(records,
                     "%s; if this is the clock change in autumn, give esn-gen or esn-tune the "
                     "--zone, such as Europe/Berlin",
                     what);
    } else if (tick.seconds < 0 && !warnings->has_advanced) {
        advise_reversing(warnings, records);
    } else if (warnings->spec->every > 0) {
        records_warn(records,
                     "%s, so it is passed over; if this is another sensor, give --key, and to use "
                     "such rows, pipe them through esn-resample",
                     what);
    } else {
        records_warn(records,
                     "%s; if this is another sensor, give --key; otherwise esn-resample sorts and "
                     "merges such rows, and a model made with --every passes over them",
                     what);
    }
}

static void check_spacing(TimeWarnings *warnings)
{
    const Cadence *cadence = &warnings->cadence;
    if (warnings->told_of_spacing)
        return;
    UsualStep usual = cadence_usual(cadence);
    bool on_grid = few_are_early(usual.shorter, cadence->count);
    if (usual.shorter + usual.longer == 0 || (on_grid && warnings->spec->every > 0))
        return;
    warnings->told_of_spacing = true;
    report_warning(warnings->reporter,
                   "the rows are unevenly spaced: %" PRIu64 " of the first %" PRIu64
                   " steps are far from the usual %.6g s; %s",
                   usual.shorter + usual.longer, cadence->count, usual.seconds,
                   on_grid ? "a model made with --every bridges such gaps"
                           : "put them on a grid with esn-resample");
}

static void add_step(TimeWarnings *warnings, double seconds)
{
    cadence_add(&warnings->cadence, seconds);
    rate_watch_add(&warnings->rate, seconds, warnings->spec->every, warnings->reporter);
    uint64_t count = warnings->cadence.count;
    if (count == TELLING_STEPS ||
        (count > TELLING_STEPS && !steps_alike(seconds, warnings->last_step)))
        check_spacing(warnings);
    warnings->last_step = seconds;
    warnings->has_advanced = true;
}

void time_warnings_begin_text(TimeWarnings *warnings, bool keyed)
{
    warnings->keyed = keyed;
    warnings->has_advanced = false;
    warnings->first_line = warnings->first_record.length = 0;
}

void time_warnings_add(TimeWarnings *warnings, const Records *records, const Stamp *stamp,
                       Tick tick)
{
    const Spec *spec = warnings->spec;
    warnings->rows++;
    warnings->passed += tick_passes_over(tick);
    warnings->bridged += tick.missed;
    if (warnings->first_line == 0) {
        warnings->first_line = records->record.line;
        buffer_add_span(&warnings->first_record, records->record.text);
    }
    if (isnan(stamp->seconds)) {
        if (warnings->timeless++ == 0)
            records_warn(records, "the record has no time in %s, so %s; check esn-gen --time",
                         QUOTED(spec->time.column.name),
                         spec->every > 0 ? "it is passed over" : "a gap here would go unseen");
        return;
    }
    bool replayed = spec->every > 0 && stamp->seconds <= warnings->resumed_at;
    if (tick.seconds <= 0 && tick.kind != TICK_RETURN && !replayed &&
        (tick.seconds < 0 ? warnings->backwards++ : warnings->repeated++) == 0)
        advise(warnings, records, stamp, tick);
    if (tick.kind == TICK_GAP && worth_reporting(++warnings->gaps))
        records_warn(records, "a gap of %.6g s starts a new sequence", fabs(tick.seconds));
    if (tick.kind == TICK_RETURN && worth_reporting(++warnings->gaps))
        records_warn(records,
                     "time is back from a jump of %.6g s, which was a wrong stamp, so a new "
                     "sequence starts; check the clock",
                     -tick.seconds);
    if (tick.seconds > 0 && (tick.kind == TICK_NEXT || tick.kind == TICK_EARLY))
        add_step(warnings, tick.seconds);
}

void time_warnings_report(TimeWarnings *warnings)
{
    rate_watch_finish(&warnings->rate, warnings->spec->every, warnings->reporter);
    check_spacing(warnings);
    report_count(warnings->reporter, "records without a time", warnings->timeless);
    report_count(warnings->reporter, "gaps that started a new sequence", warnings->gaps);
    report_count(warnings->reporter, "steps backwards in time", warnings->backwards);
    if (warnings->repeated > 0)
        report_warning(warnings->reporter, "%" PRIu64 " of %" PRIu64 " rows repeat a time",
                       warnings->repeated, warnings->rows);
    report_count(warnings->reporter, "rows passed over, since their time was no new step",
                 warnings->passed);
    report_count(warnings->reporter, "missing steps bridged", warnings->bridged);
}

void time_warnings_close(TimeWarnings *warnings)
{
    buffer_free(&warnings->first_record);
}
