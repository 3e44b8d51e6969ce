#include "flow/pairing.h"

#include <math.h>

#include "base/memory.h"
#include "format/container.h"
#include "model/track.h"

/* The reader's buffers, and a lane's links in the table. */
#define READING_BYTES 0x1p21
#define LANE_OVERHEAD 256

static bool keyed(const Pairing *pairing)
{
    return pairing->options->keys.column.name != NULL;
}

static bool present(const Pairing *pairing, size_t slot)
{
    return slot != NO_SLOT && fields_present(pairing->records.fields, slot);
}

static bool by_sequence(const Pairing *pairing, size_t output)
{
    return keyed(pairing) && pairing->outputs[output].kind == PREDICTS_CLASSES;
}

static Track *next_track(Track *track, const Prediction *prediction)
{
    return (Track *)((char *)track + track_bytes(prediction->horizon));
}

static bool give(Pairing *pairing, size_t output, Pair pair, Error *error)
{
    return pairing->sink.take(pairing->sink.context, output, &pair, error);
}

static bool give_verdict(Pairing *pairing, size_t output, Track *track, Error *error)
{
    bool due = track->has_verdict;
    track->has_verdict = false;
    return !due || give(pairing, output,
                        (Pair){track->verdict_actual, track->verdict, NAN, NAN, NAN, NAN}, error);
}

static bool finish_track(Pairing *pairing, size_t output, Track *track, Error *error)
{
    if (by_sequence(pairing, output))
        return give_verdict(pairing, output, track, error);
    const Pair nothing = {NAN, NAN, NAN, NAN, NAN, NAN};
    uint32_t horizon = pairing->outputs[output].horizon;
    for (uint32_t i = 0; pairing->at_end && track->started && i < horizon; i++)
        if (!give(pairing, output, track_push(track, horizon, track_next_age(track), &nothing),
                  error))
            return false;
    return true;
}

static void finish_lane(void *context, void *lane)
{
    Pairing *pairing = context;
    Track *track = lane;
    for (size_t i = 0; i < pairing->output_count && !pairing->failed; i++) {
        pairing->failed = !finish_track(pairing, i, track, &pairing->failure);
        track = next_track(track, &pairing->outputs[i]);
    }
}

static bool plan_lanes(const Pairing *pairing, size_t lane_bytes, uint64_t *cap, Error *error)
{
    const PairingOptions *options = pairing->options;
    double fixed = READING_BYTES + pairing->sink.memory_bytes +
                   (double)(pairing->output_count * sizeof(Prediction));
    return memory_allows(options->max_memory, fixed + (double)lane_bytes + LANE_OVERHEAD,
                         "keep fewer predictions", error) &&
           keys_plan(&options->keys, keyed(pairing) && !options->one_key, (double)lane_bytes, fixed,
                     options->max_memory, cap, error);
}

/* A lane is one track after another, so those of new outputs go at its end. */
static bool widen_lanes(Pairing *pairing, Error *error)
{
    size_t bytes = 0;
    for (size_t i = 0; i < pairing->output_count; i++)
        bytes += track_bytes(pairing->outputs[i].horizon);
    uint64_t cap;
    if (!plan_lanes(pairing, bytes, &cap, error))
        return false;
    KeyTable *narrow = pairing->lanes;
    pairing->lanes = keys_open(bytes, cap, pairing->options->text.reporter, error);
    bool ok = pairing->lanes != NULL;
    if (ok)
        keys_on_farewell(pairing->lanes, finish_lane, pairing);
    for (KeyEntry *at = narrow ? keys_oldest(narrow) : NULL; ok && at; at = key_newer(at)) {
        void *lane = keys_lane(pairing->lanes, key_text(at), error);
        ok = lane != NULL;
        if (ok)
            memcpy(lane, key_lane(at), pairing->lane_bytes);
    }
    keys_close(narrow);
    pairing->lane_bytes = bytes;
    return ok;
}

static bool add_output(Pairing *pairing, Span name, Error *error)
{
    Prediction *outputs = realloc(pairing->outputs, (pairing->output_count + 1) * sizeof *outputs);
    if (!outputs)
        return FAIL(error, "out of memory; free some and try again");
    pairing->outputs = outputs;
    return prediction_open(&outputs[pairing->output_count++], &pairing->records, name, error);
}

