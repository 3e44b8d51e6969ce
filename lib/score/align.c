#include "score/align.h"

#include <math.h>

#include "base/memory.h"
#include "format/container.h"

/* The reader's buffers, and a key state's links in the table. */
#define READING_BYTES 0x1p21
#define KEY_OVERHEAD 256

/* Thousands of rings outgrow the cache, so each is fetched this many outputs before its turn. */
enum { FETCH_AHEAD = 8 };

/* One prediction column of one key. All zero at first. It has a ring of `horizon` Waiting. */
typedef struct {
    uint64_t next_age, held;              /* rows, since the last jump in age */
    double known;                         /* the last true value */
    double final_actual, final_predicted; /* the sequence's latest classes, with `has_final` */
    uint64_t lost_records;                /* of the whole text, as of this track's last row */
    uint64_t sequence;
    bool aged, predicting, has_final;
} Track;

/* A prediction whose row has not yet arrived. H horizons have H * H / 2 of them, so it is small. */
typedef struct {
    double predicted, persisted;
    double bounds[]; /* low and high, if the text can have them */
} Waiting;

static bool has_bounds(const Prediction *prediction)
{
    return prediction->slots.low != NO_SLOT || prediction->slots.high != NO_SLOT;
}

static size_t waiting_bytes(const Prediction *prediction)
{
    return sizeof(Waiting) + (has_bounds(prediction) ? 2 * sizeof(double) : 0);
}

static Track *track_in(void *key_state, const Prediction *prediction)
{
    return (Track *)((char *)key_state + prediction->track_offset);
}

/* It holds what is due at this age, and then what is predicted at it. */
static Waiting *waiting_at(Track *track, const Prediction *prediction, uint64_t age)
{
    size_t slot = prediction->horizon ? age % prediction->horizon : 0;
    return (Waiting *)((char *)track + prediction->ring_offset + slot * waiting_bytes(prediction));
}

/* Takes a row's cells, and gives its true value with the prediction made a horizon before. */
static Pair track_push(Track *track, const Prediction *prediction, uint64_t age, const Pair *cells)
{
    track->held = age == track->next_age ? track->held + 1 : 1;
    track->next_age = age + 1;
    if (track->held == 1 || !isnan(cells->actual))
        track->known = cells->actual;
    track->predicting = !isnan(cells->predicted);
    if (prediction->horizon == 0)
        return (Pair){cells->actual, cells->predicted, cells->low, cells->high, NAN, cells->alarm};

    Waiting *waiting = waiting_at(track, prediction, age);
    bool due = track->held > prediction->horizon, bounded = has_bounds(prediction);
    Pair pair = {cells->actual,
                 due ? waiting->predicted : NAN,
                 due && bounded ? waiting->bounds[0] : NAN,
                 due && bounded ? waiting->bounds[1] : NAN,
                 due ? waiting->persisted : NAN,
                 cells->alarm};
    *waiting = (Waiting){cells->predicted, track->known};
    if (bounded) {
        waiting->bounds[0] = cells->low;
        waiting->bounds[1] = cells->high;
    }
    return pair;
}

static bool keyed(const Aligner *aligner)
{
    return aligner->keys.count > 0;
}

static bool present(const Aligner *aligner, size_t slot)
{
    return slot != NO_SLOT && fields_present(aligner->records.fields, slot);
}

static bool by_sequence(const Aligner *aligner, size_t output)
{
    return keyed(aligner) && !aligner->options->per_row &&
           aligner->outputs[output].kind == PREDICTS_CLASSES;
}

static bool give(Aligner *aligner, size_t output, Pair pair, Error *error)
{
    return aligner->sink.take(aligner->sink.context, output, &pair, error);
}

static bool give_final(Aligner *aligner, size_t output, Track *track, Error *error)
{
    bool due = track->has_final;
    track->has_final = false;
    return !due ||
           give(aligner, output,
                (Pair){track->final_actual, track->final_predicted, NAN, NAN, NAN, NAN}, error);
}

static bool finish_track(Aligner *aligner, size_t output, Track *track, Error *error)
{
    if (by_sequence(aligner, output))
        return give_final(aligner, output, track, error);
    if (!aligner->at_end || !aligner->sink.takes_future)
        return true;
    const Prediction *prediction = &aligner->outputs[output];
    for (uint32_t i = 0; track->held > 0 && i < prediction->horizon; i++)
        if (!give(aligner, output, track_push(track, prediction, track->next_age, &NO_PAIR), error))
            return false;
    return true;
}

static void finish_key_state(void *context, void *key_state)
{
    Aligner *aligner = context;
    for (size_t i = 0; !aligner->is_table && i < aligner->output_count && !aligner->failed; i++)
        aligner->failed =
            !finish_track(aligner, i, track_in(key_state, &aligner->outputs[i]), &aligner->failure);
}

