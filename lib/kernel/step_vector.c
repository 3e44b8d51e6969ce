/*
 * step.h's kernels on vectors, compiled for each STEP_BITS and VECTOR_SIZE. Lanes run across units,
 * so each unit sees the reference's operations in the reference's order. A tile of four vectors
 * goes from weights to stored state in registers.
 */
#include "kernel/plain_activations.inc"
#include "kernel/step_routes.h"

enum {
    LANES = sizeof(Lanes) / sizeof(Real),
    VECTORS = 4,
    TILE = VECTORS * LANES,
};

typedef struct {
    Lanes at[VECTORS];
} Strip;

typedef Lanes LooseLanes __attribute__((aligned(sizeof(Real)), may_alias));

#define FOREACH_VECTOR(v) UNROLLED for (size_t v = 0; (v) < VECTORS; (v)++)

INLINE Lanes load(const Real *from)
{
    return *(const LooseLanes *)from;
}

INLINE void store(Real *to, Lanes value)
{
    *(LooseLanes *)to = value;
}

/* These two touch only the first `count` elements, at most LANES. The other lanes load as zero. */
#if VECTOR_SIZE == 64
#define FIRST(count) (BY_PRECISION(__mmask16, __mmask8))((1U << (count)) - 1)

INLINE Lanes load_some(const Real *from, size_t count)
{
    return X86(maskz_loadu)(FIRST(count), from);
}

INLINE void store_some(Real *to, Lanes value, size_t count)
{
    X86(mask_storeu)(to, FIRST(count), value);
}
#else
INLINE Lanes load_some(const Real *from, size_t count)
{
    Lanes value = {0};
    UNROLLED
    for (size_t lane = 0; lane < LANES; lane++)
        if (lane < count)
            value[lane] = from[lane];
    return value;
}

INLINE void store_some(Real *to, Lanes value, size_t count)
{
    UNROLLED
    for (size_t lane = 0; lane < LANES; lane++)
        if (lane < count)
            to[lane] = value[lane];
}
#endif

/* The vector at the far end is loaded first and stored last, which covers any odd length. */
static void move(void *target, const void *source, size_t count)
{
    Real *to = target;
    const Real *from = source;
    if (count < LANES) {
        store_some(to, load_some(from, count), count);
    } else if ((uintptr_t)to - (uintptr_t)from >= count * sizeof(Real)) {
        Lanes last = load(from + count - LANES);
#pragma GCC unroll 4
        for (size_t at = 0; at + LANES < count; at += LANES)
            store(to + at, load(from + at));
        store(to + count - LANES, last);
    } else {
        Lanes first = load(from);
#pragma GCC unroll 4
        for (size_t end = count; end > LANES; end -= LANES)
            store(to + end - LANES, load(from + end - LANES));
        store(to, first);
    }
}

/* Adds each row of weights times its own value. */
INLINE void add_rows(Strip *sum, const Real *weights, size_t stride, const Real *values,
                     size_t rows)
{
    for (size_t row = 0; row < rows; row++, weights += stride) {
        Lanes value = EVERY(values[row]);
        FOREACH_VECTOR (v)
            sum->at[v] += load(weights + v * LANES) * value;
    }
}

INLINE Strip driven(const Layer *layer, const Real *inputs, size_t unit)
{
    Strip sum;
    FOREACH_VECTOR (v)
        sum.at[v] = load((const Real *)layer->bias + unit + v * LANES);
    add_rows(&sum, (const Real *)layer->input_weights + unit, layer->stride, inputs, layer->inputs);
    return sum;
}

INLINE void add_diagonals(Strip *sum, const Layer *layer, size_t unit)
{
    const Real *weights = (const Real *)layer->link_weights + unit;
#pragma GCC unroll 2
    for (size_t link = 0; link < layer->links; link++, weights += layer->stride) {
        size_t source = unit + layer->sources[link];
        source -= source >= layer->units ? layer->units : 0;
        const Real *from = (const Real *)layer->previous + source;
        FOREACH_VECTOR (v)
            sum->at[v] += load(weights + v * LANES) * load(from + v * LANES);
    }
}

