#include "format/sums_file.h"

#include <math.h>

#include "base/limits.h"
#include "base/memory.h"
#include "format/shared_frames.h"
#include "format/spec_file.h"

enum { MAX_STORED_FOLDS = 64, OUTPUT_BYTES = 32 };

static size_t product_frame_count(const Sums *sums)
{
    return sums->blocks.features + 1 + sums->output_count;
}

static size_t product_count(const Sums *sums, size_t frame)
{
    return min_size(frame + 1, sums->blocks.features);
}

static double *product_at(const Sums *sums, const Fold *fold, size_t frame, size_t feature)
{
    size_t features = sums->blocks.features, slot = sums_slot(sums, feature);
    if (frame >= features)
        return triangle_extra_at(&fold->products, frame - features, slot);
    size_t other = sums_slot(sums, frame);
    return triangle_at(&fold->products, max_size(slot, other), min_size(slot, other));
}

/* The features' origins, then the outputs'. */
static double *origin_at(const Sums *sums, size_t index)
{
    size_t features = sums->blocks.features;
    return sums->origins +
           (index < features ? sums_slot(sums, index) : sums->slot_count + index - features);
}

static bool write_fold(FrameWriter *writer, const Sums *sums, const Fold *fold, Error *error)
{
    Buffer *payload = frame_begin(writer, "FOLD");
    put_u64(payload, fold->rows);
    if (sums->goal->banded)
        put_f64(payload, fold->weight);

    for (size_t i = 0; i < sums->output_count; i++) {
        put_f64(payload, fold->outputs[i].sum);
        put_f64(payload, fold->outputs[i].squares);
        put_u64(payload, fold->outputs[i].persistence_rows);
        put_f64(payload, fold->outputs[i].persistence_squares);
    }
    bool ok = frame_end(writer, error);
    for (size_t frame = 0; ok && frame < product_frame_count(sums); frame++) {
        payload = frame_begin(writer, "PROD");
        for (size_t i = 0; i < product_count(sums, frame); i++)
            put_f64(payload, *product_at(sums, fold, frame, i));
        ok = frame_end(writer, error);
    }
    return ok;
}

static bool write_body(FrameWriter *writer, Sums *sums, Error *error)
{
    if (!sums_settle(sums, error))
        return false;
    uint32_t folds = 0;
    for (size_t i = 0; i < sums->fold_count; i++)
        folds += sums->folds[i].rows > 0;
    Buffer *payload = frame_begin(writer, "SUMS");
    put_u32(payload, folds);
    put_u32(payload, (uint32_t)sums->output_count);
    bool ok = frame_end(writer, error);
    for (size_t i = 0; ok && i < sums->labels.count; i++) {
        buffer_add_text(frame_begin(writer, "LABL"), sums->labels.items[i]);
        ok = frame_end(writer, error);
    }
    if (!ok)
        return false;
    payload = frame_begin(writer, "ORIG");
    for (size_t i = 0; i < sums->blocks.features + sums->output_count; i++)
        put_f64(payload, *origin_at(sums, i));
    ok = frame_end(writer, error);
    for (size_t i = 0; ok && i < sums->fold_count; i++)
        ok = sums->folds[i].rows == 0 || write_fold(writer, sums, &sums->folds[i], error);
    return ok;
}

bool sums_write_rest(FrameWriter *writer, Sums *sums, Error *error)
{
    return write_body(writer, sums, error) && container_write_end(writer, error);
}

static bool read_labels(FrameReader *reader, Sums *sums, size_t count, Error *error)
{
    for (size_t i = 0; i < count; i++) {
        Cursor label;
        size_t output;
        if (!frame_read(reader, "LABL", MAX_NAME_BYTES, &label, error))
            return false;
        if (!sums_find_label(sums, label.rest, &output, error) || output != i)
            return container_damaged(reader, "a label", error);
    }
    return true;
}

