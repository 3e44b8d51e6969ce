#include "flow/calibrate.h"

#include <inttypes.h>
#include <math.h>

#include "base/memory.h"
#include "flow/input_reader.h"
#include "record/key_reader.h"
#include "reservoir/input_clock.h"
#include "text/scan.h"

typedef struct {
    double seconds;
    bool known;
} LatestTime;

typedef struct {
    Spec *spec;
    Calibrator *calibrator;
    InputReader reader;
    KeyReader keys;
    KeyTable *latest; /* each key's time, if the step is to be found */
    uint64_t rows, incomplete_rows, foreign_rows;
} Calibration;

bool spec_name_inputs(Spec *spec, const TextList *names, Error *error)
{
    if (names->count == 0)
        return FAIL_USAGE(error, "--inputs is missing; name the columns that drive the reservoir");
    spec->inputs = allocate(names->count, sizeof *spec->inputs, error);
    if (!spec->inputs)
        return false;
    spec->input_count = names->count;
    for (size_t i = 0; i < names->count; i++) {
        Span name = span_of(names->items[i]);
        if (text_list_find(names, name) < i)
            return FAIL_USAGE(error, "--inputs has %s twice; name it once", quoted(name).text);
        if (!column_from_text(&spec->inputs[i].column, name, error))
            return false;
    }
    return true;
}

static bool index_target_slots(const Calibration *job, HashIndex *slots, Error *error)
{
    const TextList *targets = job->calibrator->targets;
    bool ok = true;
    for (size_t i = 0; ok && targets && i < targets->count; i++) {
        Column column = {0};
        size_t slot = NO_SLOT;
        ok = column_from_text(&column, span_of(targets->items[i]), error) &&
             fields_want(job->reader.records.fields, &column, COLUMN_OPTIONAL, &slot, error) &&
             hash_index_add(slots, (uint32_t)slot, error);
        column_free(&column);
    }
    return ok;
}

/* The inputs that are targets, or else all the numbers whose future is unknown. */
static bool open_season_sample(Calibration *job, Error *error)
{
    Calibrator *calibrator = job->calibrator;
    size_t count = 0;
    HashIndex targets = {0};
    bool any_target = false, ok = index_target_slots(job, &targets, error);
    for (size_t i = 0; ok && i < job->spec->input_count; i++) {
        const SpecInput *input = &job->spec->inputs[i];
        if (input->form != INPUT_NUMBER || input->known)
            continue;
        bool target = hash_index_has(&targets, (uint32_t)job->reader.slots[i]);
        if (target && !any_target)
            count = 0;
        any_target |= target;
        if (target == any_target && count < MOST_SEASON_COLUMNS)
            calibrator->seasonal_inputs[count++] = i;
    }
    hash_index_free(&targets);
    calibrator->samples_targets = any_target;
    return ok && season_sample_open(&calibrator->seasons, count, error);
}

static bool settle_columns(Calibration *job, Error *error)
{
    Spec *spec = job->spec;
    InputReader *reader = &job->reader;
    const Fields *fields = reader->records.fields;
    if (!fields)
        return FAIL(error, "%s: is empty; calibrate on a text with data rows",
                    reader->records.name);
    for (size_t i = 0; i < spec->input_count; i++)
        if (!fields_settle(fields, reader->slots[i], &spec->inputs[i].column, error))
            return false;
    if (!input_reader_want_time(reader, error))
        return false;
    const KeyOptions *keys = job->calibrator->keys;
    bool samples = spec->outlook.find_seasons || job->calibrator->targets;
    if ((spec->every < 0 || samples) &&
        !key_reader_open(&job->keys, reader->records.fields, &keys->column, error))
        return FAIL_AT(error, "%s: ", reader->records.name);
    if (samples && !job->calibrator->seasons.rows && !open_season_sample(job, error))
        return false;
    uint64_t cap;
    if (!keys_plan(keys, keys->column.name && spec->every < 0, sizeof(LatestTime),
                   season_sample_bytes(&job->calibrator->seasons), job->calibrator->max_memory,
                   &cap, error) ||
        (spec->every < 0 && !(job->latest = keys_open(sizeof(LatestTime), cap,
                                                      job->calibrator->text->reporter, error))))
        return false;
    reader->time.patient = reader->records.origin < 0; /* a pipe cannot be read ahead */
    return true;
}

