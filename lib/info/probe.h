/*
 * Made-up inputs with the mean, spread and range of the real ones, to drive a model with. They are
 * smooth: weights on a smooth input's taps can be huge and cancel, and noise would show those as
 * an effect that no real row ever has.
 */
#ifndef ESN_INFO_PROBE_H
#define ESN_INFO_PROBE_H

#include "fit/readout.h"
#include "num/random.h"

enum { PROBE_WAVES = 8 };

typedef struct {
    double size, degrees_per_row, phase;
} Wave;

/* One input's values. */
typedef struct {
    const SpecInput *input;
    double mean, deviation;
    size_t wave_count;
    Wave waves[PROBE_WAVES + MAX_SEASONS];
} Probe;

/* A target's probe also repeats with each of the spec's seasons, with so many times its drift's
 * variance. */
Probe probe_draw(const Spec *spec, const Readout *readout, size_t input, const double *strengths,
                 Random *random);
/* Gives it a like course that is uncorrelated with the one it had. */
void probe_divert(Probe *probe);
/* As input_read gives it. */
double probe_value(const Probe *probe, uint64_t row);

#endif
