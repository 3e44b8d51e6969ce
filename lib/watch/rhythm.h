/*
 * What a column usually does at this hour. Profiles of several periods compete: the day and the
 * week or, without times, the numbers of rows that those commonly have.
 */
#ifndef ESN_WATCH_RHYTHM_H
#define ESN_WATCH_RHYTHM_H

#include <stdbool.h>
#include <stdint.h>

enum { MOST_PROFILES = 8, RHYTHM_BINS = 1392 };

/* A visit is the run of rows that fall in one bin. */
typedef struct {
    uint32_t bin, rows;           /* of the visit under way */
    double sum, missed, baseline; /* over those: of values, and of distances from bin and mean */
    double visits, miss, spread;  /* the same distances, over the last visits */
    double level;                 /* of all bins, and as old as they are */
    double from_bin, from_level;  /* the distances of the last visits' means */
} Profile;

/* Start from {0}. */
typedef struct {
    Profile profiles[MOST_PROFILES];
    uint64_t best;
    double usual_level, actual_level, usual_power, actual_power, agreement;
    float means[RHYTHM_BINS];
    uint8_t counts[RHYTHM_BINS];
} Rhythm;

/* When a row came. */
typedef struct {
    bool timed;
    int64_t tick; /* seconds since 1970 by the local clock, or else the row's number */
} Moment;

typedef struct {
    double value; /* NaN unless a rhythm explains much of the column */
    bool fresh;   /* a new visit began, so fast rows can be thinned to the profiles' pace */
} Usual;

/* Once for each row, before the others. */
Usual rhythm_expect(Rhythm *rhythm, Moment moment);
/* `mean` is the column's. */
void rhythm_learn(Rhythm *rhythm, Moment moment, double value, double mean);
/* How unlike the usual rise and fall the last few values were: 0 alike, 1 unrelated, 2 opposed. */
double rhythm_mismatch(Rhythm *rhythm, double usual, double value, double spread);
bool rhythm_is_sound(const Rhythm *rhythm, bool timed);

#endif
