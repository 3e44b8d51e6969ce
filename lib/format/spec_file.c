#include "format/spec_file.h"

#include <math.h>

#include "base/limits.h"
#include "base/memory.h"
#include "format/shared_frames.h"
#include "format/time_frame.h"
#include "reservoir/input_clock.h"

/* The frame is released, so a later setting goes in one of the extras. */
enum { SETTINGS_IN_SPEC_FRAME = 15 };

static bool input_write(FrameWriter *writer, const SpecInput *input, Error *error)
{
    Buffer *out = frame_begin(writer, "INPT");
    put_f64(out, input->offset);
    put_f64(out, input->scale);
    put_u64(out, input->seen.count);
    put_f64(out, input->seen.mean);
    put_f64(out, input->seen.squares);
    put_f64(out, input->seen.low);
    put_f64(out, input->seen.high);
    put_column(out, &input->column);
    return frame_end(writer, error);
}

static bool input_read(FrameReader *reader, SpecInput *input, Error *error)
{
    Cursor in;
    if (!frame_read(reader, "INPT", SMALL_FRAME_BYTES, &in, error))
        return false;
    input->offset = take_f64(&in);
    input->scale = take_f64(&in);
    input->seen.count = take_u64(&in);
    input->seen.mean = take_f64(&in);
    input->seen.squares = take_f64(&in);
    input->seen.low = take_f64(&in);
    input->seen.high = take_f64(&in);
    if (!take_column(&in, &input->column, error))
        return false;
    return (cursor_done(&in) && input->column.name) ||
           container_damaged(reader, "an input is malformed", error);
}

/* A frame that only some specs need. Version 2 has them after the inputs, in this order. */
typedef struct {
    FrameType type;
    bool (*needed)(const Spec *spec);
    void (*put)(Buffer *out, const Spec *spec);
    /* False only when memory runs out; what is malformed sets the cursor's `failed`. */
    bool (*take)(Cursor *in, Spec *spec, Error *error);
} Extra;

static bool step_needed(const Spec *spec)
{
    return spec->every > 0;
}

static void step_put(Buffer *out, const Spec *spec)
{
    put_f64(out, spec->every);
}

static bool step_take(Cursor *in, Spec *spec, Error *error)
{
    in->failed |= !spec_set_step(spec, take_f64(in), error) || !spec->time.column.name;
    return true;
}

static bool forms_needed(const Spec *spec)
{
    return spec->further_channels > 0;
}

static void forms_put(Buffer *out, const Spec *spec)
{
    for (size_t i = 0; i < spec->input_count; i++)
        put_u32(out, spec->inputs[i].form);
    for (size_t i = 0; i < spec->input_count; i++)
        if (spec->inputs[i].form == INPUT_CATEGORICAL)
            put_text_list(out, &spec->inputs[i].modes);
}

static bool forms_take(Cursor *in, Spec *spec, Error *error)
{
    for (size_t i = 0; i < spec->input_count; i++)
        spec->inputs[i].form = take_at_most(in, INPUT_CATEGORICAL);
    for (SpecInput *input = spec->inputs; input < spec->inputs + spec->input_count; input++) {
        if (input->form == INPUT_CATEGORICAL &&
            !take_text_list(in, MAX_MODES, &input->modes, error))
            return false;
        in->failed |= input->form == INPUT_CATEGORICAL && input->modes.count < 2;
    }
    spec_number_channels(spec);
    return true;
}

static void outlook_put(Buffer *out, const Spec *spec)
{
    const OutlookSettings *outlook = &spec->outlook;
    put_u32(out, outlook->scale == SCALE_RUNNING);
    put_u32(out, outlook->mixers);
    put_u32(out, (uint32_t)outlook->season_count);
    buffer_add(out, outlook->periods, outlook->season_count * sizeof *outlook->periods);
    for (size_t i = 0; i < spec->input_count; i++)
        put_u32(out, spec->inputs[i].known);
}

static bool outlook_take(Cursor *in, Spec *spec, Error *error)
{
    (void)error;
    OutlookSettings *outlook = &spec->outlook;
    outlook->scale = take_at_most(in, SCALE_RUNNING);
    outlook->mixers = take_at_most(in, MAX_MIXERS);
    outlook->season_count = take_at_most(in, MAX_SEASONS);
    for (size_t i = 0; i < outlook->season_count; i++) {
        outlook->periods[i] = take_at_most(in, MAX_PERIOD);
        in->failed |= outlook->periods[i] <= (i > 0 ? outlook->periods[i - 1] : 1);
    }
    for (size_t i = 0; i < spec->input_count; i++)
        spec->inputs[i].known = take_at_most(in, 1);
    return true;
}

