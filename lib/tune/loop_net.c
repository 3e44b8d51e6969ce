#include "tune/loop_net.h"

#include <math.h>

#include "base/memory.h"
#include "kernel/step.h"

/* A term that varies less is constant, but for this. */
#define ROUNDING 1e-12

static size_t count_terms(LoopShape shape, size_t channels, size_t targets)
{
    return (channels - targets) * shape.memory + targets * (shape.order - shape.integrates) + 1;
}

size_t loop_weight_count(LoopShape shape, size_t channels, size_t targets)
{
    size_t terms = count_terms(shape, channels, targets);
    return shape.units * terms + targets * (terms + shape.units);
}

bool loop_can_start(const LoopRows *rows, LoopShape shape, size_t row)
{
    return !isnan(rows->wanted[row * rows->goal->target_count]) &&
           rows->pasts[row].unbroken >= shape.memory && rows->pasts[row].measured >= shape.order;
}

/* The weight of the row `back` before this one in a difference, from that of the one after it. */
static double next_binomial(double weight, size_t order, size_t back)
{
    return -weight * (double)(order - back) / (double)(back + 1);
}

/* `latest` is a row of channels, with the earlier ones before it. */
static double difference(const LoopTerm *term, const double *latest, size_t channels)
{
    const double *at = latest + term->channel - term->lag * channels;
    double sum = *at, weight = 1;
    for (size_t back = 0; back < term->order; back++) {
        weight = next_binomial(weight, term->order, back);
        sum += weight * *(at -= channels);
    }
    return sum;
}

static void standardise(LoopTerm *term, const LoopRows *rows, double share)
{
    Moments seen = {0};
    for (size_t i = 0; i < rows->count; i++)
        if (rows->pasts[i].unbroken > term->lag &&
            (term->target == SIZE_MAX || rows->pasts[i].measured > term->order))
            moments_add(&seen, difference(term, rows->channels + i * rows->channel_count,
                                          rows->channel_count));
    double deviation = moments_deviation(&seen);
    term->mean = seen.mean;
    term->factor = deviation > ROUNDING ? share / deviation : 0;
}

bool loop_net_open(LoopNet *net, Error *error)
{
    const LoopRows *rows = net->rows;
    LoopShape shape = net->shape;
    size_t channels = rows->channel_count, targets = rows->goal->target_count;
    net->term_count = count_terms(shape, channels, targets);
    net->first_output = shape.units * net->term_count;
    net->weight_count = loop_weight_count(shape, channels, targets);
    size_t scratch = (shape.memory + 1) * channels + 2 * net->term_count + shape.units + targets +
                     ((shape.order + 1) * targets + 1) * net->weight_count;
    if (!(net->drives =
              allocate_vectors(round_up(shape.units, STEP_TILE), sizeof(double), error)) ||
        !(net->terms = allocate(net->term_count, sizeof *net->terms, error)) ||
        !(net->weights = allocate(net->weight_count + targets + scratch, sizeof(double), error)))
        return false;
    net->step = 1;
    net->squares = net->weights + net->weight_count;
    net->scratch = net->squares + targets;
    LoopTerm *term = net->terms;
    for (size_t channel = 0; channel < channels; channel++) {
        size_t target = SIZE_MAX;
        for (size_t i = 0; i < targets; i++)
            target = rows->goal->targets[i].input == channel ? i : target;
        bool fed = target != SIZE_MAX;
        for (size_t i = fed && shape.integrates; i < (fed ? shape.order : shape.memory); i++) {
            *term = (LoopTerm){channel, fed ? 0 : i, fed ? i : 0, .target = target};
            standardise(term++, rows, fed ? 1 : 1 / sqrt(shape.memory));
        }
    }
    return true;
}

void loop_net_close(LoopNet *net)
{
    free(net->drives);
    free(net->terms);
    free(net->weights);
}

/* What a run keeps, in the net's scratch. */
typedef struct {
    const LoopNet *net;
    const DenseKernels *kernels;
    const StepKernel *stepper;
    double *latest; /* the last row of the window, and after it the next */
    double *seen;   /* the terms, and then the units */
    double *gains;  /* of an output, by each term */
    double *last_misses;
    double *zeros;  /* [weight] */
    double *slopes; /* [row of a ring][target][weight] */
    size_t age;     /* rows since it began */
    Gram *gram;
    Triangle *into;
    RunMisses misses;
} Run;

