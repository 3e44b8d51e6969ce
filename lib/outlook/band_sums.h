/*
 * The sums of every band, gathered in one pass. Each band keeps a provisional fit, renewed as its
 * rows grow by half. Its misses on new rows are an honest record, and weighting each row by the
 * inverse of its miss leads from the mean toward the median.
 */
#ifndef ESN_OUTLOOK_BAND_SUMS_H
#define ESN_OUTLOOK_BAND_SUMS_H

#include "outlook/outlook.h"

typedef struct {
    size_t band; /* among those of all targets */
    const void *features;
    double actual;              /* in the target's own units */
    double wanted, naive, last; /* in the origin's unit, from its anchor */
    const Origin *origin;
} BandExample;

/* What a band learns from: no one row counts for more than so many units. */
double band_wanted(const BandExample *example);

typedef struct {
    Goal goal; /* of one output */
    Sums *sums;
    Readout provisional;
    uint64_t renew_at;              /* rows */
    double usual_miss, anchor_miss; /* the fit's running median, and the anchor's mean */
    BandRecord record;
    Moments actual;
} BandSum;

/* Start from {0}. */
typedef struct {
    const Spec *spec;
    const Goal *goal;
    Blocks blocks;
    Pool *pool;
    size_t count;
    BandSum *bands;
    void *weighted;
} BandSums;

/* For all targets. */
size_t band_sum_count(const Goal *goal);
double band_sums_bytes(const Spec *spec, const Goal *goal, Folding folding, unsigned threads);
/* `spec` and `goal`, whose targets are bound, must outlive them. Close them even if this fails. */
bool band_sums_open(BandSums *sums, const Spec *spec, const Goal *goal, Folding folding,
                    unsigned threads, Error *error);
void band_sums_close(BandSums *sums);

/* Of the band that has most. */
uint64_t band_sums_rows(const BandSums *sums);

/* A BandExampleSink. */
bool band_sums_add(void *sums, const BandExample *example, Error *error);
void band_record_add(BandRecord *sum, const BandRecord *more, double share);

/* The goal of one band's own Readout. Free it even if this fails. */
bool band_goal(Goal *own, const Goal *goal, size_t band, Error *error);
/* Makes the arrays of a banded readout whose goal is set, and room for its bands. */
bool banded_readout_allocate(Readout *readout, const Spec *spec, Error *error);
/* `readout` starts from {0}. */
bool band_sums_solve(BandSums *sums, const BandPenalties *penalties, Readout *readout,
                     const Reporter *reporter, Error *error);

#endif
