#include "fit/ridge.h"

#include <float.h>
#include <math.h>

#include "base/memory.h"
#include "num/cholesky.h"

/* What is left of a feature's sum of squares is taken for rounding when it is below this share. */
#define NOISE_SHARE 1e-13

bool ridge_allocate(Ridge *ridge, const Sums *sums, Error *error)
{
    *ridge = (Ridge){.sums = sums, .most_slots = sums->slot_count};
    if (!triangle_allocate(&ridge->system, sums->slot_count, sums->output_count + 1, error))
        return false;
    ridge->totals = allocate(triangle_panel_count(&ridge->system), PANEL * sizeof(double), error);
    ridge->used = allocate(triangle_panel_count(&ridge->system), PANEL * sizeof(double), error);
    return ridge->totals && ridge->used;
}

void ridge_free(Ridge *ridge)
{
    triangle_free(&ridge->system);
    free(ridge->totals);
    free(ridge->used);
    *ridge = (Ridge){0};
}

/* The rows that are fitted: `share` is 1 if `out` is left out, and else 0. */
typedef struct {
    const Fold *all, *out;
    double share;
} Training;

static size_t output_row(const Sums *sums, size_t output)
{
    return round_up(sums->slot_count, PANEL) + 1 + output;
}

static double product(const Training *training, size_t a, size_t b)
{
    size_t row = max_size(a, b), column = min_size(a, b);
    return *triangle_at(&training->all->products, row, column) -
           training->share * *triangle_at(&training->out->products, row, column);
}

static double centred(const Ridge *ridge, const Training *training, size_t a, size_t b)
{
    return product(training, a, b) - ridge->totals[a] * (ridge->totals[b] / ridge->rows);
}

static double noise(const Training *training, size_t slot)
{
    return NOISE_SHARE * *triangle_at(&training->all->products, slot, slot);
}

static double slot_penalty(const Sums *sums, Penalty penalty, size_t slot)
{
    PenaltyGroup group = sums_slot_group(sums, slot);
    return group == GROUP_COUNT ? INFINITY : penalty.on[group];
}

size_t ridge_slot_count(const Ridge *ridge, Penalty penalty)
{
    const Sums *sums = ridge->sums;
    return isinf(penalty.on[GROUP_UNITS]) && sums->blocks.in_group[GROUP_MIXERS] == 0
               ? round_up(sums->slots.group_end[GROUP_TAPS], PANEL)
               : ridge->most_slots;
}

/* A constant feature is left out, because all that centring leaves of it is rounding. */
static void choose_rows(Ridge *ridge, const Training *training, Penalty penalty)
{
    const Sums *sums = ridge->sums;
    ridge->system.size = ridge_slot_count(ridge, penalty);
    ridge->rows = training->all->weight - training->share * training->out->weight;
    for (size_t slot = 0; slot < sums->slot_count; slot++) {
        ridge->totals[slot] = product(training, round_up(sums->slot_count, PANEL), slot);
        ridge->used[slot] = !isinf(slot_penalty(sums, penalty, slot)) &&
                            centred(ridge, training, slot, slot) > noise(training, slot);
    }
    for (size_t i = 0; i < sums->output_count; i++) {
        ridge->totals[output_row(sums, i)] =
            training->all->outputs[i].sum - training->share * training->out->outputs[i].sum;
        ridge->used[output_row(sums, i)] = 1;
    }
}

static void centre_panel(const Ridge *ridge, const Training *training, size_t panel,
                         double *restrict cells, size_t columns)
{
    const double *all = triangle_panel(&training->all->products, panel);
    const double *out = triangle_panel(&training->out->products, panel);
    const double *totals = ridge->totals + panel * PANEL, *used = ridge->used + panel * PANEL;
    double share = training->share;
    for (size_t j = 0; j < columns; j++, cells += PANEL, all += PANEL, out += PANEL) {
        double mean = ridge->totals[j] / ridge->rows, column_used = ridge->used[j];
#pragma GCC unroll 4
        for (size_t i = 0; i < PANEL; i++)
            cells[i] = (all[i] - share * out[i] - totals[i] * mean) * (used[i] * column_used);
    }
}

