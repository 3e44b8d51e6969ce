#include "format/shared_frames.h"

#include <math.h>

#include "base/limits.h"
#include "base/memory.h"

Span take_name(Cursor *cursor)
{
    Span name = take_text(cursor, MAX_NAME_BYTES);
    cursor->failed |= memchr(name.text, '\0', name.length) != NULL;
    return name;
}

void put_column(Buffer *out, const Column *column)
{
    put_u32(out, column->name ? column->lookup + 1 : 0);
    if (!column->name)
        return;
    put_u32(out, column->position);
    put_text(out, span_of(column->name));
}

bool take_column(Cursor *cursor, Column *column, Error *error)
{
    uint32_t tag = take_at_most(cursor, COLUMN_BY_POSITION + 1);
    if (tag == 0)
        return true;
    column->lookup = tag - 1;
    column->position = take_at_most(cursor, MAX_COLUMNS);
    cursor->failed |= column->lookup == COLUMN_BY_POSITION && column->position == 0;
    column->name = copy_text(take_name(cursor), error);
    return column->name != NULL;
}

void put_text_list(Buffer *out, const TextList *list)
{
    put_u32(out, (uint32_t)list->count);
    for (size_t i = 0; i < list->count; i++)
        put_text(out, span_of(list->items[i]));
}

bool take_text_list(Cursor *cursor, uint32_t most, TextList *list, Error *error)
{
    for (uint32_t left = take_at_most(cursor, most); left > 0; left--)
        if (!text_list_add(list, take_name(cursor), error))
            return false;
    return true;
}

uint32_t goal_version(const Goal *goal)
{
    return goal->step > 0 || goal->key.name || goal->banded || goal->per_row ||
                   limits_are_given(goal->limits)
               ? 2
               : 1;
}

static void put_limits(Buffer *out, Limits limits)
{
    put_f64(out, limits.has_min ? limits.min : -INFINITY);
    put_f64(out, limits.has_max ? limits.max : INFINITY);
}

static Limits take_limits(Cursor *in)
{
    double min = take_f64(in), max = take_f64(in);
    in->failed |= !(min < max);
    return (Limits){isfinite(min), isfinite(max), min, max};
}

bool goal_write(FrameWriter *writer, const Goal *goal, Error *error)
{
    Buffer *out = frame_begin(writer, "GOAL");
    put_u32(out, goal->washout);
    put_u32(out, goal->classify + goal->per_row);
    put_u32(out, (uint32_t)goal->target_count);
    put_u32(out, (uint32_t)goal->horizon_count);
    for (size_t i = 0; i < goal->horizon_count; i++)
        put_u32(out, goal->horizons[i]);
    if (writer->version >= 2) {
        put_u32(out, goal->loss);
        put_u32(out, goal->banded);
        put_f64(out, goal->step);
        put_column(out, &goal->key);
        put_limits(out, goal->limits);
    }
    bool ok = frame_end(writer, error);
    for (size_t i = 0; ok && i < goal->target_count; i++) {
        put_u32(frame_begin(writer, "TRGT"), goal->targets[i].input);
        put_column(out, &goal->targets[i].column);
        ok = frame_end(writer, error);
    }
    return ok;
}

static bool target_read(FrameReader *reader, size_t input_count, Target *target, Error *error)
{
    Cursor in;
    if (!frame_read(reader, "TRGT", SMALL_FRAME_BYTES, &in, error))
        return false;
    target->input = take_u32(&in);
    if (!take_column(&in, &target->column, error))
        return false;
    bool sound = cursor_done(&in) && target->column.name &&
                 (target->input < input_count || target->input == NOT_AN_INPUT);
    return sound || container_damaged(reader, "a target is malformed", error);
}

bool goal_read(FrameReader *reader, const Spec *spec, Goal *goal, Error *error)
{
    Cursor in;
    if (!frame_read(reader, "GOAL", SMALL_FRAME_BYTES, &in, error))
        return false;
    goal->washout = take_u32(&in);
    uint32_t classes = take_at_most(&in, reader->version < 2 ? 1 : 2);
    goal->classify = classes > 0;
    goal->per_row = classes == 2;
    in.failed |= recipe_pools(&spec->recipe) && classes != 1;
    size_t targets = take_at_most(&in, MAX_OUTPUTS);
    size_t horizons = take_at_most(&in, MAX_OUTPUTS);
    if (!goal_allocate(goal, targets, horizons, error))
        return false;
    for (size_t i = 0; i < horizons; i++) {
        goal->horizons[i] = take_at_most(&in, MAX_HORIZON);
        in.failed |= i > 0 && goal->horizons[i] <= goal->horizons[i - 1];
    }
    if (reader->version >= 2) {
        goal->loss = take_at_most(&in, LOSS_ABSOLUTE);
        goal->banded = take_at_most(&in, !goal->classify);
        goal->step = take_f64(&in);
        in.failed |= !(goal->step >= 0 && isfinite(goal->step));
        if (!take_column(&in, &goal->key, error))
            return false;
        goal->limits = take_limits(&in);
    }
    size_t outputs = goal_output_count(goal);
    if (!cursor_done(&in) || outputs == 0 || outputs > (goal->classify ? 1 : MAX_OUTPUTS))
        return container_damaged(reader, "the targets are malformed", error);
    for (size_t i = 0; i < targets; i++)
        if (!target_read(reader, spec->input_count, &goal->targets[i], error))
            return false;
    return angle_targets_find(goal, spec, error) ||
           container_damaged(reader, "a target does not suit its input", error);
}

double take_between(Cursor *cursor, double low, double high)
{
    double value = take_f64(cursor);
    cursor->failed |= !(isfinite(value) && value >= low && value <= high);
    return value;
}

enum { RECORD_SUMS = 7 };
_Static_assert(sizeof(BandRecord) == RECORD_SUMS * sizeof(double), "stored as it lies");

void put_band_record(Buffer *out, const BandRecord *record)
{
    buffer_add(out, record, sizeof *record);
}

BandRecord take_band_record(Cursor *cursor)
{
    double sums[RECORD_SUMS];
    for (size_t i = 0; i < RECORD_SUMS; i++) {
        sums[i] = take_f64(cursor);
        cursor->failed |= !(sums[i] >= 0);
    }
    BandRecord record;
    memcpy(&record, sums, sizeof record);
    return record;
}

bool doubles_write(FrameWriter *writer, const double *values, size_t count, Error *error)
{
    return container_write_array(writer, values, 1, count * sizeof *values, 0, error);
}

bool doubles_read(FrameReader *reader, double *values, size_t count, Error *error)
{
    if (!container_read_array(reader, values, 1, count * sizeof *values, 0, error))
        return false;
    for (size_t i = 0; i < count; i++)
        if (!isfinite(values[i]))
            return container_damaged(reader, "a number is not finite", error);
    return true;
}
