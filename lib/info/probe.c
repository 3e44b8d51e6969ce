#include "info/probe.h"

#include <math.h>

/* The waves' periods rise from this many rows, each half again as long as the last. */
#define SHORTEST_PERIOD 24.0
#define DEVIATION_IF_UNKNOWN 0.5

/* Without calibration an input is unscaled, so its newest tap shows what training met. */
static void find_moments(Probe *probe, const Readout *part, size_t input)
{
    const Moments *seen = &probe->input->seen;
    const Block *taps = &part->blocks.at[BLOCK_TAPS];
    probe->deviation = DEVIATION_IF_UNKNOWN;
    if (seen->count > 0) {
        probe->mean = seen->mean;
        probe->deviation = moments_deviation(seen);
    } else if (taps->size.width > 0) {
        probe->mean = part->feature_means[taps->first + input];
        probe->deviation = sqrt(part->feature_variances[taps->first + input]);
    }
}

static void add_wave(Probe *probe, double variance, double period, Random *random)
{
    probe->waves[probe->wave_count++] =
        (Wave){sqrt(2 * variance), 360 / period, random_uniform(random, 0, 360)};
}

Probe probe_draw(const Spec *spec, const Readout *readout, size_t input, const double *strengths,
                 Random *random)
{
    Probe probe = {.input = &spec->inputs[input]};
    find_moments(&probe, readout_parts(readout), input);
    size_t seasons = 0;
    for (size_t i = 0; i < readout->goal.target_count; i++)
        if (readout->goal.targets[i].input == input)
            seasons = spec->outlook.season_count;
    double total = 1;
    for (size_t i = 0; i < seasons; i++)
        total += strengths[i];
    double share = 1 / total, period = SHORTEST_PERIOD;
    for (size_t i = 0; i < PROBE_WAVES; i++) {
        add_wave(&probe, share / PROBE_WAVES, period * random_uniform(random, 1, 1.5), random);
        period *= 1.5;
    }
    for (size_t i = 0; i < seasons; i++)
        add_wave(&probe, share * strengths[i], spec->outlook.periods[i], random);
    return probe;
}

void probe_divert(Probe *probe)
{
    for (size_t i = 0; i < probe->wave_count; i++)
        probe->waves[i].phase += 90;
}

double probe_value(const Probe *probe, uint64_t row)
{
    const SpecInput *input = probe->input;
    double sum = 0;
    for (const Wave *wave = probe->waves; wave < probe->waves + probe->wave_count; wave++)
        sum += wave->size * angle_sine(wave->phase + wave->degrees_per_row * (double)row);
    if (input->form != INPUT_NUMBER) {
        double degrees = angle_from(0, 120 * sum); /* about evenly round the circle */
        return input->form == INPUT_ANGLE ? degrees
                                          : floor(degrees / 360 * (double)input->modes.count);
    }
    double value = probe->mean + probe->deviation * sum;
    return input->seen.count > 0 ? fmin(fmax(value, input->seen.low), input->seen.high) : value;
}