static bool read_origins(FrameReader *reader, Sums *sums, Error *error)
{
    size_t features = sums->blocks.features, count = features + sums->output_count;
    Cursor payload;
    if (!frame_read(reader, "ORIG", count * sizeof(double), &payload, error))
        return false;
    for (size_t i = 0; i < count; i++) {
        bool zero =
            i < features ? sums->spec->recipe.precision == PRECISION_F32 : sums->goal->classify;
        double bound = zero ? 0 : INFINITY;
        *origin_at(sums, i) = take_between(&payload, -bound, bound);
    }
    return cursor_done(&payload) || container_damaged(reader, "the sums' origins", error);
}

static bool read_products(FrameReader *reader, const Sums *sums, Fold *fold, Error *error)
{
    for (size_t frame = 0; frame < product_frame_count(sums); frame++) {
        size_t count = product_count(sums, frame);
        Cursor payload;
        if (!frame_read(reader, "PROD", count * sizeof(double), &payload, error))
            return false;
        for (size_t i = 0; i < count; i++)
            *product_at(sums, fold, frame, i) =
                take_between(&payload, i == frame ? 0 : -INFINITY, INFINITY);
        if (!cursor_done(&payload))
            return container_damaged(reader, "a sum of products", error);
    }
    return true;
}

static bool read_fold(FrameReader *reader, Sums *sums, Error *error)
{
    Fold *fold = &sums->folds[sums->fold_count];
    Cursor payload;
    if (!frame_read(reader, "FOLD", 16 + sums->output_count * OUTPUT_BYTES, &payload, error))
        return false;
    fold->rows = take_u64(&payload);
    fold->weight = sums->goal->banded ? take_between(&payload, 0, INFINITY) : (double)fold->rows;

    payload.failed |= fold->rows == 0 || fold->rows > MAX_SUMMED_ROWS - sums->rows;
    for (size_t i = 0; i < sums->output_count; i++) {
        OutputSums *output = &fold->outputs[i];
        output->sum = take_between(&payload, -INFINITY, INFINITY);
        output->squares = take_between(&payload, 0, INFINITY);
        output->persistence_rows = take_u64(&payload);
        output->persistence_squares = take_between(&payload, 0, INFINITY);
        payload.failed |= output->persistence_rows > fold->rows;
    }
    if (!cursor_done(&payload))
        return container_damaged(reader, "a fold's totals", error);
    if (!read_products(reader, sums, fold, error))
        return false;
    sums_take_spare(sums);
    return true;
}

static bool read_body(FrameReader *reader, Sums *sums, Error *error)
{
    Cursor payload;
    if (!frame_read(reader, "SUMS", 8, &payload, error))
        return false;
    bool classify = sums->goal->classify;
    size_t folds = take_at_most(&payload, MAX_STORED_FOLDS), outputs = take_u32(&payload);
    bool outputs_fit = classify ? outputs <= MAX_CLASSES && (outputs > 0) == (folds > 0)
                                : outputs == sums->output_count;
    if (!cursor_done(&payload) || !outputs_fit)
        return container_damaged(reader, "the number of folds or outputs", error);
    bool ok = read_labels(reader, sums, classify ? outputs : 0, error) &&
              read_origins(reader, sums, error);
    for (size_t i = 0; ok && i < folds; i++)
        ok = read_fold(reader, sums, error);
    return ok;
}

static Folding folding_for(const Spec *spec)
{
    return spec_feature_count(spec) > MAX_SEARCHED_FEATURES ? FOLDS_ONE : FOLDS_MANY;
}

double sums_rest_bytes(const Spec *spec, const Goal *goal)
{
    return sums_memory_bytes(spec, goal, folding_for(spec), 1);
}

Sums *sums_read_rest(FrameReader *reader, const Spec *spec, const Goal *goal, Error *error)
{
    Sums *sums = sums_open(spec, goal, folding_for(spec), 1, error);
    if (sums && !(read_body(reader, sums, error) && container_read_end(reader, error))) {
        sums_close(sums);
        return NULL;
    }
    return sums;
}