static void believed_put(Buffer *out, const Spec *spec)
{
    for (const SpecInput *input = spec->inputs; input < spec->inputs + spec->input_count; input++) {
        put_f64(out, input->glitchy ? input->believed.low : -INFINITY);
        put_f64(out, input->glitchy ? input->believed.high : INFINITY);
    }
}

static bool believed_take(Cursor *in, Spec *spec, Error *error)
{
    (void)error;
    for (SpecInput *input = spec->inputs; input < spec->inputs + spec->input_count; input++) {
        input->believed.low = take_f64(in);
        input->believed.high = take_f64(in);
        input->glitchy = isfinite(input->believed.low) || isfinite(input->believed.high);
        in->failed |= !(input->believed.low < input->believed.high);
    }
    return true;
}

static bool kind_needed(const Spec *spec)
{
    return spec->recipe.kind > KIND_WINDOW || spec->recipe.layers != UNSET;
}

static void kind_put(Buffer *out, const Spec *spec)
{
    put_u32(out, spec->recipe.layers);
    put_u32(out, spec->recipe.degree);
    put_u32(out, spec->recipe.stride);
}

static bool kind_take(Cursor *in, Spec *spec, Error *error)
{
    (void)error;
    spec->recipe.layers = take_u32(in);
    spec->recipe.degree = take_u32(in);
    spec->recipe.stride = take_u32(in);
    return true;
}

static bool pool_needed(const Spec *spec)
{
    return recipe_pools(&spec->recipe);
}

static void pool_put(Buffer *out, const Spec *spec)
{
    put_u32(out, spec->recipe.pool);
}

static bool pool_take(Cursor *in, Spec *spec, Error *error)
{
    (void)error;
    spec->recipe.pool = take_at_most(in, POOL_SEQUENCE);
    return true;
}

static const Extra extras[] = {
    {"TIME", time_frame_needed, time_frame_put, time_frame_take},
    {"STEP", step_needed, step_put, step_take},
    {"FORM", forms_needed, forms_put, forms_take},
    {"LOOK", spec_looks_ahead, outlook_put, outlook_take},
    {"SANE", spec_has_glitchy_inputs, believed_put, believed_take},
    {"KIND", kind_needed, kind_put, kind_take},
    {"POOL", pool_needed, pool_put, pool_take},
};

static bool extras_write(FrameWriter *writer, const Spec *spec, Error *error)
{
    for (const Extra *extra = extras; extra < extras + COUNT_OF(extras); extra++) {
        if (!extra->needed(spec))
            continue;
        extra->put(frame_begin(writer, extra->type), spec);
        if (!frame_end(writer, error))
            return false;
    }
    return true;
}

static bool extras_read(FrameReader *reader, Spec *spec, Error *error)
{
    Cursor in;
    bool there;
    for (const Extra *extra = extras; extra < extras + COUNT_OF(extras); extra++) {
        if (!frame_next_is(reader, extra->type, &there, error))
            return false;
        if (there && (!frame_read(reader, extra->type, SMALL_FRAME_BYTES, &in, error) ||
                      !extra->take(&in, spec, error)))
            return false;
        if (there && !cursor_done(&in))
            return container_damaged(reader, "the spec's options are malformed", error);
    }
    bool arrays;
    bool end;
    if (!frame_next_is(reader, FRAME_DATA, &arrays, error) ||
        !frame_next_is(reader, FRAME_END, &end, error))
        return false;
    /* Its checksum tells a newer frame from a damaged one. */
    return arrays || end ||
           (frame_read(reader, NULL, SMALL_FRAME_BYTES, &in, error) &&
            FAIL(error, "%s: has a setting from a newer esn; use a newer esn",
                 reader->input->name));
}

static bool write_opening(FrameWriter *writer, const Spec *spec, Error *error)
{
    uint32_t version = 1;
    for (const Extra *extra = extras; extra < extras + COUNT_OF(extras); extra++)
        version = extra->needed(spec) ? 2 : version;
    if (!container_write_head(writer, FILE_SPEC, version, error))
        return false;
    Buffer *out = frame_begin(writer, "SPEC");
    for (const Setting *each = recipe_settings; each < recipe_settings + SETTINGS_IN_SPEC_FRAME;
         each++)
        buffer_add(out, setting_in(each, &spec->recipe), setting_bytes(each));
    put_u32(out, (uint32_t)spec->input_count);
    put_u32(out, spec->washout);
    put_u32(out, spec->missing);
    put_f64(out, spec->max_gap);
    put_column(out, &spec->time.column);
    put_text_list(out, &spec->markers);
    bool ok = frame_end(writer, error);
    for (size_t i = 0; ok && i < spec->input_count; i++)
        ok = input_write(writer, &spec->inputs[i], error);
    return ok && extras_write(writer, spec, error);
}

