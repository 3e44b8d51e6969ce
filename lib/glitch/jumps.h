/*
 * Follows a column's steps from row to row, in one pass. A step is wild if it is five times as
 * large as all but a few, so a flood, or a kind of spike that recurs, sets its own standard. The
 * value after a wild step is in doubt. If the column comes back, it was a glitch; if not, a real
 * jump.
 */
#ifndef ESN_GLITCH_JUMPS_H
#define ESN_GLITCH_JUMPS_H

#include "glitch/extremes.h"

enum { FEW_JUMPS = 8 };

typedef struct {
    double from, to;
    TextPlace place; /* without a name, it is not to be reported */
    bool unsure;     /* as in a Trail */
} Jump;

/* One column, over all keys. Start from {0}. */
typedef struct {
    uint64_t steps;          /* that were not 0 */
    Jump largest[FEW_JUMPS]; /* descending */
    uint64_t glitch_count;
    Jump glitches[FEW_JUMPS]; /* the first, among them those still in doubt */
    size_t listed;
    double last_glitch;
    uint64_t falls, resets; /* a reset loses more than half */
    Jump first_reset;
    bool splits_keys; /* the caller leaves out what follows a wild jump */
} Jumps;

/* One column of one sequence. Start from {0}. */
typedef struct {
    double believed; /* the last value that was, if `started` */
    double doubted;
    uint64_t doubted_line;
    double shift; /* the sum of the wild jumps that lasted */
    uint32_t doubted_rows;
    bool started;
    bool unsure;      /* `believed` came first or before a gap, so a step from it is no shift */
    double last_step; /* that led to `believed` */
} Trail;

typedef enum {
    VALUE_BELIEVED,
    VALUE_DOUBTED,
    VALUE_ENDS_GLITCH,
    VALUE_ENDS_JUMP,
} Belief;

/*
 * NaN is missing. The step to a value must be wild by so many times `more` for it to be doubted. An
 * error code needs no more.
 */
Belief jumps_add(Jumps *jumps, Trail *trail, double value, double more, TextPlace place);

/* By what is known so far. The usual step is the largest but for a few. */
double jumps_usual(const Jumps *jumps);
bool jumps_is_wild(const Jumps *jumps, Jump jump);
/* Wild, or one of a column's first few steps, as those of a switch are. */
bool jumps_is_rare(const Jumps *jumps, Jump jump);

/* Names the glitches, the lone jumps that were kept, and a counter's resets. */
void jumps_report(const Jumps *jumps, const char *column, bool is_target, const Reporter *reporter);

#endif
