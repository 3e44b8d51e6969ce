/* One series' latest true values, from which the naive forecasts are made. */
#ifndef ESN_SCORE_TRUTHS_H
#define ESN_SCORE_TRUTHS_H

#include "score/forecast_table.h"
#include "score/metrics.h"

typedef struct {
    uint64_t sequence, position;
    double value;
} Truth;

/* Start from {0}. */
typedef struct {
    Truth *ring;
    size_t count;
    Mean change; /* the size of that over a season, which is the scale of MASE */
} Truths;

/* Keeps `value`, which may be NaN. Without a season, give 0. */
bool truths_add(Truths *truths, const Place *place, uint32_t season, double value, bool is_angle,
                Error *error);
/* The value at the same phase in the last season up to the origin, or NaN if it was not seen. */
double truths_naive(const Truths *truths, const Place *place, uint32_t season);
void truths_free(Truths *truths);

#endif