static const double *output_weights(const LoopNet *net, size_t target)
{
    return net->weights + net->first_output + target * (net->term_count + net->shape.units);
}

static double *slopes_of(const Run *run, size_t target, size_t back)
{
    const LoopNet *net = run->net;
    size_t ring = net->shape.order + 1, row = (run->age + ring - back) % ring;
    return run->slopes + (row * net->rows->goal->target_count + target) * net->weight_count;
}

static void see(const Run *run)
{
    const LoopNet *net = run->net;
    size_t terms = net->term_count;
    for (size_t i = 0; i + 1 < terms; i++) {
        const LoopTerm *term = &net->terms[i];
        run->seen[i] =
            (difference(term, run->latest, net->rows->channel_count) - term->mean) * term->factor;
    }
    run->seen[terms - 1] = 1;
    for (size_t unit = 0; unit < net->shape.units; unit++)
        net->drives[unit] =
            run->kernels->dot[PRECISION_F64](net->weights + unit * terms, run->seen, terms);
    Layer layer = {net->shape.units, .activation = ACTIVATION_TANH, .bias = net->drives};
    (void)run->stepper->expand(&layer, run->seen, 1, &(void *){run->seen + terms});
}

/* The chain rule: a weight moves this prediction itself, and through those that were fed back. */
static void differentiate(const Run *run, size_t target, double *slopes)
{
    const LoopNet *net = run->net;
    const double *weights = output_weights(net, target);
    size_t terms = net->term_count, count = net->weight_count;
    double step = net->step;
    void (*add)(double *, double, const double *, size_t) = run->kernels->add_multiple;
    memcpy(slopes, run->age > 0 ? slopes_of(run, target, 1) : run->zeros, count * sizeof *slopes);
    memcpy(run->gains, weights, terms * sizeof *weights);
    add(slopes + (weights - net->weights), step, run->seen, terms + net->shape.units);
    for (size_t unit = 0; unit < net->shape.units; unit++) {
        double value = run->seen[terms + unit], gain = weights[terms + unit] * (1 - value * value);
        add(slopes + unit * terms, step * gain, run->seen, terms);
        add(run->gains, gain, net->weights + unit * terms, terms);
    }
    for (size_t i = 0; i + 1 < terms; i++) {
        const LoopTerm *term = &net->terms[i];
        double gain = step * run->gains[i] * term->factor;
        for (size_t back = 0; term->target != SIZE_MAX && back <= term->order && back < run->age;
             back++) {
            add(slopes, gain, slopes_of(run, term->target, back + 1), count);
            gain = next_binomial(gain, term->order, back);
        }
    }
}

/* Into the window's next row. */
static void predict(Run *run, size_t target, double wanted)
{
    const LoopNet *net = run->net;
    const LoopRows *rows = net->rows;
    size_t count = net->weight_count, width = net->term_count + net->shape.units;
    double *last = run->latest + rows->goal->targets[target].input;
    double unlimited = *last + net->step * run->kernels->dot[PRECISION_F64](
                                               output_weights(net, target), run->seen, width);
    double predicted = last[rows->channel_count] =
        fmin(fmax(unlimited, rows->limits[target].low), rows->limits[target].high);
    double miss = wanted - predicted, *slopes = slopes_of(run, target, 0);
    if (run->gram && predicted == unlimited)
        differentiate(run, target, slopes);
    else if (run->gram)
        memset(slopes, 0, count * sizeof *slopes);
    if (isnan(miss))
        return;
    double change = miss - (run->age > 0 ? run->last_misses[target] : 0);
    run->last_misses[target] = miss;
    net->squares[target] += miss * miss;
    run->misses.count++;
    run->misses.changes += change * change;
    if (run->gram) {
        gram_put(run->gram, 0, 0, PRECISION_F64, slopes, run->zeros, count);
        gram_put(run->gram, 0, round_up(count, PANEL), PRECISION_F64, &miss, run->zeros, 1);
        gram_end_row(run->gram, 0, run->into);
    }
}

