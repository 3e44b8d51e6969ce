#include "online/adapt.h"

#include <math.h>

#include "base/arena.h"
#include "base/memory.h"
#include "num/error_code.h"
#include "online/covariance.h"
#include "online/window.h"

/* Before any new row, the drift is expected to be this share of the target's variance. */
#define EXPECTED_DRIFT 0.1
/* Keeps the covariance well enough conditioned for float64, however exact the fit was. */
#define LEAST_NOISE 1e-6
/* A nearly constant feature is not blown up past this share of the mean variance. */
#define VARIANCE_FLOOR 1e-3
/* The rows that have left a window would add at most this share to the prior, in any direction. */
#define DROPPED_SHARE 0.5
/* A prior that fades between observations leaves the variance that this share would if steady. */
#define STEADY_SHARE 0.9
/* A multiplication in a window's small system takes as long as so many in the covariance. */
#define WINDOW_SLOWNESS 2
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
    double values[]; /* the triangle, filled only to be saved; the intercepts; the weights */
} Learned;

/* For a plain readout, or for one band. */
typedef struct {
    Readout *readout;
    const DenseKernels *kernels;
    double forget;
    double prior, head_start; /* information on each weight: at the least, and more at first */
    size_t size;              /* the features and the intercept */
    Learned *learned;
    Covariance covariance; /* over the scale; unused if the window has rows */
    Window window;
    double *standard_miss;
    double *inverse_deviations, *standard, *gain; /* padded with zeros to whole panels */
    double *predictions;
} Learner;

struct Adapter {
    Readout readout; /* the trained one, but for its bands, intercepts and weights */
    size_t count, part_bytes, lately_bytes;
    Learner *learners;
    char *learned; /* each learner's in turn, and then each one's standard miss */
    char *lately;  /* each learner's window, or else the losses of its covariance */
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

/*
 * The window that serves every part. It has no rows if a covariance would be quicker, which takes 3
 * passes over its triangle for each row, and 1 for each observation of a weight.
 */
static WindowShape window_for(const Readout *readout, double forget)
{
    const Readout *parts = readout_parts(readout);
    size_t size = parts->feature_count + 1, rows = 1;
    double noise = 1;
    for (size_t i = 0; i < readout_part_count(readout); i++)
        noise = fmin(noise, noise_of(&parts[i]));
    double negligible = DROPPED_SHARE * noise / EXPECTED_DRIFT * (1 - forget);
    double weight = forget;
    for (; weight > negligible && rows < size; rows++)
        weight *= forget;
    double passes = 3 + (double)size * (1 - forget);
    WindowShape shape = {round_up(rows, PANEL), round_up(size, PANEL)};
    if (shape.rows >= size ||
        WINDOW_SLOWNESS * window_multiplications(shape) > passes * (double)triangle_cells(size))
        shape.rows = 0;
    return shape;
}

/* No two shapes of one length give the same. */
static size_t lately_bytes(WindowShape shape)
{
    return shape.rows ? window_state_bytes(shape) : covariance_losses_bytes(shape.length);
}

double adapter_memory_bytes(const Readout *readout, double forget)
{
    const Readout *part = readout_parts(readout);
    WindowShape shape = window_for(readout, forget);
    /* A checkpoint is held while it is read, before our own triangle is filled for the next. */
    size_t twice = lately_bytes(shape) + part->output_count * shape.length * sizeof(double);
    return (double)readout_part_count(readout) *
           ((shape.rows ? window_bytes(shape) : covariance_bytes(shape.length)) +
            (double)(triangle_cells(shape.length) * sizeof(double) + 2 * twice));
}

static void reset_covariance(Learner *learner)
{
    covariance_set_identity(&learner->covariance);
    learner->learned->scale = 1 / (learner->prior + learner->head_start);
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
    inverse_deviations[readout->feature_count] = 1;
}

static bool learner_open(Learner *learner, Readout *readout, double forget, WindowShape shape,
                         void *learned, void *lately, Error *error)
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
    };
    double *vectors = cells_allocate(3 * shape.length + outputs, error);
    if (!vectors)
        return false;
    learner->inverse_deviations = vectors;
    learner->standard = vectors + shape.length;
    learner->gain = learner->standard + shape.length;
    learner->predictions = learner->gain + shape.length;
    standardise_by(readout, learner->inverse_deviations);
    double *intercepts = learner->learned->values + triangle_cells(size);
    readout->intercepts = memcpy(intercepts, readout->intercepts, outputs * sizeof(double));
    readout->weights = memcpy(intercepts + outputs, readout->weights,
                              outputs * readout->feature_count * sizeof(double));
    double information = learner->prior + learner->head_start;
    learner->learned->scale = 1 / information;
    return shape.rows ? window_open(&learner->window, shape, lately, information, error)
                      : covariance_open(&learner->covariance, size, lately, error);
}

