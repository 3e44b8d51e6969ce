/* What is wrong, and what a column has to say of one row. */
#ifndef ESN_WATCH_CAUSE_H
#define ESN_WATCH_CAUSE_H

#include <stdbool.h>

/* Checkpoints store these numbers. */
typedef enum {
    CAUSE_SPIKE,
    CAUSE_SHIFT,
    CAUSE_NOISE,
    CAUSE_HOUR,
    CAUSE_DRIFT,
    CAUSE_STUCK,
    CAUSE_MISSING,
    CAUSE_SILENT,
} Cause;

enum {
    WARM_UP_ROWS = 100,
    LONGEST_FAULT_ROWS = 1000,
};

typedef struct {
    double score;    /* 1 and above is worth an alarm; NaN if the row was not judged */
    double novelty;  /* how far beyond all that was seen before */
    double expected; /* or NaN */
    Cause cause;
    bool fault;
    bool accepted; /* the fault has lasted so long that it is the new normal */
} Judgement;

#endif
