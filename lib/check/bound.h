/* Li and Yang's Theorem IV.4. Counts of units are doubles, because they soon pass 2^64. */
#ifndef ESN_CHECK_BOUND_H
#define ESN_CHECK_BOUND_H

#include "reservoir/recipe.h"

typedef struct {
    double memory, inputs; /* m and d */
    double delta;          /* the chance that the drawn weights break the bound */
    double density;        /* B, which bounds |g| in the target's integral form */
    double tail, decay;    /* rows past the window matter by at most tail * exp(-decay * m) */
} Theorem;

double bound_error_constant(const Theorem *theorem); /* C */
double bound_size_constant(const Theorem *theorem);  /* c */
double bound_tail(const Theorem *theorem);

/* The smallest n with n / log(n + 1) >= c. */
double bound_fewest_units(const Theorem *theorem);

double bound_readout_error(const Theorem *theorem, double units); /* E1, eq. 16 */
double bound_decoder_error(const Theorem *theorem, double units); /* E2, eq. 17 */
/* The proof's sum of E1, E2 and the tail, and the simpler, larger total that the theorem states. */
double bound_proof_total(const Theorem *theorem, double units);
double bound_total(const Theorem *theorem, double units);

/* The fewest units that meet the condition with a total of at most `epsilon`; may be infinite. */
double bound_units_for(const Theorem *theorem, double epsilon);

/* Remark IV.5's memory for a size. It needs a decay. */
double bound_memory_for_units(const Theorem *theorem, double units);
/* The memory, up to `most`, that reaches `epsilon` with the fewest units. */
double bound_memory_for_error(const Theorem *theorem, double epsilon, unsigned most);

/* Why the theorem does not speak of this reservoir, whatever its size; NULL when it does. */
const char *bound_exclusion(const Recipe *recipe);

#endif
