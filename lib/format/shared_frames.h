/* Pieces that several kinds of file hold. A malformed piece sets the cursor's `failed`. */
#ifndef ESN_FORMAT_SHARED_FRAMES_H
#define ESN_FORMAT_SHARED_FRAMES_H

#include "fit/angle_targets.h"
#include "fit/readout.h"
#include "format/container.h"

/* Frames that hold a few names and numbers. */
enum { SMALL_FRAME_BYTES = 1 << 21 };

/* A short text without a NUL. */
Span take_name(Cursor *cursor);

/* These return false only when memory runs out. */
void put_column(Buffer *out, const Column *column);
bool take_column(Cursor *cursor, Column *column, Error *error);
void put_text_list(Buffer *out, const TextList *list);
bool take_text_list(Cursor *cursor, uint32_t most, TextList *list, Error *error);

/* Of a readout or sums with this goal. */
uint32_t goal_version(const Goal *goal);
bool goal_write(FrameWriter *writer, const Goal *goal, Error *error);
bool goal_read(FrameReader *reader, const Spec *spec, Goal *goal, Error *error);

void put_band_record(Buffer *out, const BandRecord *record);
BandRecord take_band_record(Cursor *cursor);
/* A finite number within those limits. */
double take_between(Cursor *cursor, double low, double high);

bool doubles_write(FrameWriter *writer, const double *values, size_t count, Error *error);
/* Refuses values that are not finite. */
bool doubles_read(FrameReader *reader, double *values, size_t count, Error *error);

#endif