static void build_system(Ridge *ridge, const Training *training, Penalty penalty)
{
    const Triangle *system = &ridge->system;
    size_t square = panels_for(system->size),
           skipped = panels_for(ridge->sums->slot_count) - square;
    for (size_t panel = 0; panel < triangle_panel_count(system); panel++)
        centre_panel(ridge, training, panel < square ? panel : panel + skipped,
                     triangle_panel(system, panel), min_size(panel + 1, square) * PANEL);
    bool standardised = recipe_pools(&ridge->sums->spec->recipe);
    for (size_t slot = 0; slot < system->size; slot++) {
        double *diagonal = triangle_at(system, slot, slot);
        double unit = standardised ? *diagonal / ridge->rows + FAINT_VARIANCE : 1;
        *diagonal += ridge->used[slot] > 0 ? unit * slot_penalty(ridge->sums, penalty, slot) : 1;
    }
}

/* The input whose newest tap this output is to be fitted as a change from. */
static uint32_t anchor_input(const Sums *sums, Penalty penalty, size_t output)
{
    const Goal *goal = sums->goal;
    if (penalty.mode == PENALTY_RIDGE || goal->classify ||
        sums->blocks.at[BLOCK_TAPS].size.width == 0 ||
        goal->horizons[output % goal->horizon_count] == 0)
        return NOT_AN_INPUT;
    const Target *target = &goal->targets[output / goal->horizon_count];
    return target->angle ? NOT_AN_INPUT : target->input;
}

static double *weight_at(const Ridge *ridge, size_t output, size_t slot)
{
    return triangle_extra_at(&ridge->system, output + 1, slot);
}

static void subtract_anchors(Ridge *ridge, const Training *training, Penalty penalty)
{
    for (size_t i = 0; i < ridge->sums->output_count; i++) {
        uint32_t anchor = anchor_input(ridge->sums, penalty, i);
        for (size_t slot = 0; anchor != NOT_AN_INPUT && slot < ridge->system.size; slot++)
            *weight_at(ridge, i, slot) -=
                ridge->used[slot] * ridge->sums->spec->inputs[anchor].scale *
                centred(ridge, training, slot, ridge->sums->slots.first[BLOCK_TAPS] + anchor);
    }
}

static void restore_anchors(Ridge *ridge, Penalty penalty)
{
    for (size_t i = 0; i < ridge->sums->output_count; i++) {
        uint32_t anchor = anchor_input(ridge->sums, penalty, i);
        if (anchor != NOT_AN_INPUT)
            *weight_at(ridge, i, ridge->sums->slots.first[BLOCK_TAPS] + anchor) +=
                ridge->sums->spec->inputs[anchor].scale;
    }
}

/* Rounding can let a singular matrix be factored, and the weights would then be noise. */
static bool unpenalised_are_independent(const Ridge *ridge, const Training *training,
                                        Penalty penalty)
{
    for (size_t slot = 0; slot < ridge->system.size; slot++) {
        double reciprocal = *triangle_at(&ridge->system, slot, slot);
        if (slot_penalty(ridge->sums, penalty, slot) == 0 &&
            (ridge->used[slot] == 0 || noise(training, slot) * reciprocal * reciprocal > 1))
            return false;
    }
    return true;
}

bool ridge_fit(Ridge *ridge, const Fold *all, const Fold *left_out, Penalty penalty, Pool *pool,
               const Reporter *reporter)
{
    Training training = {all, left_out ? left_out : all, left_out ? 1 : 0};
    choose_rows(ridge, &training, penalty);
    build_system(ridge, &training, penalty);
    subtract_anchors(ridge, &training, penalty);
    if (!cholesky_factor(&ridge->system, pool, reporter) ||
        !unpenalised_are_independent(ridge, &training, penalty))
        return false;
    cholesky_substitute(&ridge->system);
    restore_anchors(ridge, penalty);
    return true;
}