static bool read_band(FrameReader *reader, BandSums *sums, BandSum *band, uint64_t *rows,
                      Error *error)
{
    Cursor in;
    if (!frame_read(reader, "BAND", SMALL_FRAME_BYTES, &in, error))
        return false;
    BandRecord record = take_band_record(&in);
    Moments actual = {.count = take_u64(&in)};
    actual.mean = take_between(&in, -INFINITY, INFINITY);
    actual.squares = take_between(&in, 0, INFINITY);
    if (!cursor_done(&in) || actual.count > MAX_SUMMED_ROWS)
        return container_damaged(reader, "a band's totals", error);
    band_record_add(&band->record, &record, 1);
    moments_merge(&band->actual, &actual);
    Sums *more = sums_open_on(sums->spec, &sums->blocks, &band->goal, band->sums->folding,
                              sums->pool, error);
    bool ok = more && read_body(reader, more, error) &&
              (sums_merge(band->sums, more, error) || FAIL_AT(error, "%s: ", reader->input->name));
    if (ok && more->rows > *rows)
        *rows = more->rows;
    sums_close(more);
    return ok;
}

bool band_sums_read_rest(FrameReader *reader, BandSums *sums, uint64_t *rows, Error *error)
{
    uint64_t most = 0;
    for (size_t i = 0; i < sums->count; i++)
        if (!read_band(reader, sums, &sums->bands[i], &most, error))
            return false;
    *rows += most;
    return container_read_end(reader, error);
}

static bool write_start(FrameWriter *writer, const Spec *spec, const Goal *goal,
                        const ShardList *shards, Error *error)
{
    if (!container_write_head(writer, FILE_SUMS, goal_version(goal), error) ||
        !spec_write(writer->output, spec, error) || !goal_write(writer, goal, error))
        return false;
    put_u32(frame_begin(writer, "SHRD"), (uint32_t)shards->count);
    return frame_end(writer, error) &&
           container_write_array(writer, shards->ids, 1, shards->count * sizeof(Digest), 0, error);
}

bool sums_write(Output *output, const Spec *spec, const Goal *goal, const ShardList *shards,
                Sums *sums, Error *error)
{
    FrameWriter writer = {.output = output};
    return write_start(&writer, spec, goal, shards, error) && sums_write_rest(&writer, sums, error);
}

bool band_sums_write(Output *output, const ShardList *shards, const BandSums *sums, Error *error)
{
    FrameWriter writer = {.output = output};
    bool ok = write_start(&writer, sums->spec, sums->goal, shards, error);
    for (const BandSum *band = sums->bands; ok && band < sums->bands + sums->count; band++) {
        Buffer *out = frame_begin(&writer, "BAND");
        put_band_record(out, &band->record);
        put_u64(out, band->actual.count);
        put_f64(out, band->actual.mean);
        put_f64(out, band->actual.squares);
        ok = frame_end(&writer, error) && write_body(&writer, band->sums, error);
    }
    return ok && container_write_end(&writer, error);
}

bool sums_read_start(FrameReader *reader, uint64_t max_memory, Spec *spec, const char *owner,
                     Goal *goal, ShardList *shards, Error *error)
{
    Cursor in;
    if (!container_read_head(reader, FILE_SUMS, error) ||
        !spec_read_or_match(reader, max_memory, spec, owner, error) ||
        !goal_read(reader, spec, goal, error) ||
        !frame_read(reader, "SHRD", sizeof(uint32_t), &in, error))
        return false;
    shards->count = take_at_most(&in, MAX_SHARDS);
    if (!cursor_done(&in))
        return container_damaged(reader, "the list of shards is malformed", error);
    shards->ids = allocate(shards->count, sizeof(Digest), error);
    return shards->ids &&
           container_read_array(reader, shards->ids, 1, shards->count * sizeof(Digest), 0, error);
}