/* The tracks and rings of new outputs go at the end of a key state. */
static bool widen_key_states(Aligner *aligner, size_t old_bytes, Error *error)
{
    const AlignOptions *options = aligner->options;
    size_t bytes = aligner->key_state_bytes;
    double fixed = READING_BYTES + aligner->sink.memory_bytes +
                   (double)(aligner->output_count * sizeof(Prediction));
    uint64_t cap;
    if (!memory_allows(options->max_memory, fixed + (double)bytes + KEY_OVERHEAD,
                       "keep fewer predictions", error) ||
        !keys_plan(&options->keys, keyed(aligner) && !options->one_key, (double)bytes, fixed,
                   options->max_memory, &cap, error))
        return false;
    KeyTable *narrow = aligner->key_table;
    aligner->key_table = keys_open(bytes, cap, options->text.reporter, error);
    bool ok = aligner->key_table != NULL;
    if (ok)
        keys_on_farewell(aligner->key_table, finish_key_state, aligner);
    for (KeyEntry *at = narrow ? keys_oldest(narrow) : NULL; ok && at; at = at->newer) {
        void *key_state = keys_find(aligner->key_table, at->key, error);
        ok = key_state != NULL;
        if (ok)
            memcpy(key_state, at->key_state, old_bytes);
    }
    keys_close(narrow);
    return ok;
}

static bool add_output(Aligner *aligner, Span name, Error *error)
{
    Prediction *outputs = realloc(aligner->outputs, (aligner->output_count + 1) * sizeof *outputs);
    if (!outputs)
        return FAIL(error, "out of memory; free some and try again");
    aligner->outputs = outputs;
    Prediction *prediction = &outputs[aligner->output_count++];
    bool ok = prediction_open(prediction, &aligner->records, name, error);
    prediction->track_offset = aligner->key_state_bytes;
    if (aligner->is_table)
        aligner->key_state_bytes = sizeof(OriginTrack);
    else
        aligner->key_state_bytes += sizeof(Track);
    return ok;
}

static void meet_name(void *context, Span name)
{
    Aligner *aligner = context;
    TextList *met = &aligner->names_met;
    Span target;
    uint32_t horizon;
    if (aligner->failed || !prediction_name_split(name, &target, &horizon) ||
        text_list_find(met, name) < met->count)
        return;
    if (met->count == MAX_OUTPUTS)
        error_set(&aligner->failure, ERROR_DATA,
                  "%s: has more than %d prediction columns; keep fewer", aligner->records.name,
                  MAX_OUTPUTS);
    aligner->failed = met->count == MAX_OUTPUTS || !text_list_add(met, name, &aligner->failure);
}

/* Makes outputs of the names that were met since the last call. */
static bool add_outputs(Aligner *aligner, Error *error)
{
    const PairSink *sink = &aligner->sink;
    size_t old_bytes = aligner->key_state_bytes, first = aligner->output_count;
    while (aligner->names_weighed < aligner->names_met.count) {
        Span name = span_of(aligner->names_met.items[aligner->names_weighed++]);
        Span target;
        uint32_t horizon;
        prediction_name_split(name, &target, &horizon);
        if ((!sink->wants || sink->wants(sink->context, target, horizon)) &&
            !add_output(aligner, name, error))
            return false;
    }
    /* Every row visits every track, so they lie together. */
    for (size_t i = first; !aligner->is_table && i < aligner->output_count; i++) {
        Prediction *prediction = &aligner->outputs[i];
        prediction->ring_offset = aligner->key_state_bytes - prediction->track_offset;
        aligner->key_state_bytes += prediction->horizon * waiting_bytes(prediction);
    }
    return aligner->key_state_bytes == old_bytes || widen_key_states(aligner, old_bytes, error);
}

static bool check_callbacks(const Aligner *aligner, Error *error)
{
    if (aligner->failed)
        *error = aligner->failure;
    return !aligner->failed;
}

static bool check_found(const Aligner *aligner, Error *error)
{
    return aligner->names_met.count > 0 ||
           FAIL(error,
                "%s: no column is named like flow_pred or flow_pred_h2; give the output of "
                "esn-forecast, or of esn-apply with more rows than its washout",
                aligner->records.name);
}

static bool check_text(Input *input, Error *error)
{
    bool binary;
    return container_ahead(input, &binary, error) != READ_FAILED &&
           (!binary ||
            FAIL(error, "%s: is binary, perhaps from esn-run; give the text that esn-apply writes",
                 input->name));
}

