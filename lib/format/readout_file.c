#include "format/readout_file.h"

#include "base/limits.h"
#include "base/memory.h"
#include "fit/bands.h"
#include "format/shared_frames.h"
#include "format/spec_file.h"
#include "outlook/band_sums.h"

enum { ERRORS_PER_OUTPUT = 5 };
_Static_assert(sizeof(OutputErrors) == ERRORS_PER_OUTPUT * sizeof(double), "stored as it lies");

static uint32_t readout_version(const Readout *readout)
{
    const Goal *goal = &readout->goal;
    bool shares_bands = !readout->predates_bands && goal_bands(goal).count < goal->horizon_count;
    return shares_bands || readout->by_band.count > 0 ||
                   readout->penalty.mode == PENALTY_IMPORTED || readout->for_closed_loop
               ? 2
               : goal_version(goal);
}

static void put_band_penalties(Buffer *out, const BandPenalties *penalties)
{
    put_u32(out, (uint32_t)penalties->count);
    for (size_t i = 0; i < penalties->count; i++) {
        put_f64(out, penalties->at[i].on[GROUP_TAPS]);
        put_f64(out, penalties->at[i].on[GROUP_UNITS]);
    }
}

static void take_band_penalties(Cursor *in, const Goal *goal, BandPenalties *penalties)
{
    penalties->count = take_at_most(in, MAX_BANDS);
    in->failed |= penalties->count > 0 && penalties->count != goal_bands(goal).count;
    for (size_t i = 0; i < penalties->count; i++) {
        double taps = take_f64(in), units = take_f64(in);
        in->failed |= !(taps >= 0 && units >= 0);
        penalties->at[i] = (Penalty){PENALTY_PAIR, {[GROUP_TAPS] = taps, [GROUP_UNITS] = units}};
    }
}

static bool write_arrays(FrameWriter *writer, const Readout *readout, Error *error)
{
    size_t outputs = readout->output_count, features = readout->feature_count;
    return doubles_write(writer, readout->intercepts, outputs, error) &&
           doubles_write(writer, readout->weights, outputs * features, error) &&
           doubles_write(writer, readout->feature_means, features, error) &&
           doubles_write(writer, readout->feature_variances, features, error) &&
           container_write_array(writer, readout->errors, 1, outputs * sizeof(OutputErrors), 0,
                                 error);
}

static bool read_arrays(FrameReader *reader, Readout *readout, Error *error)
{
    size_t outputs = readout->output_count, features = readout->feature_count;
    return doubles_read(reader, readout->intercepts, outputs, error) &&
           doubles_read(reader, readout->weights, outputs * features, error) &&
           doubles_read(reader, readout->feature_means, features, error) &&
           doubles_read(reader, readout->feature_variances, features, error) &&
           container_read_array(reader, readout->errors, 1, outputs * sizeof(OutputErrors), 0,
                                error);
}

static bool write_band(FrameWriter *writer, const Readout *band, Error *error)
{
    Buffer *out = frame_begin(writer, "BAND");
    put_u64(out, band->rows);
    for (size_t i = 0; i < GROUP_COUNT; i++)
        put_f64(out, band->penalty.on[i]);
    put_band_record(out, &band->record);
    return frame_end(writer, error) && write_arrays(writer, band, error);
}

static bool read_band(FrameReader *reader, const Blocks *blocks, Readout *readout, size_t index,
                      Error *error)
{
    Readout *band = &readout->bands[index];
    Cursor in;
    if (!frame_read(reader, "BAND", SMALL_FRAME_BYTES, &in, error))
        return false;
    band->rows = take_u64(&in);
    band->penalty.mode = readout->penalty.mode;
    for (size_t i = 0; i < GROUP_COUNT; i++) {
        band->penalty.on[i] = take_f64(&in);
        in.failed |= !(band->penalty.on[i] >= 0);
    }
    band->record = take_band_record(&in);
    return (cursor_done(&in) || container_damaged(reader, "a band is malformed", error)) &&
           band_goal(&band->goal, &readout->goal, index, error) &&
           readout_allocate_on(band, blocks, readout->precision, error) &&
           read_arrays(reader, band, error);
}