void ridge_adopt(Ridge *ridge, const Fold *all, const Fold *left_out, Penalty penalty,
                 const double *weights)
{
    choose_rows(ridge, &(Training){all, left_out, 1}, penalty);
    triangle_clear_extra(&ridge->system);
    for (size_t output = 0; output < ridge->sums->output_count; output++)
        for (size_t slot = 0; slot < ridge->system.size; slot++)
            *weight_at(ridge, output, slot) = *weights++;
}

double ridge_output_total(const Ridge *ridge, size_t output)
{
    return ridge->totals[output_row(ridge->sums, output)];
}

double ridge_weight(const Ridge *ridge, size_t output, size_t slot)
{
    /* Adding 0 turns -0 into 0. */
    return slot < ridge->system.size ? *weight_at(ridge, output, slot) + 0.0 : 0;
}

double ridge_intercept(const Ridge *ridge, size_t output)
{
    double total = ridge_output_total(ridge, output);
    for (size_t slot = 0; slot < ridge->system.size; slot++)
        total -= *weight_at(ridge, output, slot) * ridge->totals[slot];
    return total / ridge->rows;
}

/* The sum of (weights . features)^2 on the fold, for each row of a panel of weights. */
static void square_predictions(const Fold *fold, const double *weights, size_t slots,
                               double *squares)
{
    const DenseKernels *kernels = dense_kernels();
    memset(squares, 0, PANEL * sizeof *squares);
    for (size_t panel = 0; panel < panels_for(slots); panel++) {
        _Alignas(VECTOR_BYTES) double left_of_diagonal[BLOCK] = {0};
        const double *products = triangle_panel(&fold->products, panel);
        kernels->add_products(&(Tile){.count = 1,
                                      .depth = panel * PANEL,
                                      .left = {weights},
                                      .right = products,
                                      .blocks = {left_of_diagonal}});
        const double *own = weights + panel * BLOCK, *diagonal = products + panel * BLOCK;
        for (size_t j = 0; j < PANEL; j++) {
            double *sums = left_of_diagonal + j * PANEL;
            for (size_t k = 0; k < j; k++)
                for (size_t i = 0; i < PANEL; i++)
                    sums[i] += own[k * PANEL + i] * diagonal[k * PANEL + j];
            for (size_t i = 0; i < PANEL; i++)
                squares[i] += own[j * PANEL + i] *
                              (2 * sums[i] + own[j * PANEL + i] * diagonal[j * PANEL + j]);
        }
    }
}

/* The terms nearly cancel in a close fit, so their rounding is counted as error too. */
static double squared_error(const Ridge *ridge, const Fold *fold, size_t output, double predicted)
{
    const OutputSums *wanted = &fold->outputs[output];
    double intercept = ridge_intercept(ridge, output);
    double cross = 0, sum = 0, magnitude = wanted->squares;
    for (size_t slot = 0; slot < ridge->system.size; slot++) {
        double weight = *weight_at(ridge, output, slot);
        cross += weight * *fold_cross_at(fold, output, slot);
        sum += weight * *fold_sum_at(fold, slot);
        magnitude += weight * (weight * *triangle_at(&fold->products, slot, slot));
    }
    double squares = wanted->squares - 2 * cross + predicted +
                     intercept * (fold->weight * intercept + 2 * (sum - wanted->sum));
    return (squares < 0 ? 0 : squares) + DBL_EPSILON * magnitude;
}

void ridge_score(const Ridge *ridge, const Fold *fold, double *squares)
{
    const Triangle *system = &ridge->system;
    double predicted[PANEL] = {0};
    for (size_t row = 0; row < system->extra; row++) {
        if (row % PANEL == 0)
            square_predictions(fold, triangle_extra_at(system, row, 0), system->size, predicted);
        if (row > 0)
            squares[row - 1] = squared_error(ridge, fold, row - 1, predicted[row % PANEL]);
    }
}