static void meet_name(void *context, Span name)
{
    Pairing *pairing = context;
    TextList *met = &pairing->names_met;
    Span target;
    uint32_t horizon;
    if (pairing->failed || !prediction_name_split(name, &target, &horizon) ||
        text_list_find(met, name) < met->count)
        return;
    if (met->count == MAX_OUTPUTS)
        error_set(&pairing->failure, ERROR_DATA,
                  "%s: has more than %d prediction columns; keep fewer", pairing->records.name,
                  MAX_OUTPUTS);
    pairing->failed = met->count == MAX_OUTPUTS || !text_list_add(met, name, &pairing->failure);
}

/* Makes outputs of the names that were met since the last call. */
static bool add_outputs(Pairing *pairing, Error *error)
{
    const PairSink *sink = &pairing->sink;
    size_t known = pairing->output_count;
    while (pairing->names_weighed < pairing->names_met.count) {
        Span name = span_of(pairing->names_met.items[pairing->names_weighed++]);
        Span target;
        uint32_t horizon;
        prediction_name_split(name, &target, &horizon);
        if ((!sink->wants || sink->wants(sink->context, target, horizon)) &&
            !add_output(pairing, name, error))
            return false;
    }
    return pairing->output_count == known || widen_lanes(pairing, error);
}

static bool check_callbacks(const Pairing *pairing, Error *error)
{
    if (pairing->failed)
        *error = pairing->failure;
    return !pairing->failed;
}

static bool check_found(const Pairing *pairing, Error *error)
{
    return pairing->names_met.count > 0 ||
           FAIL(error,
                "%s: no column is named like flow_pred or flow_pred_h2; give the output of "
                "esn-apply, with more rows than its washout",
                pairing->records.name);
}

static bool check_text(Input *input, Error *error)
{
    bool binary;
    return container_ahead(input, &binary, error) != READ_FAILED &&
           (!binary ||
            FAIL(error, "%s: is binary, perhaps from esn-run; give the text that esn-apply writes",
                 input->name));
}

bool pairing_open(Pairing *pairing, Input *input, const PairingOptions *options, PairSink sink,
                  Error *error)
{
    *pairing = (Pairing){.options = options, .sink = sink, .key_slot = NO_SLOT};
    Records *records = &pairing->records;
    const Column age = {.name = "esn_age", .lookup = COLUMN_BY_NAME};
    if (!check_text(input, error) ||
        !records_open(records, input, &options->text, &(TextList){0}, &options->markers, error) ||
        !records_want(records, &age, COLUMN_OPTIONAL, &pairing->age_slot, error))
        return false;
    if (keyed(pairing) &&
        !records_want(records, &options->keys.column, COLUMN_REQUIRED, &pairing->key_slot, error))
        return false;
    if (options->only_key) {
        pairing->chosen_key = copy_text(span_of(options->only_key), error);
        if (!pairing->chosen_key)
            return false;
    }
    if (records->layout->format != FORMAT_DELIMITED) {
        fields_on_unwanted(records->fields, meet_name, pairing);
        return true;
    }
    for (size_t i = 0; i < records->layout->names.count; i++)
        meet_name(pairing, span_of(records->layout->names.items[i]));
    return check_callbacks(pairing, error) && check_found(pairing, error) &&
           add_outputs(pairing, error);
}

void pairing_close(Pairing *pairing)
{
    keys_close(pairing->lanes);
    for (size_t i = 0; i < pairing->output_count; i++)
        prediction_free(&pairing->outputs[i]);
    free(pairing->outputs);
    free(pairing->chosen_key);
    text_list_free(&pairing->names_met);
    records_close(&pairing->records);
}

/* NaN where the record states none. */
static bool read_age(Pairing *pairing, double *age, Error *error)
{
    *age = NAN;
    if (!present(pairing, pairing->age_slot))
        return true;
    if (fields_number(pairing->records.fields, pairing->age_slot, age, error) &&
        (isnan(*age) || (*age >= 0 && *age < 0x1p53 && *age == floor(*age)) ||
         FAIL_ROW(error, "column \"esn_age\": is no count of rows; leave it as it was written")))
        return true;
    *age = NAN;
    return records_tolerate(&pairing->records, error);
}

/*
 * Without an age, a row whose prediction turns empty may begin a new washout or be a skipped row,
 * and a lost record may have been a row. Starting afresh loses pairs but never makes a false one.
 */
