/* One column of one key: is it there, does it move, and is what it says believable? */
#ifndef ESN_WATCH_CHANNEL_H
#define ESN_WATCH_CHANNEL_H

#include "watch/detector.h"
#include "watch/streak.h"

/* What the detector is given. Checkpoints store these numbers. */
typedef enum {
    VIEW_LEVEL,
    VIEW_RATE,    /* of a counter */
    VIEW_ERROR,   /* of a model's prediction */
    VIEW_NOTHING, /* a model's input, which is only checked for being there and moving */
} View;

typedef struct {
    double value;     /* NaN when missing */
    double predicted; /* for this row, or NaN */
    double clock;     /* seconds, or else rows */
    View view;        /* VIEW_LEVEL leaves it to the channel to find a counter */
    bool ignored;     /* the column is no longer watched */
} Reading;

/* Start from {0}. */
typedef struct {
    uint64_t values;
    double last, last_clock;
    double busy, moving;      /* the shares of values that are not 0, and that are new as well */
    double repeats, absences; /* in a row, so far */
    Streak repeated[2];       /* 0 is apart, since much that works rests there */
    Streak absent;
    uint32_t view;
    uint32_t rises, falls; /* since the last fall, and since the last long climb */
    uint32_t recovering;   /* rows that are left after a stuck or missing stretch */
    Norm first_errors;
    double drift, drift_rows;
    Detector detector;
} Channel;

Judgement channel_step(Channel *channel, Reading reading, Scene scene);
/* For one that was read from a file. */
bool channel_is_sound(const Channel *channel, bool timed);

#endif
