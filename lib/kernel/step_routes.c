#include "kernel/step_routes.h"

#include "base/memory.h"

/* Past these, the sources are too scattered for hops to pay, or the hops would leave the cache. */
enum { MOST_HOPS_PER_LINK = 4, MOST_ROUTED_WEIGHTS = 1 << 14 };

/* The span begins at the vector with the lowest source that any of these units needs next. */
static void plan_hop(const Layer *layer, size_t first_unit, size_t vector, size_t *done, Hops *hops)
{
    size_t first = vector * HOP_LANES, end = first + HOP_LANES;
    size_t span = layer->units - 1;
    for (size_t lane = first; lane < end; lane++)
        if (done[lane] < layer->links)
            span = min_size(span, layer_source(layer, done[lane], first_unit + lane));
    span -= span % HOP_LANES;
    hops->spans[vector] = (uint32_t)span;
    for (size_t lane = first; lane < end; lane++) {
        if (done[lane] == layer->links)
            continue;
        size_t at = done[lane] * layer->stride + first_unit + lane;
        if (layer->sources[at] < span + HOP_SPAN) {
            hops->weights[lane] = ((const float *)layer->link_weights)[at];
            hops->places[lane] = (uint8_t)(layer->sources[at] - span);
            done[lane]++;
        }
        hops->last &= done[lane] == layer->links;
    }
}

/* Returns how many there are, and stores them unless `plan` is NULL. */
static size_t plan_hops(const Layer *layer, Hops *plan)
{
    size_t count = 0;
    for (size_t unit = 0; unit < layer->units; unit += STEP_TILE) {
        size_t done[STEP_TILE];
        for (size_t lane = 0; lane < STEP_TILE; lane++)
            done[lane] = unit + lane < layer->units ? 0 : layer->links;
        for (bool last = false; !last; count++) {
            Hops hops = {.last = true};
            for (size_t vector = 0; vector < HOPS_PER_TILE; vector++)
                plan_hop(layer, unit, vector, done, &hops);
            last = hops.last;
            if (plan)
                plan[count] = hops;
        }
    }
    return count;
}

bool routes_plan(Layer *layer, Kernel kernel, Precision precision, Error *error)
{
    size_t weights = layer->links * layer->stride;
    if (kernel != KERNEL_AVX512 || precision != PRECISION_F32 || layer->wiring != WIRING_LISTED ||
        weights > MOST_ROUTED_WEIGHTS)
        return true;
    size_t count = plan_hops(layer, NULL);
    if (count * STEP_TILE > MOST_HOPS_PER_LINK * weights)
        return true;
    layer->hops = allocate_vectors(count, sizeof *layer->hops, error);
    if (layer->hops)
        plan_hops(layer, layer->hops);
    return layer->hops != NULL;
}