/* Plain loads, joined as a tree, beat the gather instruction. */
INLINE Lanes gather(const Real *from, const uint32_t *sources)
{
#define TWO(at) from[sources[at]], from[sources[(at) + 1]]
#define FOUR(at) TWO(at), TWO((at) + 2)
#define EIGHT(at) FOUR(at), FOUR((at) + 4)
#if VECTOR_SIZE == 64
    return (Lanes){BY_PRECISION(EIGHT(0), FOUR(0)), BY_PRECISION(EIGHT(8), FOUR(4))};
#elif VECTOR_SIZE == 32
    return (Lanes){BY_PRECISION(EIGHT(0), FOUR(0))};
#else
    return (Lanes){BY_PRECISION(FOUR(0), TWO(0))};
#endif
}

/* Returns the next tile's hops, if there are any. */
INLINE Hops *add_listed(Strip *sum, const Layer *layer, size_t unit, Hops *hops)
{
    const Real *previous = layer->previous;
#if VECTOR_SIZE == 64 && STEP_BITS == 32
    while (hops) {
        FOREACH_VECTOR (v) {
            const Real *span = previous + hops->spans[v];
            __m512i places = _mm512_cvtepu8_epi32(((const __m128i *)hops->places)[v]);
            sum->at[v] += load(hops->weights + v * LANES) *
                          _mm512_permutex2var_ps(load(span), places, load(span + LANES));
        }
        if (hops++->last)
            return hops;
    }
#endif
    const Real *weights = layer->link_weights;
    for (size_t link = 0, at = unit; link < layer->links; link++, at += layer->stride)
        FOREACH_VECTOR (v)
            sum->at[v] +=
                load(weights + at + v * LANES) * gather(previous, layer->sources + at + v * LANES);
    return hops;
}

__attribute__((noinline)) static void activate_any(Activation activation, Strip *tile)
{
    for (size_t v = 0; v < VECTORS; v++)
        tile->at[v] = activate(activation, tile->at[v]);
}

/* The two usual activations stay in registers; inlining all ten would triple the code. */
INLINE Strip activated(Activation activation, Strip tile)
{
    if (activation == ACTIVATION_TANH) {
        FOREACH_VECTOR (v)
            tile.at[v] = activate_tanh(tile.at[v]);
    } else if (activation == ACTIVATION_RELU) {
        FOREACH_VECTOR (v)
            tile.at[v] = activate_relu(tile.at[v]);
    } else {
        Strip spilled = tile;
        activate_any(activation, &spilled);
        tile = spilled;
    }
    return tile;
}

/* Stores no more than `room` elements. */
INLINE void store_tile(Real *to, size_t room, Strip tile, Bits *diverged)
{
    FOREACH_VECTOR (v) {
        *diverged |= divergence(tile.at[v]);
        tile.at[v] = tidy(tile.at[v]);
    }
    if (room >= TILE) {
        FOREACH_VECTOR (v)
            store(to + v * LANES, tile.at[v]);
        return;
    }
    Lanes partial = tile.at[0];
    UNROLLED
    for (size_t v = 1; v < VECTORS; v++) {
        if (v * LANES <= room) {
            store(to + (v - 1) * LANES, partial);
            partial = tile.at[v];
        }
    }
    store_some(to + room / LANES * LANES, partial, room % LANES);
}

INLINE bool is_calm(Bits diverged)
{
    Word any = 0;
    for (size_t lane = 0; lane < LANES; lane++)
        any |= diverged[lane];
    return !(any & SIGN_BIT);
}

/* Puts the start of the units after their end, so that a tile can be read from any of them. */
INLINE void wrap(Real *copy, const Real *units, size_t count)
{
    if (count >= TILE) {
        FOREACH_VECTOR (v)
            store(copy + count + v * LANES, load(units + v * LANES));
        return;
    }
    for (size_t at = 0; at < TILE; at += count)
        move(copy + count + at, units, min_size(count, TILE - at));
}