bool readout_write(Output *output, const Spec *spec, const Readout *readout, Error *error)
{
    FrameWriter writer = {.output = output};
    if (!container_write_head(&writer, FILE_READOUT, readout_version(readout), error) ||
        !spec_write(output, spec, error) || !goal_write(&writer, &readout->goal, error))
        return false;
    Buffer *out = frame_begin(&writer, "RDOT");
    put_u64(out, readout->rows);
    put_f64(out, readout->penalty.on[GROUP_TAPS]);
    put_f64(out, readout->penalty.on[GROUP_UNITS]);
    put_u32(out, readout->penalty.mode);
    put_text_list(out, &readout->labels);
    if (writer.version >= 2)
        put_band_penalties(out, &readout->by_band);
    if (readout->for_closed_loop)
        put_f64(out, readout->noise);
    if (readout->loop.order > 0) {
        put_u32(out, readout->loop.order);
        put_u32(out, readout->loop.members);
        put_u32(out, readout->loop.run_length);
        put_u32(out, readout->loop.integrates);
    }

    bool ok = frame_end(&writer, error) && write_arrays(&writer, readout, error);
    for (size_t i = 0; ok && i < readout->band_count; i++)
        ok = write_band(&writer, &readout->bands[i], error);
    return ok && container_write_end(&writer, error);
}

static bool read_description(FrameReader *reader, const Spec *spec, Readout *readout, Error *error)
{
    Cursor in;
    if (!goal_read(reader, spec, &readout->goal, error) ||
        !frame_read(reader, "RDOT", SMALL_FRAME_BYTES, &in, error))
        return false;
    Penalty *penalty = &readout->penalty;
    readout->predates_bands = reader->version == 1;
    readout->rows = take_u64(&in);
    penalty->on[GROUP_TAPS] = take_f64(&in);
    penalty->on[GROUP_UNITS] = take_f64(&in);
    penalty->mode = take_at_most(&in, reader->version >= 2 ? PENALTY_IMPORTED : PENALTY_PAIR);
    if (!take_text_list(&in, MAX_CLASSES, &readout->labels, error))
        return false;
    if (reader->version >= 2)
        take_band_penalties(&in, &readout->goal, &readout->by_band);
    readout->for_closed_loop = reader->version >= 2 && in.rest.length > 0;
    readout->noise = readout->for_closed_loop ? take_f64(&in) : 0;
    if (readout->for_closed_loop && in.rest.length > 0) {
        LoopSettings *loop = &readout->loop;
        loop->order = take_u32(&in);
        loop->members = take_u32(&in);
        loop->run_length = take_u32(&in);
        loop->integrates = take_at_most(&in, 1);
        in.failed |= loop->order == 0 || loop->members == 0 || loop->run_length == 0;
    }
    bool sound = cursor_done(&in) && readout->noise >= 0 && readout->noise <= MAX_NOISE &&
                 penalty->mode != PENALTY_SEARCH && penalty->on[GROUP_TAPS] >= 0 &&
                 penalty->on[GROUP_UNITS] >= 0 &&
                 (readout->labels.count > 0) == readout->goal.classify &&
                 spec_feature_count(spec) <= MAX_FITTED_FEATURES;
    return sound || container_damaged(reader, "the readout's description is malformed", error);
}

bool readout_read(FrameReader *reader, uint64_t max_memory, Spec *spec, Readout *readout,
                  Error *error)
{
    if (!container_read_head(reader, FILE_READOUT, error) ||
        !spec_read_or_match(reader, max_memory, spec, "the readout in use", error) ||
        !read_description(reader, spec, readout, error))
        return false;
    spec->units_fitted = readout->loop.order > 0;
    const Goal *goal = &readout->goal;
    Blocks blocks = goal->banded ? outlook_blocks(spec, goal) : spec_blocks(spec);
    size_t vectors = goal->banded ? 3 * band_sum_count(goal)
                                  : 2 + max_size(readout->labels.count, goal_output_count(goal));
    double bytes = spec_memory_bytes(spec) + (double)(vectors * blocks.features * sizeof(double));
    if (!memory_allows(max_memory, bytes, NULL, error))
        return FAIL_AT(error, "%s: ", reader->input->name);
    bool ok = (goal->banded ? banded_readout_allocate : readout_allocate)(readout, spec, error) &&
              read_arrays(reader, readout, error);
    for (size_t i = 0; ok && i < readout->band_count; i++)
        ok = read_band(reader, &blocks, readout, i, error);
    return ok && container_read_end(reader, error);
}

bool model_load(Spec *spec, Readout *readout, const char *path, uint64_t max_memory, Error *error)
{
    Input input;
    FrameReader reader = {.input = &input};
    bool ok = input_open(&input, path, error) &&
              (readout ? readout_read(&reader, max_memory, spec, readout, error)
                       : spec_read(&reader, max_memory, spec, error)) &&
              container_expect_nothing_more(&input, error);
    input_close(&input);
    return ok;
}

Digest readout_fingerprint(const Readout *readout)
{
    Hasher hasher;
    hasher_start(&hasher);
    for (size_t i = 0; i < readout_part_count(readout); i++) {
        const Readout *part = readout_parts(readout) + i;
        hasher_add(&hasher, part->intercepts, part->output_count * sizeof(double));
        hasher_add(&hasher, part->weights,
                   part->output_count * part->feature_count * sizeof(double));
    }
    return hasher_finish(&hasher);
}