Adapter *adapter_open(const Readout *trained, double forget, Error *error)
{
    Adapter *adapter = allocate(1, sizeof *adapter, error);
    if (!adapter)
        return NULL;
    size_t count = readout_part_count(trained), bytes = learned_bytes(readout_parts(trained));
    WindowShape shape = window_for(trained, forget);
    size_t lately = lately_bytes(shape);
    *adapter = (Adapter){*trained,
                         count,
                         bytes,
                         lately,
                         allocate(count, sizeof(Learner), error),
                         .learned = allocate(count, bytes + sizeof(double), error)};
    adapter->lately = (char *)cells_allocate(count * lately / sizeof(double), error);
    Readout *parts = &adapter->readout;
    if (trained->bands)
        parts = adapter->readout.bands = allocate(count, sizeof *parts, error);
    bool ok = parts && adapter->learners && adapter->learned && adapter->lately;
    for (size_t i = 0; ok && i < count; i++) {
        parts[i] = readout_parts(trained)[i];
        ok = learner_open(&adapter->learners[i], &parts[i], forget, shape,
                          adapter->learned + i * bytes, adapter->lately + i * lately, error);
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
    for (size_t i = 0; adapter->learners && i < adapter->count; i++) {
        cells_free(adapter->learners[i].inverse_deviations); /* the first of its vectors */
        covariance_close(&adapter->learners[i].covariance);
        window_close(&adapter->learners[i].window);
    }
    cells_free((void *)adapter->lately);
    free(adapter->learners);
    free(adapter->learned);
    free(adapter->readout.bands);
    free(adapter);
}

const Readout *adapter_readout(const Adapter *adapter)
{
    return &adapter->readout;
}

static void observe_next_weight(Learner *learner)
{
    Learned *learned = learner->learned;
    size_t turn = (size_t)learned->turn;
    learned->turn = (double)((turn + 1) % learner->size);
    covariance_column(&learner->covariance, turn, learner->gain);
    double variance = learner->gain[turn];
    if (variance > 0)
        covariance_shrink(&learner->covariance,
                          1 / (variance + 1 / (learner->prior * learned->scale)), learner->gain);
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
    covariance_scale(&learner->covariance, learned->scale);
    learned->scale = 1;
}

/* Whole panels, padding and all, let the compiler use vectors. */
static void scale_each(double *restrict values, const double *restrict factors, size_t count)
{
    for (size_t i = 0; i < panels_for(count) * PANEL; i++)
        values[i] *= factors[i];
}

static void standardise(Learner *learner, const void *features)
{
    const Readout *readout = learner->readout;
    double *standard = learner->standard;
    learner->kernels->pack[readout->precision](standard, PANEL, features, readout->feature_means,
                                               readout->feature_count);
    standard[readout->feature_count] = 1;
    scale_each(standard, learner->inverse_deviations, learner->size);
}

static bool features_are_near(const Learner *learner)
{
    const double *standard = learner->standard;
    for (size_t i = 0; i < learner->size; i++)
        if (!(standard[i] * standard[i] < FAR_FEATURE))
            return false;
    return true;
}

/* Turns the gain from standardised features to raw ones, and moves each output by its error. */
static void correct(Learner *learner, double factor, const double *wanted)
{
    Readout *readout = learner->readout;
    size_t count = readout->feature_count;
    double *gain = learner->gain;
    scale_each(gain, learner->inverse_deviations, learner->size);
    gain[count] -= learner->kernels->dot[PRECISION_F64](gain, readout->feature_means, count);
    for (size_t i = 0; i < readout->output_count; i++) {
        double step = factor * (wanted[i] - learner->predictions[i]);
        learner->kernels->add_multiple(readout->weights + i * count, step, gain, count);
        readout->intercepts[i] += step * gain[count];
    }
}

static double weight_of_row(Learner *learner, const double *wanted, double *misses)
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
    if (above || *standard > 1) {
        bool near = !misses && features_are_near(learner);
        double rise = near ? QUICK_RISE : SLOW_RISE, fall = near || misses ? FALL : SLOW_FALL;
        *standard = fmax(*standard * (above ? rise : fall), 1);
    }
    return excess > 1 ? 1 / (excess * excess) : 1;
}

