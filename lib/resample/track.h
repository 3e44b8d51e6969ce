/* All that is remembered of one key: where it stands, and its columns' aggregates. */
#ifndef ESN_RESAMPLE_TRACK_H
#define ESN_RESAMPLE_TRACK_H

#include "base/buffer.h"
#include "clock/stamp.h"
#include "resample/aggregate.h"
#include "resample/sample.h"

/* An aggregate and what goes with it, with their buffers' slack. */
enum { TRACK_BYTES_PER_COLUMN = 160 };

/*
 * Where one key stands. A stretch is a run of steps that all get rows. Checkpoints store these
 * fields, in this order.
 */
typedef struct {
    int64_t start;  /* of the step under way */
    int64_t began;  /* the stretch's first time */
    int64_t newest; /* and its last; NEVER before any record */
    int64_t floor;  /* the end of the stretch before, whose rows must not come again */
} GridPlace;

typedef struct {
    GridPlace place;
    Buffer aggregates; /* by column, as far as the key has needed them */
    Buffer doubted;    /* the samples of one time that is far off, until another bears it out */
    Buffer earlier;    /* Earlier, by column, after a checkpoint */
    Buffer clocks;     /* LocalClock, by column, with a zone */
    size_t doubted_earlier; /* how many of the doubted came from the checkpoint */
    double heard_at;        /* when `newest` came, by the wall clock */
    Span key;
    uint32_t number; /* for the sorter, from 1 */
} Track;

void track_init(Track *track, Span key);
/* After a checkpoint has filled it: what it has seen will not be counted again. */
bool track_resume(Track *track, Error *error);
void track_free(Track *track);
/* Adds empty aggregates, up to this column's. */
bool track_widen(Track *track, size_t column, Error *error);

static inline Aggregate *track_aggregate(Track *track, size_t column, Error *error)
{
    bool there =
        column * sizeof(Aggregate) < track->aggregates.length || track_widen(track, column, error);
    return there ? (Aggregate *)track->aggregates.data + column : NULL;
}

/* Did the run that saved the checkpoint count this sample? Or doubt it? */
bool track_has_counted(Track *track, const GridSample *sample);
bool track_has_doubted(const Track *track, const GridSample *sample);
/* In the hour that clocks repeat, picks the reading that goes on in the column's direction. */
bool track_place_local(Track *track, size_t column, const Stamp *stamp, int64_t *time,
                       Error *error);

#endif