static uint64_t age_of_row(Pairing *pairing, size_t output, Track *track, double stated,
                           const Pair *cells)
{
    uint64_t next = track_next_age(track);
    uint32_t horizon = pairing->outputs[output].horizon;
    bool matters = horizon > 0 || by_sequence(pairing, output);
    bool lost = horizon > 0 && track->lost_records != pairing->lost_records;
    track->lost_records = pairing->lost_records;
    if (!isnan(stated)) {
        track->aged = true;
        pairing->age_jumps += matters && track->started && stated > 0 && stated != (double)next;
        return (uint64_t)stated;
    }
    bool stopped = track->predicting && (lost || isnan(cells->predicted));
    pairing->unexplained_stops += matters && stopped;
    return stopped ? 0 : next;
}

static bool pair_output(Pairing *pairing, size_t output, Track *track, double stated_age,
                        Error *error)
{
    Prediction *prediction = &pairing->outputs[output];
    bool is_row = present(pairing, prediction->slots.predicted) || !isnan(stated_age) ||
                  (!track->aged && present(pairing, prediction->slots.actual));
    if (!is_row)
        return true;
    Pair cells;
    if (!prediction_read(prediction, &pairing->records, &cells, error))
        return false;
    uint64_t age = age_of_row(pairing, output, track, stated_age, &cells);
    if ((age == 0 || age < track_next_age(track)) && !give_verdict(pairing, output, track, error))
        return false;
    Pair pair = track_push(track, prediction->horizon, age, &cells);
    if (!by_sequence(pairing, output))
        return give(pairing, output, pair, error);
    if (!isnan(pair.actual) && !isnan(pair.predicted)) {
        track->has_verdict = true;
        track->verdict_actual = pair.actual;
        track->verdict = pair.predicted;
    }
    return true;
}

/* Other programs' records pass through esn-apply, and must take no lane. */
static bool is_foreign(const Pairing *pairing)
{
    for (size_t i = 0; i < pairing->output_count; i++)
        if (present(pairing, pairing->outputs[i].slots.predicted) ||
            present(pairing, pairing->outputs[i].slots.actual))
            return false;
    return pairing->output_count == 0 || !present(pairing, pairing->age_slot);
}

static bool pair_record(Pairing *pairing, Error *error)
{
    Records *records = &pairing->records;
    if (pairing->names_weighed < pairing->names_met.count) {
        if (!add_outputs(pairing, error))
            return false;
        if (!fields_split(records->fields, records->record.text, error))
            return records_tolerate(records, error);
    }
    if (is_foreign(pairing))
        return true;
    Span key = keyed(pairing) ? fields_text(records->fields, pairing->key_slot) : span_of("");
    if (pairing->options->one_key) {
        if (!pairing->chosen_key && !(pairing->chosen_key = copy_text(key, error)))
            return false;
        if (!span_equal(key, span_of(pairing->chosen_key))) {
            pairing->other_keys = true;
            return true;
        }
    }
    double age;
    if (!read_age(pairing, &age, error))
        return false;
    Track *track = keys_lane(pairing->lanes, key, error);
    if (!track)
        return records_tolerate(records, error);
    for (size_t i = 0; i < pairing->output_count; i++) {
        if (!pair_output(pairing, i, track, age, error))
            return false;
        track = next_track(track, &pairing->outputs[i]);
    }
    return true;
}

static void warn_of_doubts(const Pairing *pairing)
{
    const Reporter *reporter = pairing->options->text.reporter;
    const char *name = pairing->records.name;
    if (pairing->unexplained_stops > 0)
        report_warning(reporter,
                       "%s: wherever the predictions break off, a new sequence was assumed; if "
                       "those are skipped rows, use esn-apply --age%s",
                       name, keyed(pairing) ? "" : ", and if sensors are interleaved, --key");
    if (pairing->age_jumps > 0)
        report_warning(reporter, "%s: esn_age jumps, and no rows were paired across a jump%s", name,
                       keyed(pairing) ? "" : "; if sensors are interleaved, give --key");
}

bool pairing_run(Pairing *pairing, Error *error)
{
    Records *records = &pairing->records;
    ReadStatus status;
    do {
        uint64_t faults = records->faults.count;
        status = records_next(records, error);
        pairing->lost_records += records->faults.count - faults;
    } while (status == READ_OK && check_callbacks(pairing, error) && pair_record(pairing, error));
    if (status == READ_OK || (status == READ_FAILED && error->kind != ERROR_INTERRUPTED))
        return false;
    pairing->at_end = true;
    if (pairing->lanes)
        keys_clear(pairing->lanes);
    warn_of_doubts(pairing);
    return check_callbacks(pairing, error) && check_found(pairing, error);
}
