/*
 * Weighs one row's clues. An alarm takes two things: surprise, which Gaussian noise would not
 * give, and novelty, which the column's own bursts and jumps would not.
 */
#ifndef ESN_WATCH_EVIDENCE_H
#define ESN_WATCH_EVIDENCE_H

#include <stdbool.h>

#include "watch/book.h"
#include "watch/tail.h"

typedef enum {
    CLUE_VALUE,
    CLUE_ERROR, /* of the forecast */
    CLUE_BIAS,  /* the mean of the last errors */
    CLUE_SIZE,  /* the logarithm of theirs */
    CLUE_SHAPE, /* see rhythm_mismatch; NaN without a rhythm */
    CLUE_COUNT,
} Clue;

enum { BIAS_ROWS = 16 };

#define FINEST 1e-3 /* errors below this share of the values' spread mean nothing */

/* Start from {0}. */
typedef struct {
    Book books[CLUE_COUNT]; /* of all rows */
    Norm usual[CLUE_COUNT]; /* of healthy ones */
    double grain;           /* the smallest step that the values have made */
    double unit;            /* the spread of the values, of which the errors are shares */
    Tail tail;
} Evidence;

/* Every few rows, so that errors do not seem to change when it is the values' spread that does. */
void evidence_follow_spread(Evidence *evidence, double spread);
/* Before it is learned otherwise. */
void evidence_add_to_tail(Evidence *evidence, double error, bool healthy);

/* How much it takes. */
typedef struct {
    double surprise, novelty;
} Bar;

/* The more columns are watched together, the higher. */
Bar bar_for(double columns, double sensitivity);

typedef struct {
    double surprise, novelty; /* the greatest of each, as shares of the bar */
    Clue most_surprising;
    bool sudden; /* the error alone is surprising */
    double deviations[CLUE_COUNT];
} Weight;

/*
 * `doubt` is the leverage of the last rows' mean, and `age` counts the rows so far. Of a `stepped`
 * column only the values and the schedule can be new, since any step is a surprise.
 */
Weight evidence_weigh(const Evidence *evidence, const double *clues, double doubt, double age,
                      bool stepped, Bar bar);
/* The bias against all that healthy rows have had. Less touchy than its surprise. */
double evidence_lean(const Evidence *evidence, double bias, double doubt);

#endif
