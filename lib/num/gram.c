#include "num/gram.h"

#include "base/arena.h"
#include "base/memory.h"
#include "kernel/dense.h"

enum {
    CHUNK_ROWS = 256,      /* summed apart, then added: these fix the rounding */
    SHARED_ROWS = 64,      /* a batch, when there are several queues */
    MOST_CHUNKS = 16,      /* in a batch */
    BATCH_BYTES = 1 << 19, /* at least: enough work to be worth waking a thread */
};

/* Panels with a column for each row. */
typedef struct {
    double *cells;
    size_t rows;
} Batch;

struct Gram {
    GramShape shape;
    const DenseKernels *kernels;
    Pool *pool;
    size_t batch_rows, stride;
    double *cells; /* of all the batches */
    Triangle into; /* of the batch that the pool has */
    Batch working;
    Batch filling[];
};

static size_t panel_count(GramShape shape)
{
    return panels_for(shape.size) + panels_for(shape.extra);
}

static size_t batch_rows(GramShape shape)
{
    if (shape.queues > 1)
        return SHARED_ROWS;
    size_t chunk_bytes = panel_count(shape) * PANEL * CHUNK_ROWS * sizeof(double);
    return min_size(BATCH_BYTES / chunk_bytes + 1, MOST_CHUNKS) * CHUNK_ROWS;
}

/* An odd number of cache lines, so that one row's values fall in different cache sets. */
static size_t panel_stride(GramShape shape)
{
    return (batch_rows(shape) + 1) * PANEL;
}

double gram_bytes(GramShape shape)
{
    return (double)((shape.queues + 1) * panel_count(shape) * panel_stride(shape) * sizeof(double));
}

Gram *gram_open(GramShape shape, Pool *pool, Error *error)
{
    Gram *gram = allocate(1, sizeof *gram + shape.queues * sizeof(Batch), error);
    if (!gram)
        return NULL;
    *gram = (Gram){.shape = shape,
                   .kernels = dense_kernels(),
                   .pool = pool,
                   .batch_rows = batch_rows(shape),
                   .stride = panel_stride(shape)};
    size_t batch_cells = panel_count(shape) * gram->stride;
    gram->working.cells = gram->cells = cells_allocate((shape.queues + 1) * batch_cells, error);
    if (!gram->working.cells) {
        free(gram);
        return NULL;
    }
    for (size_t queue = 0; queue < shape.queues; queue++)
        gram->filling[queue].cells = gram->working.cells + (queue + 1) * batch_cells;
    return gram;
}

void gram_close(Gram *gram)
{
    if (!gram)
        return;
    pool_finish(gram->pool);
    cells_free(gram->cells);
    free(gram);
}

void gram_put(Gram *gram, size_t queue, size_t first, Precision precision, const void *values,
              const double *origins, size_t count)
{
    const Batch *batch = &gram->filling[queue];
    double *column = batch->cells + first / PANEL * gram->stride + batch->rows * PANEL;
    gram->kernels->pack[precision](column, gram->stride, values, origins, count);
}

static size_t tiles_for(size_t panels)
{
    return (panels + TILE_PANELS - 1) / TILE_PANELS;
}

/* The extra rows' panels that are worked as whole tiles. A lone target and its ones are not. */
static size_t whole_extra_panels(const Triangle *into)
{
    return into->extra > THIN_ROWS ? panels_for(into->extra) : 0;
}

/* Of the batch's panels [top, end) with its panel `right`, from row `done` on. */
static Tile chunk_tile(const Gram *gram, size_t done, size_t top, size_t end, size_t right)
{
    const double *chunk = gram->working.cells + done * PANEL;
    Tile tile = {.count = end - top,
                 .depth = min_size(CHUNK_ROWS, gram->working.rows - done),
                 .right = chunk + right * gram->stride};
    for (size_t p = 0; p < tile.count; p++)
        tile.left[p] = chunk + (top + p) * gram->stride;
    return tile;
}

/* Adds the batch to the triangle's panels [row, row_end). */
static void add_to_panels(const Gram *gram, size_t row, size_t row_end)
{
    const Triangle *into = &gram->into;
    size_t square = panels_for(into->size);
    bool exact = gram->shape.precision == PRECISION_F32 && row < square;
    for (size_t done = 0; done < gram->working.rows; done += CHUNK_ROWS) {
        for (size_t column = 0; column < min_size(row_end, square); column++) {
            size_t top = max_size(row, column);
            Tile tile = chunk_tile(gram, done, top, row_end, column);
            for (size_t p = 0; p < tile.count; p++)
                tile.blocks[p] = triangle_panel(into, top + p) + column * BLOCK;
            (exact ? gram->kernels->add_exact_products : gram->kernels->add_products)(&tile);
        }
        if (into->extra > 0 && whole_extra_panels(into) == 0) {
            Tile tile = chunk_tile(gram, done, row, row_end, square);
            for (size_t p = 0; p < tile.count; p++)
                tile.blocks[p] = triangle_panel(into, square) + (row + p) * BLOCK;
            gram->kernels->add_thin_products(&tile);
        }
    }
}

/* Tiles are counted from the bottom, so the longest tasks come first and the odd one is small. */
static void add_task(void *context, size_t index, unsigned worker)
{
    (void)worker;
    const Gram *gram = context;
    size_t square = panels_for(gram->shape.size), extra = whole_extra_panels(&gram->into);
    bool in_extra = index < tiles_for(extra);
    size_t top = in_extra ? square : 0;
    size_t end = in_extra ? square + extra - index * TILE_PANELS
                          : square - (index - tiles_for(extra)) * TILE_PANELS;
    add_to_panels(gram, end - min_size(end - top, TILE_PANELS), end);
}

static void hand_over(Gram *gram, Batch *batch, const Triangle *into)
{
    pool_finish(gram->pool);
    /* One thread is done with the batch before it goes on, and has it in cache to fill again. */
    Batch emptied = {.cells = pool_size(gram->pool) == 1 ? batch->cells : gram->working.cells};
    gram->working = *batch;
    gram->into = *into;
    *batch = emptied;
    size_t tasks = tiles_for(panels_for(into->size)) + tiles_for(whole_extra_panels(into));
    pool_start(gram->pool, add_task, gram, tasks);
}

void gram_end_row(Gram *gram, size_t queue, const Triangle *into)
{
    if (++gram->filling[queue].rows == gram->batch_rows)
        hand_over(gram, &gram->filling[queue], into);
}

void gram_flush(Gram *gram, size_t queue, const Triangle *into)
{
    if (gram->filling[queue].rows > 0)
        hand_over(gram, &gram->filling[queue], into);
    pool_finish(gram->pool);
}