static bool add_mode(SpecInput *input, const Fields *fields, size_t slot, Error *error)
{
    Span mode = span_trim(fields_text(fields, slot));
    if (input->modes.count == MAX_MODES)
        return FAIL(error,
                    "column %s: %s makes more than %d modes; if it holds measurements, leave it "
                    "out of --categorical",
                    QUOTED(input->column.name), quoted(mode).text, MAX_MODES);
    if (mode.length > MAX_MODE_BYTES || memchr(mode.text, 0, mode.length))
        return FAIL_ROW(error, "column %s: the mode %s has a NUL or more than %d bytes; rename it",
                        QUOTED(input->column.name), quoted(mode).text, MAX_MODE_BYTES);
    return text_list_add(&input->modes, mode, error);
}

static bool add_time(Calibration *job, Span key, double *seconds, Error *error)
{
    LatestTime unused = {0}, *latest = &unused;
    if (job->latest && !(latest = keys_find(job->latest, key, error)))
        return false;
    Stamp stamp;
    double before = latest->known ? latest->seconds : NAN;
    if (!time_reader_read(&job->reader.time, before, &stamp, error))
        return false;
    cadence_add(&job->calibrator->cadence, stamp.seconds - before);
    job->calibrator->stale_rows += stamp.seconds <= before;
    if (!isnan(stamp.seconds))
        *latest = (LatestTime){fmax(before, stamp.seconds), true};
    *seconds = stamp.seconds;
    return true;
}

static void add_to_season_sample(const Calibration *job, Span key, double seconds)
{
    Calibrator *calibrator = job->calibrator;
    double values[MOST_SEASON_COLUMNS];
    for (size_t i = 0; i < calibrator->seasons.column_count; i++)
        values[i] = job->reader.values[calibrator->seasonal_inputs[i]];
    uint64_t text = calibrator->text_count * UINT64_C(0x9e3779b97f4a7c15);
    season_sample_add(&calibrator->seasons, key_hash(key) + text, seconds, values);
}

static bool add_row(Calibration *job, Error *error)
{
    const Spec *spec = job->spec;
    InputReader *reader = &job->reader;
    if (input_reader_foreign(reader)) {
        job->foreign_rows++;
        return true;
    }
    Span key = {0};
    double seconds;
    if ((job->keys.count > 0 && !key_reader_read(&job->keys, &key, error)) ||
        !add_time(job, key, &seconds, error) || !input_reader_values(reader, false, error))
        return false;
    bool complete = true;
    for (size_t i = 0; i < spec->input_count; i++) {
        SpecInput *input = &spec->inputs[i];
        if (input->form == INPUT_CATEGORICAL && reader->values[i] == (double)input->modes.count &&
            !add_mode(input, reader->records.fields, reader->slots[i], error))
            return false;
        if (isnan(reader->values[i])) {
            complete = false;
            continue;
        }
        moments_add(&input->seen, reader->values[i]);
        if (input->form == INPUT_NUMBER && !job->calibrator->keeps_glitches)
            extremes_add(&job->calibrator->extremes[i], reader->values[i],
                         (TextPlace){reader->records.name, reader->records.record.line});
    }
    if (job->calibrator->seasons.rows)
        add_to_season_sample(job, key, seconds);
    job->rows++;
    job->incomplete_rows += !complete;
    return true;
}

static bool add_rows(Calibration *job, const Reporter *reporter, Error *error)
{
    ReadStatus status;
    while ((status = records_next(&job->reader.records, error)) == READ_OK) {
        if (!add_row(job, error) && !records_tolerate(&job->reader.records, error))
            return false;
        if (job->rows % 65536 == 0)
            report_progress(reporter, "rows read", (double)job->rows, 0);
    }
    if (status == READ_END && job->incomplete_rows > 0)
        report_warning(reporter, "%s: %" PRIu64 " of %" PRIu64 " rows have a missing input",
                       job->reader.records.name, job->incomplete_rows, job->rows);
    report_count(reporter, "records without the inputs, left out", job->foreign_rows);
    return status == READ_END;
}

