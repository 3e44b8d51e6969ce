#include "online/adapt.h"

#include <math.h>

#include "base/memory.h"

/* Before any new row, the drift is expected to be this share of the target's variance. */
#define EXPECTED_DRIFT 0.1
/* Keeps the covariance well enough conditioned for float64, however exact the fit was. */
#define LEAST_NOISE 1e-6
/* A nearly constant feature is not blown up past this share of the mean variance. */
#define VARIANCE_FLOOR 1e-3
/* A row whose features or errors lie this far out, as a square in deviations, is a glitch. */
#define GLITCH 1e6

typedef struct {
    double scale, credit, turn;
    double values[]; /* the triangle, the intercepts, the weights */
} Learned;

struct Adapter {
    Readout readout; /* the trained one, but for its intercepts and weights */
    const DenseKernels *kernels;
    double forget;
    double prior, head_start; /* information on each weight: at the least, and more at first */
    size_t size;              /* the features and the intercept */
    Learned *learned;
    double *inverse_deviations, *standard, *gain, *predictions;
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
    return 2 * (double)learned_bytes(readout); /* the second while a checkpoint is read */
}

static double *row_of(const Adapter *adapter, size_t row)
{
    return adapter->learned->values + triangle_cells(row);
}

static void reset_covariance(Adapter *adapter)
{
    memset(row_of(adapter, 0), 0, triangle_cells(adapter->size) * sizeof(double));
    for (size_t i = 0; i < adapter->size; i++)
        row_of(adapter, i)[i] = 1;
    adapter->learned->scale = 1 / (adapter->prior + adapter->head_start);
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

Adapter *adapter_open(const Readout *trained, double forget, Error *error)
{
    Adapter *adapter = allocate(1, sizeof *adapter, error);
    if (!adapter)
        return NULL;
    size_t size = trained->feature_count + 1;
    size_t outputs = trained->output_count;
    *adapter = (Adapter){
        *trained,
        dense_kernels(),
        forget,
        .prior = (double)size * noise_of(trained) / EXPECTED_DRIFT,
        .head_start = fmin((double)trained->rows, 1 / (1 - forget)),
        .size = size,
        .learned = allocate(1, learned_bytes(trained), error),
        .inverse_deviations = allocate(3 * size + outputs, sizeof(double), error),
    };
    if (!adapter->learned || !adapter->inverse_deviations) {
        adapter_close(adapter);
        return NULL;
    }
    adapter->standard = adapter->inverse_deviations + size;
    adapter->gain = adapter->standard + size;
    adapter->predictions = adapter->gain + size;
    standardise_by(trained, adapter->inverse_deviations);
    reset_covariance(adapter);
    adapter->readout.intercepts =
        memcpy(row_of(adapter, size), trained->intercepts, outputs * sizeof(double));
    adapter->readout.weights = memcpy(row_of(adapter, size) + outputs, trained->weights,
                                      outputs * trained->feature_count * sizeof(double));
    return adapter;
}

void adapter_close(Adapter *adapter)
{
    if (!adapter)
        return;
    free(adapter->learned);
    free(adapter->inverse_deviations);
    free(adapter);
}

const Readout *adapter_readout(const Adapter *adapter)
{
    return &adapter->readout;
}

/* triangle -= factor * gain * gain' */
static void shrink(Adapter *adapter, double factor)
{
    for (size_t i = 0; i < adapter->size; i++)
        adapter->kernels->add_multiple(row_of(adapter, i), -factor * adapter->gain[i],
                                       adapter->gain, i + 1);
}

/* gain = triangle * standard; gives standard' * gain. */
static double multiply(Adapter *adapter)
{
    Dot *dot = adapter->kernels->dot[PRECISION_F64];
    for (size_t i = 0; i < adapter->size; i++) {
        adapter->gain[i] = dot(row_of(adapter, i), adapter->standard, i + 1);
        adapter->kernels->add_multiple(adapter->gain, adapter->standard[i], row_of(adapter, i), i);
    }
    return dot(adapter->gain, adapter->standard, adapter->size);
}

static void observe_next_weight(Adapter *adapter)
{
    Learned *learned = adapter->learned;
    size_t turn = (size_t)learned->turn;
    learned->turn = (double)((turn + 1) % adapter->size);
    for (size_t i = 0; i < adapter->size; i++)
        adapter->gain[i] = i < turn ? row_of(adapter, turn)[i] : row_of(adapter, i)[turn];
    if (adapter->gain[turn] > 0)
        shrink(adapter, 1 / (adapter->gain[turn] + 1 / (adapter->prior * learned->scale)));
    else
        reset_covariance(adapter);
}

static void forget_a_little(Adapter *adapter)
{
    Learned *learned = adapter->learned;
    learned->scale /= adapter->forget;
    learned->credit += (double)adapter->size * (1 - adapter->forget);
    while (learned->credit >= 1) {
        learned->credit -= 1;
        observe_next_weight(adapter);
    }
    if (learned->scale < 0x1p32)
        return;
    /* Cells between weights that no longer meet fade, and would become slow subnormals. */
    double *cells = row_of(adapter, 0);
    for (size_t i = 0; i < triangle_cells(adapter->size); i++)
        cells[i] = fabs(cells[i]) < 0x1p-200 ? 0 : cells[i] * learned->scale;
    learned->scale = 1;
}

static bool standardise(Adapter *adapter, const void *features)
{
    const Readout *readout = &adapter->readout;
    double squares = 0;
    for (size_t i = 0; i < readout->feature_count; i++) {
        double value = element_get(readout->precision, features, i) - readout->feature_means[i];
        adapter->standard[i] = value * adapter->inverse_deviations[i];
        squares += adapter->standard[i] * adapter->standard[i];
    }
    adapter->standard[readout->feature_count] = 1;
    return squares < GLITCH * (double)adapter->size;
}

/* Turns the gain from standardised features to raw ones, and moves each output by its error. */
static void correct(Adapter *adapter, double factor, const double *wanted)
{
    Readout *readout = &adapter->readout;
    size_t count = readout->feature_count;
    double *gain = adapter->gain;
    for (size_t i = 0; i < count; i++)
        gain[i] *= adapter->inverse_deviations[i];
    gain[count] -= adapter->kernels->dot[PRECISION_F64](gain, readout->feature_means, count);
    for (size_t i = 0; i < readout->output_count; i++) {
        double step = factor * (wanted[i] - adapter->predictions[i]);
        adapter->kernels->add_multiple(readout->weights + i * count, step, gain, count);
        readout->intercepts[i] += step * gain[count];
    }
}

static bool predict_plausibly(Adapter *adapter, const void *features, const double *wanted)
{
    const Readout *readout = &adapter->readout;
    readout_weigh(readout, features, adapter->predictions);
    for (size_t i = 0; i < readout->output_count; i++) {
        double miss = wanted[i] - adapter->predictions[i];
        double deviation = readout->errors[i].deviation;
        if (deviation > 0 && miss * miss > GLITCH * deviation * deviation)
            return false;
    }
    return true;
}

void adapter_learn(Adapter *adapter, const void *features, const double *wanted)
{
    if (!standardise(adapter, features) || !predict_plausibly(adapter, features, wanted))
        return;
    forget_a_little(adapter);
    double spread = multiply(adapter);
    if (!(spread > 0 && isfinite(spread))) {
        reset_covariance(adapter); /* rounding has cost it its positiveness */
        spread = multiply(adapter);
    }
    double factor = 1 / (spread + 1 / adapter->learned->scale);
    shrink(adapter, factor);
    correct(adapter, factor, wanted);
}

Span adapter_learned(const Adapter *adapter)
{
    return adapter ? (Span){(const char *)adapter->learned, learned_bytes(&adapter->readout)}
                   : (Span){0};
}

bool adapter_has_weights_of(const Adapter *adapter, Span learned)
{
    Span ours = adapter_learned(adapter);
    size_t weights_at = (size_t)((const char *)adapter->readout.intercepts - ours.text);
    return learned.length == ours.length &&
           memcmp(learned.text + weights_at, ours.text + weights_at, ours.length - weights_at) == 0;
}

bool adapter_restore(Adapter *adapter, Span learned, Error *error)
{
    bool sound = learned.length == learned_bytes(&adapter->readout);
    for (size_t at = 0; sound && at < learned.length; at += sizeof(double)) {
        double value;
        memcpy(&value, learned.text + at, sizeof value);
        sound = isfinite(value);
    }
    Learned head = {0};
    if (sound)
        memcpy(&head, learned.text, sizeof head);
    if (!(head.scale > 0 && head.credit >= 0 && head.credit < 1 && head.turn >= 0 &&
          head.turn < (double)adapter->size))
        return FAIL(error, "what --adapt learned is damaged; remove the checkpoint to start cold");
    memcpy(adapter->learned, learned.text, learned.length);
    return true;
}
