/* Whether a key's rows keep coming. Times are in seconds. */
#ifndef ESN_WATCH_PULSE_H
#define ESN_WATCH_PULSE_H

#include <stdint.h>

#include "watch/streak.h"

/* Start from {0}. */
typedef struct {
    double latest;       /* of its times */
    double heard;        /* its last row, by the feed's clock */
    double steps, usual; /* between times: how many, and their mean */
    double waited;       /* by the wall clock, if that is how it was found to be silent */
    Streak gaps;
    uint32_t behind; /* rows in a row that were before `latest` */
    uint16_t started, silent;
} Pulse;

/* The longest that is no silence; infinite until its pace is known. */
double pulse_limit(const Pulse *pulse);

typedef struct {
    bool overdue; /* it comes after more than the limit */
    bool gap;     /* or at least after many steps */
} Beat;

/*
 * Takes a row's time, and moves `clock` on. That counts how far the keys have advanced, so it does
 * not care whether their clocks agree.
 */
Beat pulse_beat(Pulse *pulse, double time, double *clock);

#endif
