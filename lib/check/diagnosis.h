/* What one reservoir does on one sequence of inputs, measured a row at a time. */
#ifndef ESN_CHECK_DIAGNOSIS_H
#define ESN_CHECK_DIAGNOSIS_H

#include "check/echo_state.h"

typedef struct {
    double rms, largest;
} Deviation;

/* What could not be measured is NaN. Units and windows are watched only after the washout. */
typedef struct {
    EchoVerdict verdict;
    uint64_t rows;
    uint64_t values_out_of_range; /* scaled inputs outside [-1, 1] */

    uint64_t trials; /* that forgot; echo_state.h defines these */
    double mean_rows_to_forget, most_rows_to_forget;
    double distance_at_washout, distance_left;

    double saturated_units, dead_units;

    Deviation window;      /* of the true window from zero */
    Deviation one_step;    /* of a true window from itself, encoded and decoded */
    Deviation closed_loop; /* of the running reservoir's window from the true one */
} Findings;

typedef struct Diagnosis Diagnosis;

/* Beyond spec_memory_bytes. */
double diagnosis_bytes(const Spec *spec);
Diagnosis *diagnosis_open(const Spec *spec, uint64_t seed, Error *error);
void diagnosis_close(Diagnosis *diagnosis);

/* `inputs` are scaled and finite. False once the reservoir has diverged: add no more. */
bool diagnosis_add(Diagnosis *diagnosis, const double *inputs);
/* Adds uniform noise on [-1, 1]. With 0 rows, as many as its size allows and a verdict needs. */
void diagnosis_add_noise(Diagnosis *diagnosis, uint64_t rows, const Reporter *reporter);

Findings diagnosis_finish(Diagnosis *diagnosis);

#endif
