/*
 * The kernels that step a layer of units. step_reference.h is their definition, and
 * step_vector.h gives the same bytes faster. Every `void *` holds elements of the kernel's
 * precision. Weights are aligned to 64 bytes, and their rows are padded with zeros to a multiple
 * of STEP_TILE elements; states need no alignment beyond their elements' and no padding.
 */
#ifndef ESN_KERNEL_STEP_H
#define ESN_KERNEL_STEP_H

#include <stdint.h>

#include "base/cpu.h"
#include "kernel/activation.h"
#include "kernel/precision.h"

enum {
    STEP_TILE = 64,
    STEP_DOT_LANES = 16,
    STEP_DOT_BLOCK = 1024,
};

/* Anything smaller becomes +0: subnormals are slow, and some CPUs drop them. */
#define STEP_TINY 0x1p-100
/* A unit past this has diverged. */
#define STEP_HUGE 0x1p50

/* Which unit feeds link k of unit i. */
typedef enum {
    WIRING_NONE,
    WIRING_DIAGONALS, /* (i + sources[k]) mod units */
    WIRING_LISTED,    /* sources[k * stride + i] */
    WIRING_ALL,       /* k */
} Wiring;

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
    const uint32_t *sources;
    Hops *hops; /* the same links, from step_routes.h; may be NULL */
    const void *leak;
    void *previous; /* aligned scratch for `stride + STEP_TILE` elements */
} Layer;

static inline size_t layer_source(const Layer *layer, size_t link, size_t unit)
{
    if (layer->wiring == WIRING_DIAGONALS)
        return (unit + layer->sources[link]) % layer->units;
    return layer->wiring == WIRING_LISTED ? layer->sources[link * layer->stride + unit] : link;
}

typedef struct {
    /* One step of a recurrent layer, in place. False when it has diverged. */
    bool (*advance)(const Layer *layer, const void *inputs, void *units);
    /* The layer without links or leak, on `rows` packed inputs. False as above. */
    bool (*expand)(const Layer *layer, const void *inputs, size_t rows, void *const *units);
    /* A row of weights times `count` values. Long sums stay accurate. */
    double (*dot)(const void *weights, const void *values, size_t count);
    /* memmove for elements. */
    void (*move)(void *to, const void *from, size_t count);
} StepKernel;

const StepKernel *step_kernel(Kernel kernel, Precision precision);

extern const StepKernel step_f32_reference, step_f32_baseline, step_f32_avx2, step_f32_avx512;
extern const StepKernel step_f64_reference, step_f64_baseline, step_f64_avx2, step_f64_avx512;

#endif