/* These two fill the gain, and give its factor. The intercept's variance first grows by `freed`. */
static double gain_by_covariance(Learner *learner, double weight, double freed)
{
    Covariance *covariance = &learner->covariance;
    forget_a_little(learner);
    if (freed > 0)
        covariance_add_to_diagonal(covariance, learner->size - 1, freed / learner->learned->scale);
    double spread = covariance_multiply(covariance, learner->standard, learner->gain);
    if (!(spread > 0 && isfinite(spread))) {
        reset_covariance(learner); /* rounding has cost it its positiveness */
        spread = covariance_multiply(covariance, learner->standard, learner->gain);
    }
    double factor = 1 / (spread + 1 / (learner->learned->scale * weight));
    covariance_shrink(covariance, factor, learner->gain);
    return factor;
}

static double gain_by_window(Learner *learner, double weight, double freed)
{
    window_forget(&learner->window, learner->forget, STEADY_SHARE * learner->prior);
    double variance = window_add(&learner->window, learner->standard, 1 / weight, learner->gain);
    if (freed > 0)
        window_shift(&learner->window, freed);
    learner->gain[learner->size - 1] += freed;
    return variance > 0 ? 1 / (variance + freed) : 0;
}

Uptake adapter_learn(Adapter *adapter, size_t part, const void *features, const double *wanted,
                     double *misses)
{
    Learner *learner = &adapter->learners[part];
    readout_weigh(learner->readout, features, learner->predictions);
    standardise(learner, features);
    double weight = weight_of_row(learner, wanted, misses), standard = *learner->standard_miss;
    if (weight < LEAST_WEIGHT)
        return UPTAKE_REJECTED;
    double freed = standard > SHIFTED_STANDARD && weight < 1 ? standard / weight : 0;
    double factor = learner->window.state ? gain_by_window(learner, weight, freed)
                                          : gain_by_covariance(learner, weight, freed);
    correct(learner, factor, wanted);
    return UPTAKE_TAKEN;
}

size_t adapter_learned_bytes(const Adapter *adapter)
{
    return adapter ? adapter->count * (adapter->part_bytes + sizeof(double)) : 0;
}

static Span fill_triangles(Adapter *adapter)
{
    for (Learner *each = adapter->learners; each < adapter->learners + adapter->count; each++) {
        double *cells = each->learned->values;
        if (!each->window.state)
            covariance_store(&each->covariance, cells);
        /* A run with a longer memory goes on from here with a fresh covariance. */
        for (size_t i = 1; each->window.state && i <= each->size; i++)
            cells[triangle_cells(i) - 1] = 1;
    }
    return (Span){adapter->learned, adapter_learned_bytes(adapter)};
}

Span adapter_learned(Adapter *adapter)
{
    return adapter ? fill_triangles(adapter) : (Span){0};
}

