#include "fit/downdate.h"

#include "base/memory.h"
#include "num/cholesky.h"

enum {
    SLOTS_PER_STEP = 128, /* for one output: so many steps cost about three factors */
    STEPS_AT_ONCE = 4,
    FEWEST_STEPS = FEWEST_DOWNDATED_SLOTS / SLOTS_PER_STEP,
};

/* The share of its first squared residual at which a descent has arrived. */
#define ARRIVED 1e-4

_Static_assert((int)MAX_FOLDS <= (int)PANEL, "the folds' residuals are solved as one panel");

/* One fold's, for one output. W is the whole system, and H is what the fold adds to it. */
typedef struct {
    double *weights, *residual, *direction;
    double *whole_image, *image; /* of the direction under W, and under W - H */
    double *scratch;             /* a panel */
    double square, first_square; /* of the residual, under the inverse of W */
    bool moving;
} Descent;

enum { DESCENT_VECTORS = 5 + PANEL, SHARED_VECTORS = 2 + PANEL };

struct Downdate {
    const Sums *sums;
    const Fold *const *folds;
    size_t fold_count;
    const Ridge *whole;
    size_t slots, steps, output;
    double rows, *totals, *used; /* the whole's, which scoring a fold overwrites */
    double *sides;               /* a panel with a row for each fold; all the arrays follow it */
    Descent descents[];          /* [output][fold] */
};

static size_t affordable_steps(size_t slots, size_t outputs)
{
    return slots / SLOTS_PER_STEP / outputs;
}

bool downdate_pays(size_t slots, size_t outputs)
{
    return affordable_steps(slots, outputs) > FEWEST_STEPS;
}

Downdate *downdate_open(const Sums *sums, const Fold *const *folds, size_t count, Error *error)
{
    size_t length = round_up(sums->slot_count, PANEL), descents = count * sums->output_count;
    Downdate *downdate = allocate(1, sizeof *downdate + descents * sizeof(Descent), error);
    double *cells = allocate_vectors(SHARED_VECTORS + descents * DESCENT_VECTORS,
                                     length * sizeof *cells, error);
    if (!downdate || !cells) {
        free(downdate);
        free(cells);
        return NULL;
    }
    *downdate = (Downdate){sums,
                           folds,
                           count,
                           .sides = cells,
                           .totals = cells + PANEL * length,
                           .used = cells + (PANEL + 1) * length};
    return downdate;
}

void downdate_close(Downdate *downdate)
{
    if (downdate)
        free(downdate->sides);
    free(downdate);
}

/* They lie first in the fold's share of the arrays. */
static double *weights_of(const Downdate *downdate, size_t fold)
{
    size_t before = SHARED_VECTORS + fold * downdate->sums->output_count * DESCENT_VECTORS;
    return downdate->sides + before * round_up(downdate->sums->slot_count, PANEL);
}

const double *downdate_weights(const Downdate *downdate, size_t fold)
{
    return weights_of(downdate, fold);
}

static Descent *descent_of(Downdate *downdate, size_t fold)
{
    return &downdate->descents[downdate->output * downdate->fold_count + fold];
}

static Descent fresh_descent(const Downdate *downdate, size_t fold)
{
    size_t slots = downdate->slots, outputs = downdate->sums->output_count;
    double *weights = weights_of(downdate, fold);
    double *own = weights + (outputs + downdate->output * (DESCENT_VECTORS - 1)) * slots;
    memset(own, 0, (DESCENT_VECTORS - 1) * slots * sizeof *own);
    return (Descent){.weights = weights + downdate->output * slots,
                     .residual = own,
                     .direction = own + slots,
                     .whole_image = own + 2 * slots,
                     .image = own + 3 * slots,
                     .scratch = own + 4 * slots,
                     .moving = true};
}

static double dot(const double *a, const double *b, size_t count)
{
    return dense_kernels()->dot[PRECISION_F64](a, b, count);
}

/*
 * Half the slope, at `weights`, of what the fold adds to the centred squared error. Unless it is
 * `with_target`, the target is taken for 0, which leaves H times the weights.
 */
static void fold_slope(Downdate *downdate, size_t index, const double *weights, bool with_target,
                       double *slope)
{
    const Fold *fold = downdate->folds[index];
    size_t slots = downdate->slots, output = downdate->output;
    double in_all = dot(downdate->totals, weights, slots), in_fold = 0;
    for (size_t i = 0; i < slots; i++)
        in_fold += *fold_sum_at(fold, i) * weights[i];
    if (with_target) {
        in_all -= ridge_output_total(downdate->whole, output);
        in_fold -= fold->outputs[output].sum;
    }
    double mean = in_all / downdate->rows;
    double others_mean = (in_all - in_fold) / (downdate->rows - fold->weight);
    triangle_multiply(&fold->products, slots, weights, slope, descent_of(downdate, index)->scratch);
    for (size_t i = 0; i < slots; i++) {
        double cross = with_target ? *fold_cross_at(fold, output, i) : 0;
        slope[i] = downdate->used[i] * (slope[i] - cross - *fold_sum_at(fold, i) * others_mean +
                                        downdate->totals[i] * (others_mean - mean));
    }
}