bool spec_write(Output *output, const Spec *spec, Error *error)
{
    FrameWriter *writer = &(FrameWriter){.output = output};
    buffer_add_span(&output->buffer, buffer_span(&spec->opening));
    bool ok = spec->opening.length > 0 || write_opening(writer, spec, error);
    for (const Array *array = spec->arrays; ok && array < spec->arrays + SPEC_ARRAYS; array++)
        ok = container_write_array(writer, array->data, array->rows,
                                   array->columns * array->element_bytes,
                                   array->stride * array->element_bytes, error);
    return ok && container_write_end(writer, error);
}

static bool read_description(FrameReader *reader, Spec *spec, Error *error)
{
    Cursor in;
    if (!container_read_head(reader, FILE_SPEC, error) ||
        !frame_read(reader, "SPEC", SMALL_FRAME_BYTES, &in, error))
        return false;
    spec->recipe = recipe_blank();
    for (const Setting *each = recipe_settings; each < recipe_settings + SETTINGS_IN_SPEC_FRAME;
         each++)
        take_bytes(&in, (char *)&spec->recipe + each->offset, setting_bytes(each));
    if (!in.failed && !recipe_check_choices(&spec->recipe, error)) {
        error->kind = ERROR_DATA;
        return FAIL_AT(error, "%s: ", reader->input->name);
    }
    size_t input_count = take_at_most(&in, MAX_COLUMNS);
    spec->washout = take_u32(&in);
    spec->missing = take_at_most(&in, MISSING_FAIL);
    spec->max_gap = take_f64(&in);
    if (!take_column(&in, &spec->time.column, error) ||
        !take_text_list(&in, MAX_MARKERS, &spec->markers, error))
        return false;
    if (!cursor_done(&in) || input_count == 0 || !(spec->max_gap >= 0))
        return container_damaged(reader, "the spec's options are malformed", error);

    spec->inputs = allocate(input_count, sizeof *spec->inputs, error);
    if (!spec->inputs)
        return false;
    spec->input_count = input_count;
    for (size_t i = 0; i < input_count; i++)
        if (!input_read(reader, &spec->inputs[i], error))
            return false;
    return reader->version < 2 || extras_read(reader, spec, error);
}

/* The model's reason, as a fault of this file. */
static bool unsound(const FrameReader *reader, Error *error)
{
    Error reason = *error;
    return container_damaged(reader, reason.text, error);
}

static bool read_frames(FrameReader *reader, uint64_t max_memory, Spec *spec, Error *error)
{
    if (!read_description(reader, spec, error) || !buffer_check(&spec->opening, error))
        return false;
    reader->copy = NULL;
    Recipe recipe = spec->recipe;
    if (!recipe_settle(&recipe, spec_channel_count(spec), NULL, error))
        return unsound(reader, error);
    Spec settled = {recipe, .input_count = spec_channel_count(spec)};
    if (!memory_allows(max_memory, spec_memory_bytes(&settled), "use fewer units", error))
        return FAIL_AT(error, "%s: ", reader->input->name);
    if (!spec_allocate(spec, error))
        return unsound(reader, error);
    for (Array *array = spec->arrays; array < spec->arrays + SPEC_ARRAYS; array++)
        if (!container_read_array(reader, array->data, array->rows,
                                  array->columns * array->element_bytes,
                                  array->stride * array->element_bytes, error))
            return false;
    return container_read_end(reader, error) &&
           (spec_validate(spec, error) || unsound(reader, error));
}

bool spec_read(FrameReader *reader, uint64_t max_memory, Spec *spec, Error *error)
{
    Hasher hasher;
    hasher_start(&hasher);
    bool ok = read_frames(&(FrameReader){reader->input, &hasher, .copy = &spec->opening},
                          max_memory, spec, error);
    spec->digest = hasher_finish(&hasher);
    return ok;
}

bool spec_pass_over(Input *input, Digest *digest, Error *error)
{
    Hasher hasher;
    hasher_start(&hasher);
    FrameReader reader = {input, .hasher = &hasher};
    bool ok = container_read_head(&reader, FILE_SPEC, error);
    Cursor ignored;
    for (bool last = false; ok && !last;)
        ok = frame_next_is(&reader, FRAME_END, &last, error) &&
             frame_read(&reader, NULL, SMALL_FRAME_BYTES, &ignored, error);
    *digest = hasher_finish(&hasher);
    return ok;
}

bool spec_read_or_match(FrameReader *reader, uint64_t max_memory, Spec *spec, const char *owner,
                        Error *error)
{
    if (spec->input_count == 0)
        return spec_read(reader, max_memory, spec, error);
    Digest digest;
    if (!spec_pass_over(reader->input, &digest, error))
        return false;
    return digest_equal(&digest, &spec->digest) ||
           FAIL(error,
                "%s: was made with another spec (digest %.12s) than %s (%.12s); use one spec for "
                "esn-run and esn-fit alike",
                reader->input->name, digest_hex(&digest).text, owner,
                digest_hex(&spec->digest).text);
}
