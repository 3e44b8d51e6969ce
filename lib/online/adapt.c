#include "online/adapt.h"

#include <math.h>

#include "base/memory.h"
#include "num/error_code.h"

/* Before any new row, the drift is expected to be this share of the target's variance. */
#define EXPECTED_DRIFT 0.1
/* Keeps the covariance well enough conditioned for float64, however exact the fit was. */
#define LEAST_NOISE 1e-6
/* A nearly constant feature is not blown up past this share of the mean variance. */
#define VARIANCE_FLOOR 1e-3
/* The rest are about squared misses, in expected errors. A key's are a mean over so many rows. */
#define RECENT_ROWS 32
/* One row's miss, and a key's mean, count in full up to so many times the standard. */
#define USUAL_MISS 16
#define USUAL_MEAN 1.5
#define LEAST_WEIGHT 1e-3
/* The standard's steps. The slow rise and the fall balance at the lower quartile of the keys. */
#define QUICK_RISE 1.5
#define SLOW_RISE 1.025
#define FALL 0.928
/* A lone sequence whose features stay far out has no other keys to spare, and much to learn. */
#define SLOW_FALL 0.997
/* A standard so high means a lasting change, which the intercept is freed to take up first. */
#define SHIFTED_STANDARD 100
/* Features so many deviations out, as a square, may hold a glitch for as long as a washout. */
#define FAR_FEATURE 64

typedef struct {
    double scale, credit, turn;
    double values[]; /* the triangle, the intercepts, the weights */
} Learned;

/* For a plain readout, or for one band. */
typedef struct {
    Readout *readout;
    const DenseKernels *kernels;
    double forget;
    double prior, head_start; /* information on each weight: at the least, and more at first */
    size_t size;              /* the features and the intercept */
    Learned *learned;
    double *standard_miss;
    double *inverse_deviations, *standard, *gain, *predictions;
} Learner;

struct Adapter {
    Readout readout; /* the trained one, but for its bands, intercepts and weights */
    size_t count, part_bytes;
    Learner *learners;
    char *learned; /* each learner's in turn, and then each one's standard miss */
};

static size_t triangle_cells(size_t size)
{
    return size * (size + 1) / 2;
}

static size_t learned_bytes(const Readout *readout)
{
    size_t size = readout->feature_count + 1;
    return sizeof(Learned) + (triangle_cells(size) + readout->output_count * size) * sizeof(double);
}

double adapter_memory_bytes(const Readout *readout)
{
    /* The second is held while a checkpoint is read. */
    return 2 * (double)(readout_part_count(readout) * learned_bytes(readout_parts(readout)));
}

static double *row_of(const Learner *learner, size_t row)
{
    return learner->learned->values + triangle_cells(row);
}

static void reset_covariance(Learner *learner)
{
    memset(row_of(learner, 0), 0, triangle_cells(learner->size) * sizeof(double));
    for (size_t i = 0; i < learner->size; i++)
        row_of(learner, i)[i] = 1;
    learner->learned->scale = 1 / (learner->prior + learner->head_start);
}

/* The error's share of the target's variance, over the outputs. */
static double noise_of(const Readout *readout)
{
    double sum = 0;
    for (size_t i = 0; i < readout->output_count; i++) {
        double ratio = readout_expected_error(readout, i) / readout->errors[i].deviation;
        sum += ratio < 1 ? ratio * ratio : 1;
    }
    return fmax(sum / (double)readout->output_count, LEAST_NOISE);
}

static void standardise_by(const Readout *readout, double *inverse_deviations)
{
    double mean = 0;
    for (size_t i = 0; i < readout->feature_count; i++)
        mean += readout->feature_variances[i] / (double)readout->feature_count;
    for (size_t i = 0; i < readout->feature_count; i++) {
        double variance = readout->feature_variances[i] + VARIANCE_FLOOR * mean;
        inverse_deviations[i] = variance > 0 ? 1 / sqrt(variance) : 0;
    }
}

static bool learner_open(Learner *learner, Readout *readout, double forget, void *learned,
                         Error *error)
{
    size_t size = readout->feature_count + 1, outputs = readout->output_count;
    *learner = (Learner){
        readout,
        dense_kernels(),
        forget,
        .prior = (double)size * noise_of(readout) / EXPECTED_DRIFT,
        .head_start = fmin((double)readout->rows, 1 / (1 - forget)),
        .size = size,
        .learned = learned,
        .inverse_deviations = allocate(3 * size + outputs, sizeof(double), error),
    };
    if (!learner->inverse_deviations)
        return false;
    learner->standard = learner->inverse_deviations + size;
    learner->gain = learner->standard + size;
    learner->predictions = learner->gain + size;
    standardise_by(readout, learner->inverse_deviations);
    reset_covariance(learner);
    readout->intercepts =
        memcpy(row_of(learner, size), readout->intercepts, outputs * sizeof(double));
    readout->weights = memcpy(row_of(learner, size) + outputs, readout->weights,
                              outputs * readout->feature_count * sizeof(double));
    return true;
}