/* A column that is taken alone is one whose prediction is always missing. */
static bool tell_sink_of_text(Aligner *aligner, Error *error)
{
    const TextList *names = &aligner->records.layout->names;
    bool predicted = false;
    for (size_t i = 0; i < names->count; i++)
        predicted |= prediction_name_split(span_of(names->items[i]), &(Span){0}, &(uint32_t){0});
    TextList alone = {0};
    Buffer name = {0};
    bool ok = aligner->sink.opened(aligner->sink.context, predicted, &alone, error);
    for (size_t i = 0; ok && i < alone.count; i++) {
        name.length = 0;
        prediction_name_add(&name, alone.items[i], 0);
        ok = buffer_check(&name, error);
        meet_name(aligner, buffer_span(&name));
    }
    buffer_free(&name);
    text_list_free(&alone);
    return ok;
}

bool aligner_open(Aligner *aligner, Input *input, const AlignOptions *options, PairSink sink,
                  Error *error)
{
    *aligner = (Aligner){.options = options, .sink = sink};
    Records *records = &aligner->records;
    const Column age = {.name = "esn_age", .lookup = COLUMN_BY_NAME};
    TextOptions text = options->text;
    text.reader.any_label = true;
    if (!check_text(input, error) ||
        !records_open(records, input, &text, &(TextList){0}, &options->markers, error) ||
        !records_want(records, &age, COLUMN_OPTIONAL, &aligner->age_slot, error))
        return false;
    aligner->is_table = is_forecast_table(records->layout);
    if (aligner->is_table && !forecast_table_open(&aligner->table, records, &options->zone, error))
        return false;
    const Column *key = options->keys.column.name ? &options->keys.column : &aligner->table.key;
    if (!key_reader_open(&aligner->keys, records->fields, key, error))
        return FAIL_AT(error, "%s: ", records->name);
    if (sink.opened && !tell_sink_of_text(aligner, error))
        return false;
    if (records->layout->format != FORMAT_DELIMITED) {
        fields_on_unwanted(records->fields, meet_name, aligner);
        return true;
    }
    for (size_t i = 0; i < records->layout->names.count; i++)
        meet_name(aligner, span_of(records->layout->names.items[i]));
    return check_callbacks(aligner, error) && check_found(aligner, error) &&
           add_outputs(aligner, error);
}

void aligner_close(Aligner *aligner)
{
    keys_close(aligner->key_table);
    for (size_t i = 0; i < aligner->output_count; i++)
        prediction_free(&aligner->outputs[i]);
    free(aligner->outputs);
    free(aligner->chosen_key);
    text_list_free(&aligner->names_met);
    key_reader_close(&aligner->keys);
    forecast_table_close(&aligner->table);
    records_close(&aligner->records);
}

/* NaN where the record states none. */
static bool read_age(Aligner *aligner, double *age, Error *error)
{
    *age = NAN;
    if (!present(aligner, aligner->age_slot))
        return true;
    if (fields_number(aligner->records.fields, aligner->age_slot, age, error) &&
        (isnan(*age) || (*age >= 0 && *age < 0x1p53 && *age == floor(*age)) ||
         FAIL_ROW(error, "column \"esn_age\": is no count of rows; leave it as it was written")))
        return true;
    *age = NAN;
    return records_tolerate(&aligner->records, error);
}

/*
 * Without an age, a row whose prediction turns empty may begin a new washout or be a skipped row,
 * and a lost record may have been a row. Starting afresh loses pairs but never makes a false one.
 */
static uint64_t age_of_row(Aligner *aligner, size_t output, Track *track, double stated,
                           const Pair *cells)
{
    uint64_t next = track->next_age;
    uint32_t horizon = aligner->outputs[output].horizon;
    bool matters = horizon > 0 || by_sequence(aligner, output);
    bool lost = horizon > 0 && track->lost_records != aligner->lost_records;
    track->lost_records = aligner->lost_records;
    if (!isnan(stated)) {
        track->aged = true;
        aligner->age_jumps += matters && next > 0 && stated > 0 && stated < (double)next;
        return (uint64_t)stated;
    }
    bool stopped = track->predicting && (lost || isnan(cells->predicted));
    aligner->unexplained_stops += matters && stopped;
    return stopped ? 0 : next;
}

