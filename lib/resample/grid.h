/* Puts each key's samples into steps, and gives a row for every step that is over. */
#ifndef ESN_RESAMPLE_GRID_H
#define ESN_RESAMPLE_GRID_H

#include "resample/row_writer.h"
#include "resample/track.h"

typedef struct {
    uint64_t late, repeated, stray; /* records */
    uint64_t values[VALUE_REMARKS];
    uint64_t gaps;
} GridCounts;

/* The caller sets the first group, and the rest start from {0}. Times are microseconds. */
typedef struct {
    int64_t every;
    int64_t hold;    /* negative without --hold */
    int64_t max_gap; /* negative for the default */
    int64_t today;
    const ValueColumns *columns;
    const Reporter *reporter;
    RowWriter *writer;

    bool absolute;   /* the times are UTC */
    bool is_feed;    /* records come as they are made */
    double wall_now; /* seconds, on any steady clock */
    int64_t few_steps, doubtful_gap, stray_gap;
    GridCounts counts;
    double cells[MAX_COLUMNS];
} Grid;

void grid_init(Grid *grid);

bool grid_add(Grid *grid, Track *track, const GridSample *sample, Error *error);
/* By the wall clock, when the step under way ends. Infinite for a key that is long dead. */
double grid_step_ends(const Grid *grid, const Track *track);
/* Once that time has come, writes the step and begins the next. */
bool grid_end_step(Grid *grid, Track *track, Error *error);
/* Writes all that the key still holds. */
bool grid_finish(Grid *grid, Track *track, Error *error);
void grid_report(const Grid *grid);

#endif