Adapter *adapter_open(const Readout *trained, double forget, Error *error)
{
    Adapter *adapter = allocate(1, sizeof *adapter, error);
    if (!adapter)
        return NULL;
    size_t count = readout_part_count(trained), bytes = learned_bytes(readout_parts(trained));
    *adapter = (Adapter){*trained, count, bytes, allocate(count, sizeof(Learner), error),
                         allocate(count, bytes + sizeof(double), error)};
    Readout *parts = &adapter->readout;
    if (trained->bands)
        parts = adapter->readout.bands = allocate(count, sizeof *parts, error);
    bool ok = parts && adapter->learners && adapter->learned;
    for (size_t i = 0; ok && i < count; i++) {
        parts[i] = readout_parts(trained)[i];
        ok = learner_open(&adapter->learners[i], &parts[i], forget, adapter->learned + i * bytes,
                          error);
        adapter->learners[i].standard_miss = (double *)(adapter->learned + count * bytes) + i;
        *adapter->learners[i].standard_miss = 1;
    }
    if (ok)
        return adapter;
    adapter_close(adapter);
    return NULL;
}

void adapter_close(Adapter *adapter)
{
    if (!adapter)
        return;
    for (size_t i = 0; adapter->learners && i < adapter->count; i++)
        free(adapter->learners[i].inverse_deviations);
    free(adapter->learners);
    free(adapter->learned);
    free(adapter->readout.bands);
    free(adapter);
}

const Readout *adapter_readout(const Adapter *adapter)
{
    return &adapter->readout;
}

/* triangle -= factor * gain * gain' */
static void shrink(Learner *learner, double factor)
{
    for (size_t i = 0; i < learner->size; i++)
        learner->kernels->add_multiple(row_of(learner, i), -factor * learner->gain[i],
                                       learner->gain, i + 1);
}

/* gain = triangle * standard; gives standard' * gain. */
static double multiply(Learner *learner)
{
    Dot *dot = learner->kernels->dot[PRECISION_F64];
    for (size_t i = 0; i < learner->size; i++) {
        learner->gain[i] = dot(row_of(learner, i), learner->standard, i + 1);
        learner->kernels->add_multiple(learner->gain, learner->standard[i], row_of(learner, i), i);
    }
    return dot(learner->gain, learner->standard, learner->size);
}

static void observe_next_weight(Learner *learner)
{
    Learned *learned = learner->learned;
    size_t turn = (size_t)learned->turn;
    learned->turn = (double)((turn + 1) % learner->size);
    for (size_t i = 0; i < learner->size; i++)
        learner->gain[i] = i < turn ? row_of(learner, turn)[i] : row_of(learner, i)[turn];
    if (learner->gain[turn] > 0)
        shrink(learner, 1 / (learner->gain[turn] + 1 / (learner->prior * learned->scale)));
    else
        reset_covariance(learner);
}

static void forget_a_little(Learner *learner)
{
    Learned *learned = learner->learned;
    learned->scale /= learner->forget;
    learned->credit += (double)learner->size * (1 - learner->forget);
    while (learned->credit >= 1) {
        learned->credit -= 1;
        observe_next_weight(learner);
    }
    if (learned->scale < 0x1p32)
        return;
    /* Cells between weights that no longer meet fade, and would become slow subnormals. */
    double *cells = row_of(learner, 0);
    for (size_t i = 0; i < triangle_cells(learner->size); i++)
        cells[i] = fabs(cells[i]) < 0x1p-200 ? 0 : cells[i] * learned->scale;
    learned->scale = 1;
}

/* False if any is far out. */
static bool standardise(Learner *learner, const void *features)
{
    const Readout *readout = learner->readout;
    bool near = true;
    for (size_t i = 0; i < readout->feature_count; i++) {
        double value = element_get(readout->precision, features, i) - readout->feature_means[i];
        learner->standard[i] = value * learner->inverse_deviations[i];
        near &= learner->standard[i] * learner->standard[i] < FAR_FEATURE;
    }
    learner->standard[readout->feature_count] = 1;
    return near;
}