RunMisses loop_net_run(LoopNet *net, Stretch stretch, size_t length, Gram *gram, Triangle *into)
{
    const LoopRows *rows = net->rows;
    size_t channels = rows->channel_count, targets = rows->goal->target_count;
    size_t window = net->shape.memory * channels;
    Run run = {net,
               dense_kernels(),
               step_kernel(cpu_kernel(), PRECISION_F64),
               net->scratch + window - channels,
               .age = length,
               gram,
               into};
    run.seen = net->scratch + window + channels;
    run.gains = run.seen + net->term_count + net->shape.units;
    run.last_misses = run.gains + net->term_count;
    run.zeros = run.last_misses + targets;
    run.slopes = run.zeros + net->weight_count;
    memset(net->squares, 0, targets * sizeof *net->squares);
    for (size_t done = 0; done < stretch.count; done++) {
        size_t row = (stretch.first + done) % rows->count;
        const double *wanted = rows->wanted + row * targets;
        const double *next = rows->channels + (row + 1) * channels;
        if (run.age == length || rows->pasts[row].unbroken == 1) {
            run.age = length;
            if (!loop_can_start(rows, net->shape, row))
                continue;
            run.age = 0;
            memcpy(net->scratch, next - window, window * sizeof *next);
        }
        memcpy(net->scratch + window, next, channels * sizeof *next);
        see(&run);
        for (size_t target = 0; target < targets; target++)
            predict(&run, target, wanted[target]);
        memmove(net->scratch, net->scratch + channels, window * sizeof *next);
        run.age++;
    }
    if (gram)
        gram_flush(gram, 0, into);
    for (size_t target = 0; target < targets; target++) {
        run.misses.squares += net->squares[target];
        net->squares[target] *= (double)targets / run.misses.count;
    }
    return run.misses;
}

/*
 * Adds a weighted sum of the terms to `row`, the weights of the latest row's channels, and to those
 * of each earlier row, `apart` cells on. Gives the constant that is left over.
 */
static double spread(const LoopNet *net, const double *weights, double factor, double *row,
                     ptrdiff_t apart, size_t channels_apart)
{
    double constant = factor * weights[net->term_count - 1];
    for (size_t i = 0; i + 1 < net->term_count; i++) {
        const LoopTerm *term = &net->terms[i];
        double weight = factor * weights[i] * term->factor;
        constant -= weight * term->mean;
        for (size_t back = 0; back <= term->order; back++) {
            (row + term->channel * channels_apart)[(ptrdiff_t)(term->lag + back) * apart] += weight;
            weight = next_binomial(weight, term->order, back);
        }
    }
    return constant;
}

void loop_net_set_units(const LoopNet *net, Spec *spec)
{
    const Array *inputs = &spec->arrays[ARRAY_INPUT];
    size_t channels = net->rows->channel_count;
    double *latest = array_row(inputs, inputs->rows - channels),
           *biases = spec->arrays[ARRAY_BIAS].data;
    memset(inputs->data, 0, inputs->rows * inputs->stride * sizeof(double));
    for (size_t unit = 0; unit < net->shape.units; unit++)
        biases[unit] = spread(net, net->weights + unit * net->term_count, 1, latest + unit,
                              -(ptrdiff_t)(channels * inputs->stride), inputs->stride);
}

void loop_net_set_readout(const LoopNet *net, const Spec *spec, Readout *readout)
{
    for (size_t target = 0; target < readout->output_count; target++) {
        size_t channel = readout->goal.targets[target].input;
        const SpecInput *input = &spec->inputs[channel];
        const double *own = output_weights(net, target);
        double *weights = readout->weights + target * readout->feature_count;
        double *taps = weights + readout->blocks.at[BLOCK_TAPS].first;
        double step = net->step * input->scale;
        memset(weights, 0, readout->feature_count * sizeof *weights);
        for (size_t unit = 0; unit < net->shape.units; unit++)
            weights[unit] = step * own[net->term_count + unit];
        taps[channel] = input->scale;
        readout->intercepts[target] =
            input->offset + spread(net, own, step, taps, (ptrdiff_t)net->rows->channel_count, 1);
    }
}
