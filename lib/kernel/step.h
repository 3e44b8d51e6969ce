/*
 * The kernels that step a layer of units. plain_layer.inc is their definition, and
 * step_vector.c gives the same bytes faster. Every `void *` holds elements of the kernel's
 * precision. Weights are aligned to 64 bytes, and their rows are padded with zeros to a multiple
 * of STEP_TILE elements; states need no alignment beyond their elements' and no padding.
 */
#ifndef ESN_KERNEL_STEP_H
#define ESN_KERNEL_STEP_H

#include <stdint.h>

#include "base/cpu.h"
#include "kernel/activation.h"
#include "kernel/precision.h"

enum { STEP_TILE = 64, STEP_DOT_LANES = 16, STEP_DOT_BLOCK = 1024 };

/* Which unit feeds link k of unit i. */
typedef enum {
    WIRING_NONE,
    WIRING_DIAGONALS, /* (i + sources[k]) mod units */
    WIRING_LISTED,    /* sources[k * stride + i] */
    WIRING_ALL,       /* k */
} Wiring;

typedef uint32_t UnitIndex;

typedef struct Hops Hops;

typedef struct {
    size_t units;
    size_t stride; /* between the rows of each matrix */
    Activation activation;
    const void *bias;
    size_t inputs;
    const void *input_weights; /* a row per input */
    /* only for `advance` */
    Wiring wiring;
    size_t links;
    const void *link_weights; /* a row per link */
    const UnitIndex *sources;
    Hops *hops; /* the same links, from step_routes.h; may be NULL */
    const void *leak;
    void *previous; /* aligned scratch for `stride + STEP_TILE` elements */
} Layer;

static inline size_t layer_source(const Layer *layer, size_t link, size_t unit)
{
    if (layer->wiring != WIRING_DIAGONALS)
        return layer->wiring == WIRING_LISTED ? layer->sources[link * layer->stride + unit] : link;
    size_t source = unit + layer->sources[link];
    return source < layer->units ? source : source - layer->units;
}

typedef struct {
    Precision precision;
    /* One step of a recurrent layer, in place. False when it has diverged. */
    bool (*advance)(const Layer *layer, const void *inputs, void *units);
    /*
     * The same on `rows` packed inputs, each from one state to the next, which is `stride` elements
     * on. It spoils STEP_TILE elements after each one's units. Gives the rows before a divergence.
     */
    size_t (*advance_rows)(const Layer *layer, const void *inputs, size_t rows, void *states,
                           size_t stride);
    /* The layer without links or leak, on `rows` packed inputs. False as above. */
    bool (*expand)(const Layer *layer, const void *inputs, size_t rows, void *const *units);
    /* A row of weights times `count` values. Long sums stay accurate. */
    double (*dot)(const void *weights, const void *values, size_t count);
    /* memmove for elements. */
    void (*move)(void *to, const void *from, size_t count);
} StepKernel;

const StepKernel *step_kernel(Kernel kernel, Precision precision);

/* How a block's plain source reaches the kernel. export/model.in has its own forms of these. */
typedef const StepKernel *KernelHandle;
#define kernel_precision(kernel) ((kernel)->precision)
#define kernel_at(kernel, elements, index)                                                         \
    ((char *)(elements) + (index)*precision_bytes((kernel)->precision))
#define kernel_move(kernel, to, from, count) (kernel)->move(to, from, count)
#define kernel_advance(kernel, layer, inputs, units) (kernel)->advance(layer, inputs, units)
#define kernel_expand(kernel, layer, inputs, units) (kernel)->expand(layer, inputs, 1, &(units))
#define kernel_dot(kernel, weights, values, count) (kernel)->dot(weights, values, count)

extern const StepKernel step_f32_reference, step_f32_baseline, step_f32_avx2, step_f32_avx512;
extern const StepKernel step_f64_reference, step_f64_baseline, step_f64_avx2, step_f64_avx512;

#endif
