/* The latest rows of a few sequences, in which to look for seasons. */
#ifndef ESN_CLOCK_SEASON_SAMPLE_H
#define ESN_CLOCK_SEASON_SAMPLE_H

#include <stdint.h>

#include "num/periods.h"

enum { MOST_SEASON_COLUMNS = 8, SEASON_SEQUENCES = 16 };

/* Start from {0}. */
typedef struct {
    size_t column_count, capacity;
    char *rows; /* a ring */
    uint64_t row_count;
    uint64_t sequences[SEASON_SEQUENCES]; /* the lowest hashes so far */
    size_t sequence_count;
} SeasonSample;

bool season_sample_open(SeasonSample *sample, size_t column_count, Error *error);
double season_sample_bytes(const SeasonSample *sample);
void season_sample_close(SeasonSample *sample);

/* `sequence` is a hash. The time, and any of the values, may be NaN. */
void season_sample_add(SeasonSample *sample, uint64_t sequence, double seconds,
                       const double *values);

/* Call it after the last row, and before those below. */
void season_sample_finish(SeasonSample *sample);

typedef struct {
    size_t longest;         /* rows of a sequence */
    double small_deviation; /* of the first column: a quarter of the sequences vary no more */
} SequenceSizes;

SequenceSizes season_sample_sizes(const SeasonSample *sample);

/* The day and the week, or for daily rows and coarser ones the week and the year. */
Periods calendar_periods(double step);

/* With a step, rows are placed by their times, and the calendar's seasons are expected. */
bool season_sample_find(const SeasonSample *sample, double step, uint64_t max_memory,
                        Periods *found, Error *error);

#endif