Span adapter_lately(const Adapter *adapter)
{
    return adapter ? (Span){adapter->lately, adapter->count * adapter->lately_bytes} : (Span){0};
}

/* In each part. */
static size_t intercepts_offset(const Adapter *adapter)
{
    return sizeof(Learned) + triangle_cells(adapter->learners->size) * sizeof(double);
}

/* Checkpoints of version 1 end before the standard misses. */
static bool fits(const Adapter *adapter, Span learned)
{
    return learned.length == adapter_learned_bytes(adapter) ||
           learned.length == adapter->count * adapter->part_bytes;
}

bool adapter_has_weights_of(const Adapter *adapter, Span learned)
{
    size_t bytes = adapter->part_bytes, weights_at = intercepts_offset(adapter);
    bool same = fits(adapter, learned);
    for (size_t at = weights_at; same && at < adapter->count * bytes; at += bytes)
        same = memcmp(learned.text + at, adapter->learned + at, bytes - weights_at) == 0;
    return same;
}

static bool all_at_least(Span values, size_t from, double least)
{
    for (size_t at = from; at < values.length; at += sizeof(double)) {
        double value;
        memcpy(&value, values.text + at, sizeof value);
        if (!(isfinite(value) && value >= least))
            return false;
    }
    return true;
}

static bool restore_learner(Learner *learner, const char *learned, const char *lately)
{
    if (learner->window.state)
        return !lately || window_restore(&learner->window, lately);
    const Learned *head = memcpy(learner->learned, learned, sizeof *head);
    return head->scale > 0 && head->credit >= 0 && head->credit < 1 && head->turn >= 0 &&
           head->turn < (double)learner->size &&
           covariance_restore(&learner->covariance, learned + sizeof *head, lately);
}

bool adapter_restore(Adapter *adapter, Span learned, Span lately, Error *error)
{
    size_t bytes = adapter->part_bytes, parts_end = adapter->count * bytes;
    size_t weights_at = intercepts_offset(adapter);
    /* Older checkpoints have none, and one of another length served another memory. */
    bool has_lately = lately.length == adapter_lately(adapter).length;
    bool sound = fits(adapter, learned) && all_at_least(learned, 0, -INFINITY) &&
                 all_at_least(learned, parts_end, 1) &&
                 (!has_lately || all_at_least(lately, 0, -INFINITY));
    for (size_t i = 0; sound && i < adapter->count; i++) {
        const char *part = learned.text + i * bytes;
        memcpy(adapter->learned + i * bytes + weights_at, part + weights_at, bytes - weights_at);
        sound = restore_learner(&adapter->learners[i], part,
                                has_lately ? lately.text + i * adapter->lately_bytes : NULL);
    }
    if (!sound)
        return FAIL(error, "what --adapt learned is damaged; remove the checkpoint to start cold");
    memcpy(adapter->learned + parts_end, learned.text + parts_end, learned.length - parts_end);
    return true;
}

bool adapter_succeed(Adapter *adapter, Adapter *old, Error *error)
{
    if (adapter->learners->window.state || adapter->lately_bytes != old->lately_bytes ||
        adapter_learned_bytes(adapter) != adapter_learned_bytes(old))
        return adapter_restore(adapter, fill_triangles(old), adapter_lately(old), error);
    size_t bytes = adapter->part_bytes, weights_at = intercepts_offset(adapter);
    memcpy(adapter->lately, old->lately, adapter_lately(old).length);
    for (size_t i = 0; i < adapter->count; i++) {
        Learner *to = &adapter->learners[i], *from = &old->learners[i];
        *to->learned = *from->learned;
        *to->standard_miss = *from->standard_miss;
        memcpy((char *)to->learned + weights_at, (char *)from->learned + weights_at,
               bytes - weights_at);
        Triangle unused = to->covariance.triangle;
        to->covariance.triangle = from->covariance.triangle;
        from->covariance.triangle = unused;
    }
    return true;
}