static void start(void *context, size_t fold, unsigned worker)
{
    (void)worker;
    Downdate *downdate = context;
    Descent *descent = descent_of(downdate, fold);
    *descent = fresh_descent(downdate, fold);
    for (size_t i = 0; i < downdate->slots; i++)
        descent->weights[i] = ridge_weight(downdate->whole, downdate->output, i);
    fold_slope(downdate, fold, descent->weights, true, descent->residual);
}

void downdate_start(Downdate *downdate, const Ridge *whole)
{
    downdate->whole = whole;
    downdate->slots = whole->system.size;
    downdate->steps = 0;
    downdate->rows = whole->rows;
    memcpy(downdate->totals, whole->totals, downdate->slots * sizeof(double));
    memcpy(downdate->used, whole->used, downdate->slots * sizeof(double));
    for (downdate->output = 0; downdate->output < downdate->sums->output_count; downdate->output++)
        pool_run(downdate->sums->pool, start, downdate, downdate->fold_count);
}

static void precondition(Downdate *downdate)
{
    memset(downdate->sides, 0, panels_for(downdate->slots) * BLOCK * sizeof(double));
    for (size_t fold = 0; fold < downdate->fold_count; fold++) {
        const Descent *descent = descent_of(downdate, fold);
        for (size_t i = 0; descent->moving && i < downdate->slots; i++)
            downdate->sides[i * PANEL + fold] = descent->residual[i];
    }
    cholesky_solve(&downdate->whole->system, downdate->sides);
}

/* Takes the next direction from the preconditioned residual. False if it has arrived. */
static bool turn(Descent *descent, const double *solved, size_t slots)
{
    double square = 0;
    for (size_t i = 0; i < slots; i++)
        square += descent->residual[i] * solved[i * PANEL];
    if (descent->first_square == 0)
        descent->square = descent->first_square = square;
    if (!(square > ARRIVED * descent->first_square))
        return false;
    double kept = square / descent->square;
    descent->square = square;
    for (size_t i = 0; i < slots; i++) {
        descent->direction[i] = solved[i * PANEL] + kept * descent->direction[i];
        descent->whole_image[i] = descent->residual[i] + kept * descent->whole_image[i];
    }
    return true;
}

static void step(void *context, size_t fold, unsigned worker)
{
    (void)worker;
    Downdate *downdate = context;
    Descent *descent = descent_of(downdate, fold);
    size_t slots = downdate->slots;
    descent->moving = descent->moving && turn(descent, downdate->sides + fold, slots);
    if (!descent->moving)
        return;
    fold_slope(downdate, fold, descent->direction, false, descent->image);
    for (size_t i = 0; i < slots; i++)
        descent->image[i] = descent->whole_image[i] - descent->image[i];
    double curvature = dot(descent->direction, descent->image, slots);
    if (!(curvature > 0)) /* only by rounding: the descent then never arrives */
        return;
    const DenseKernels *kernels = dense_kernels();
    double length = descent->square / curvature;
    kernels->add_multiple(descent->weights, length, descent->direction, slots);
    kernels->add_multiple(descent->residual, -length, descent->image, slots);
}

static bool any_is_moving(Downdate *downdate)
{
    for (size_t fold = 0; fold < downdate->fold_count; fold++)
        if (descent_of(downdate, fold)->moving)
            return true;
    return false;
}

DowndateState downdate_advance(Downdate *downdate)
{
    size_t outputs = downdate->sums->output_count;
    bool moving = false;
    for (downdate->output = 0; downdate->output < outputs; downdate->output++) {
        for (int i = 0; i < STEPS_AT_ONCE && any_is_moving(downdate); i++) {
            precondition(downdate);
            pool_run(downdate->sums->pool, step, downdate, downdate->fold_count);
        }
        moving |= any_is_moving(downdate);
    }
    downdate->steps += STEPS_AT_ONCE;
    if (!moving)
        return DOWNDATE_ARRIVED;
    return downdate->steps < affordable_steps(downdate->slots, outputs) ? DOWNDATE_MOVING
                                                                        : DOWNDATE_SPENT;
}