static bool pair_output(Aligner *aligner, size_t output, void *key_state, double stated_age,
                        Error *error)
{
    Prediction *prediction = &aligner->outputs[output];
    Track *track = track_in(key_state, prediction);
    bool passed_over = track->aged && isnan(stated_age) &&
                       fields_missing(aligner->records.fields, prediction->slots.predicted);
    bool is_row =
        !passed_over && (present(aligner, prediction->slots.predicted) || !isnan(stated_age) ||
                         present(aligner, prediction->slots.actual));
    if (!is_row)
        return true;
    Pair cells;
    if (!prediction_read(prediction, &aligner->records, &cells, error))
        return false;
    uint64_t age = age_of_row(aligner, output, track, stated_age, &cells);
    if ((age == 0 || age < track->next_age) && !give_final(aligner, output, track, error))
        return false;
    /* The ages that are left out are bridged steps, or rows that were lost. */
    while (track->held > 0 && age > track->next_age && age - track->next_age <= prediction->horizon)
        track_push(track, prediction, track->next_age, &NO_PAIR);
    if (track->held == 0 || age < track->next_age)
        track->sequence = ++aligner->sequences;
    aligner->place =
        (Place){aligner->place.key, track->sequence, age, .horizon = prediction->horizon};
    Pair pair = track_push(track, prediction, age, &cells);
    if (!by_sequence(aligner, output))
        return give(aligner, output, pair, error);
    if (!isnan(pair.actual) && !isnan(pair.predicted)) {
        track->has_final = true;
        track->final_actual = pair.actual;
        track->final_predicted = pair.predicted;
    }
    return true;
}

static bool give_table_row(Aligner *aligner, OriginTrack *track, Error *error)
{
    if (!forecast_table_place(&aligner->table, track, &aligner->place, error))
        return records_tolerate(&aligner->records, error);
    for (size_t i = 0; i < aligner->output_count; i++) {
        Pair cells;
        if (!prediction_read(&aligner->outputs[i], &aligner->records, &cells, error) ||
            !give(aligner, i, cells, error))
            return false;
    }
    return true;
}

/* Other programs' records pass through esn-apply, and must take no key state. */
static bool is_foreign(const Aligner *aligner)
{
    for (size_t i = 0; i < aligner->output_count; i++)
        if (present(aligner, aligner->outputs[i].slots.predicted) ||
            present(aligner, aligner->outputs[i].slots.actual))
            return false;
    return aligner->output_count == 0 || !present(aligner, aligner->age_slot);
}

static bool pair_record(Aligner *aligner, Error *error)
{
    Records *records = &aligner->records;
    if (aligner->names_weighed < aligner->names_met.count) {
        if (!add_outputs(aligner, error))
            return false;
        if (!fields_split(records->fields, records->record.text, error))
            return records_tolerate(records, error);
    }
    if (is_foreign(aligner))
        return true;
    Span key;
    if (!key_reader_read(&aligner->keys, &key, error))
        return false;
    if (aligner->options->one_key) {
        Span choice = aligner->options->only_key ? span_of(aligner->options->only_key) : key;
        if (!aligner->chosen_key && !(aligner->chosen_key = copy_text(choice, error)))
            return false;
        if (!span_equal(key, span_of(aligner->chosen_key))) {
            aligner->other_keys = true;
            return true;
        }
    }
    double age;
    if (!read_age(aligner, &age, error))
        return false;
    void *key_state = keys_find(aligner->key_table, key, error);
    if (!key_state)
        return records_tolerate(records, error);
    aligner->place.key = key;
    if (aligner->is_table)
        return give_table_row(aligner, key_state, error);
    for (size_t i = 0; i < aligner->output_count; i++) {
        if (i + FETCH_AHEAD < aligner->output_count) {
            const Prediction *ahead = &aligner->outputs[i + FETCH_AHEAD];
            Track *track = track_in(key_state, ahead);
            __builtin_prefetch(waiting_at(track, ahead, track->next_age));
        }
        if (!pair_output(aligner, i, key_state, age, error))
            return false;
    }
    return true;
}

static void warn_of_doubts(const Aligner *aligner)
{
    const Reporter *reporter = aligner->options->text.reporter;
    const char *name = aligner->records.name;
    if (aligner->unexplained_stops > 0)
        report_warning(reporter,
                       "%s: wherever the predictions break off, a new sequence was assumed; if "
                       "those are skipped rows, use esn-apply --age%s",
                       name, keyed(aligner) ? "" : ", and if sensors are interleaved, --key");
    if (aligner->age_jumps > 0)
        report_warning(reporter,
                       "%s: esn_age jumps back, and no rows were paired across such a jump%s", name,
                       keyed(aligner) ? "" : "; if sensors are interleaved, give --key");
}

bool aligner_run(Aligner *aligner, Error *error)
{
    Records *records = &aligner->records;
    ReadStatus status;
    do {
        uint64_t faults = records->faults.count;
        status = records_next(records, error);
        aligner->lost_records += records->faults.count - faults;
    } while (status == READ_OK && check_callbacks(aligner, error) && pair_record(aligner, error));
    if (status == READ_OK || (status == READ_FAILED && error->kind != ERROR_INTERRUPTED))
        return false;
    aligner->at_end = true;
    if (aligner->key_table)
        keys_clear(aligner->key_table);
    warn_of_doubts(aligner);
    return check_callbacks(aligner, error) && check_found(aligner, error);
}