/* Turns the gain from standardised features to raw ones, and moves each output by its error. */
static void correct(Learner *learner, double factor, const double *wanted)
{
    Readout *readout = learner->readout;
    size_t count = readout->feature_count;
    double *gain = learner->gain;
    for (size_t i = 0; i < count; i++)
        gain[i] *= learner->inverse_deviations[i];
    gain[count] -= learner->kernels->dot[PRECISION_F64](gain, readout->feature_means, count);
    for (size_t i = 0; i < readout->output_count; i++) {
        double step = factor * (wanted[i] - learner->predictions[i]);
        learner->kernels->add_multiple(readout->weights + i * count, step, gain, count);
        readout->intercepts[i] += step * gain[count];
    }
}

static double weight_of_row(Learner *learner, const double *wanted, bool near, double *misses)
{
    const Readout *readout = learner->readout;
    double miss = 0, *standard = learner->standard_miss;
    for (size_t i = 0; i < readout->output_count; i++) {
        double errors = (wanted[i] - learner->predictions[i]) / readout_expected_error(readout, i);
        if (!(fabs(errors) < 1e50) ||
            (errors * errors > USUAL_MISS * *standard && looks_like_error_code(wanted[i])))
            return 0;
        miss += errors * errors / (double)readout->output_count;
    }
    double excess = miss / USUAL_MISS / *standard;
    bool above = excess > 1;
    if (misses) {
        /* One wild row must not silence its key for long. */
        double mean = *misses >= 0 ? fmin(*misses, 1e100) : 0;
        *misses = mean + (fmin(miss, 4 * USUAL_MISS * fmax(mean, *standard)) - mean) / RECENT_ROWS;
        excess = fmax(excess, *misses / USUAL_MEAN / *standard);
        above = *misses > *standard;
    }
    double rise = near && !misses ? QUICK_RISE : SLOW_RISE,
           fall = near || misses ? FALL : SLOW_FALL;
    *standard = fmax(*standard * (above ? rise : fall), 1);
    return excess > 1 ? 1 / (excess * excess) : 1;
}

Uptake adapter_learn(Adapter *adapter, size_t part, const void *features, const double *wanted,
                     double *misses)
{
    Learner *learner = &adapter->learners[part];
    readout_weigh(learner->readout, features, learner->predictions);
    double weight = weight_of_row(learner, wanted, standardise(learner, features), misses);
    if (weight < LEAST_WEIGHT)
        return UPTAKE_REJECTED;
    forget_a_little(learner);
    if (*learner->standard_miss > SHIFTED_STANDARD && weight < 1)
        row_of(learner, learner->size - 1)[learner->size - 1] +=
            *learner->standard_miss / weight / learner->learned->scale;
    double spread = multiply(learner);
    if (!(spread > 0 && isfinite(spread))) {
        reset_covariance(learner); /* rounding has cost it its positiveness */
        spread = multiply(learner);
    }
    double factor = 1 / (spread + 1 / (learner->learned->scale * weight));
    shrink(learner, factor);
    correct(learner, factor, wanted);
    return UPTAKE_TAKEN;
}

Span adapter_learned(const Adapter *adapter)
{
    return adapter
               ? (Span){adapter->learned, adapter->count * (adapter->part_bytes + sizeof(double))}
               : (Span){0};
}

/* Checkpoints of version 1 end before the standard misses. */
static bool fits(const Adapter *adapter, Span learned)
{
    return learned.length == adapter_learned(adapter).length ||
           learned.length == adapter->count * adapter->part_bytes;
}

bool adapter_has_weights_of(const Adapter *adapter, Span learned)
{
    size_t bytes = adapter->part_bytes;
    size_t weights_at =
        (size_t)((const char *)adapter->learners->readout->intercepts - adapter->learned);
    bool same = fits(adapter, learned);
    for (size_t at = weights_at; same && at < adapter->count * bytes; at += bytes)
        same = memcmp(learned.text + at, adapter->learned + at, bytes - weights_at) == 0;
    return same;
}

bool adapter_restore(Adapter *adapter, Span learned, Error *error)
{
    size_t parts_end = adapter->count * adapter->part_bytes;
    bool sound = fits(adapter, learned);
    for (size_t at = 0; sound && at < learned.length; at += sizeof(double)) {
        double value;
        memcpy(&value, learned.text + at, sizeof value);
        sound = isfinite(value) && (at < parts_end || value >= 1);
    }
    for (size_t at = 0; sound && at < parts_end; at += adapter->part_bytes) {
        Learned head;
        memcpy(&head, learned.text + at, sizeof head);
        sound = head.scale > 0 && head.credit >= 0 && head.credit < 1 && head.turn >= 0 &&
                head.turn < (double)adapter->learners->size;
    }
    if (!sound)
        return FAIL(error, "what --adapt learned is damaged; remove the checkpoint to start cold");
    memcpy(adapter->learned, learned.text, learned.length);
    return true;
}
