/*
 * A small float32 layer's listed links, rearranged for AVX-512. One permute can give each of 16
 * units any of 32 neighbouring values, so a hop serves every unit whose next source is in one such
 * span, and gives the others a weight of zero. Each unit still adds its links in their order.
 */
#ifndef ESN_KERNEL_STEP_ROUTES_H
#define ESN_KERNEL_STEP_ROUTES_H

#include "kernel/step.h"

enum { HOP_LANES = 16, HOP_SPAN = 32, HOPS_PER_TILE = STEP_TILE / HOP_LANES };

/* One hop for each vector of a tile. */
struct Hops {
    _Alignas(64) float weights[STEP_TILE];
    uint8_t places[STEP_TILE]; /* within the span */
    uint32_t spans[HOPS_PER_TILE];
    bool last; /* of this tile; the next tile's follow */
};

/* Sets layer->hops, which the caller frees, where they would be quicker than loading each lane. */
bool routes_plan(Layer *layer, Kernel kernel, Precision precision, Error *error);

#endif