INLINE Strip summed(Layer *layer, const Real *inputs, size_t unit)
{
    Strip tile = driven(layer, inputs, unit);
    if (layer->wiring == WIRING_DIAGONALS)
        add_diagonals(&tile, layer, unit);
    else if (layer->wiring == WIRING_LISTED)
        layer->hops = add_listed(&tile, layer, unit, layer->hops);
    else
        add_rows(&tile, (const Real *)layer->link_weights + unit, layer->stride, layer->previous,
                 layer->links);
    return tile;
}

/* A tile is stored only after the next one's sums, whose loads then overlap its activation. */
static bool advance_from(const Layer *shared, const Real *inputs, Real *previous, Real *units)
{
    Layer layer = *shared; /* a copy, which the stores below cannot be thought to change */
    layer.previous = previous;
    Bits diverged = {0};
    Strip sums = summed(&layer, inputs, 0);
    for (size_t unit = 0; unit < layer.units; unit += TILE) {
        Strip tile = activated(layer.activation, sums);
        if (unit + TILE < layer.units)
            sums = summed(&layer, inputs, unit + TILE);
        FOREACH_VECTOR (v)
            tile.at[v] = blend(load((const Real *)layer.leak + unit + v * LANES),
                               load(previous + unit + v * LANES), tile.at[v]);
        store_tile(units + unit, layer.units - unit, tile, &diverged);
    }
    return is_calm(diverged);
}

static bool advance(const Layer *layer, const void *inputs, void *units)
{
    move(layer->previous, units, layer->units);
    wrap(layer->previous, units, layer->units);
    return advance_from(layer, inputs, layer->previous, units);
}

static size_t advance_rows(const Layer *layer, const void *inputs, size_t rows, void *states,
                           size_t stride)
{
    Real *units = states;
    for (size_t row = 0; row < rows; row++, units += stride) {
        wrap(units, units, layer->units);
        if (!advance_from(layer, (const Real *)inputs + row * layer->inputs, units, units + stride))
            return row;
    }
    return rows;
}

/* Rows are the inner loop, so a tile's weights are fetched from memory once for all of them. */
static bool expand(const Layer *shared, const void *inputs, size_t rows, void *const *units)
{
    const Layer layer = *shared;
    Bits diverged = {0};
    for (size_t unit = 0; unit < layer.units; unit += TILE) {
        for (size_t row = 0; row < rows; row++) {
            Strip tile = driven(&layer, (const Real *)inputs + row * layer.inputs, unit);
            store_tile((Real *)units[row] + unit, layer.units - unit,
                       activated(layer.activation, tile), &diverged);
        }
    }
    return is_calm(diverged);
}

INLINE Real dot_block(const Real *weights, const Real *values, size_t count)
{
    enum { PARTS = STEP_DOT_LANES / LANES };
    Lanes sums[PARTS] = {{0}};
    size_t at = 0;
    for (; at + STEP_DOT_LANES <= count; at += STEP_DOT_LANES) {
        UNROLLED
        for (size_t part = 0; part < PARTS; part++)
            sums[part] += load(weights + at + part * LANES) * load(values + at + part * LANES);
    }
    UNROLLED
    for (size_t part = 0; part < PARTS; part++, at += LANES)
        if (at < count)
            sums[part] += load(weights + at) * load_some(values + at, min_size(LANES, count - at));
    UNROLLED
    for (size_t half = PARTS / 2; half > 0; half /= 2) {
        UNROLLED
        for (size_t part = 0; part < half; part++)
            sums[part] += sums[part + half];
    }
    Real lanes[LANES];
    store(lanes, sums[0]);
    UNROLLED
    for (size_t half = LANES / 2; half > 0; half /= 2) {
        UNROLLED
        for (size_t lane = 0; lane < half; lane++)
            lanes[lane] += lanes[lane + half];
    }
    return lanes[0];
}

static double dot(const void *weights, const void *values, size_t count)
{
    double total = 0;
    for (size_t at = 0; at < count; at += STEP_DOT_BLOCK)
        total += dot_block((const Real *)weights + at, (const Real *)values + at,
                           min_size(STEP_DOT_BLOCK, count - at));
    return total;
}

const StepKernel KERNEL_NAME = {PRECISION, advance, advance_rows, expand, dot, move};