bool calibrate_add(Calibrator *calibrator, Input *input, Error *error)
{
    Spec *spec = calibrator->spec;
    const TextOptions *options = calibrator->text;
    Calibration job = {spec, .calibrator = calibrator};
    if (!calibrator->extremes &&
        !(calibrator->extremes = allocate(spec->input_count, sizeof(Extremes), error)))
        return false;
    bool ok = input_reader_open(&job.reader, spec, input, options, NULL, error) &&
              settle_columns(&job, error) && add_rows(&job, options->reporter, error) &&
              (time_reader_settle(&job.reader.time, &spec->time, error) ||
               FAIL_AT(error, "%s: ", input->name));
    keys_close(job.latest);
    key_reader_close(&job.keys);
    input_reader_close(&job.reader);
    spec_number_channels(spec);
    calibrator->text_count++;
    return ok;
}

/* Unasked, a step is set only if it costs next to no rows. */
static bool find_step(const Calibrator *calibrator, const char *name, Error *error)
{
    Spec *spec = calibrator->spec;
    UsualStep usual = cadence_usual(&calibrator->cadence);
    uint64_t count = calibrator->cadence.count, stale = calibrator->stale_rows;
    if (spec->every == EVERY_IF_REGULAR) {
        Spec trial = {.max_gap = spec->max_gap};
        spec->every = 0;
        return !few_are_early(usual.shorter + stale, count + stale) ||
               !spec_set_step(&trial, usual.seconds, error) ||
               spec_set_step(spec, usual.seconds, error);
    }
    if (count == 0)
        return FAIL(error,
                    "%s: no row is later than the one before it, so there is no step to find; sort "
                    "the rows with esn-resample, or give --every a time",
                    name);
    if (!few_are_early(usual.shorter, count))
        return FAIL(error,
                    "%s: the rows are too uneven to have a step; give --key if sensors are "
                    "interleaved, or put them on a grid with esn-resample --every %s",
                    name, DURATION(usual.seconds));
    return spec_set_step(spec, usual.seconds, error);
}

static bool find_seasons(Calibrator *calibrator, Error *error)
{
    _Static_assert((int)MOST_PERIODS <= MAX_SEASONS, "a spec must hold all that are found");
    Periods found;
    if (!season_sample_find(&calibrator->seasons, calibrator->spec->every, calibrator->max_memory,
                            &found, error))
        return false;
    for (size_t i = 0; i < found.count; i++)
        spec_add_season(calibrator->spec, (uint32_t)found.rows[i]);
    return true;
}

bool calibrate_finish(Calibrator *calibrator, const char *name, Error *error)
{
    const Spec *spec = calibrator->spec;
    for (size_t i = 0; i < spec->input_count; i++)
        if (spec->inputs[i].seen.count == 0)
            return FAIL(error,
                        "%s: column %s has no values; check its name, or leave it out of --inputs",
                        name, QUOTED(spec->inputs[i].column.name));
    for (size_t i = 0; i < spec->input_count; i++) {
        SpecInput *input = &spec->inputs[i];
        input->glitchy =
            extremes_find_glitches(&calibrator->extremes[i], input->column.name,
                                   calibrator->text->reporter, &input->seen, &input->believed);
    }
    if (calibrator->seasons.rows)
        season_sample_finish(&calibrator->seasons);
    return (spec->every >= 0 || find_step(calibrator, name, error)) &&
           (!spec->outlook.find_seasons || find_seasons(calibrator, error)) &&
           spec_settle_seasons(calibrator->spec, error);
}

void calibrator_close(Calibrator *calibrator)
{
    season_sample_close(&calibrator->seasons);
    free(calibrator->extremes);
}
