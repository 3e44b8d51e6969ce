#include "fit/fold.h"

#include <math.h>

#include "base/memory.h"

bool fold_allocate(Fold *fold, size_t slots, size_t most_outputs, Error *error)
{
    fold->outputs = allocate(most_outputs, sizeof *fold->outputs, error);
    return fold->outputs && triangle_allocate(&fold->products, slots, most_outputs + 1, error);
}

void fold_free(Fold *fold)
{
    triangle_free(&fold->products);
    free(fold->outputs);
    *fold = (Fold){0};
}

void fold_clear(Fold *fold)
{
    fold->rows = 0;
    fold->weight = 0;
    triangle_clear(&fold->products);
    memset(fold->outputs, 0, fold_output_count(fold) * sizeof *fold->outputs);
}

void fold_add(Fold *sum, const Fold *more)
{
    sum->rows += more->rows;
    sum->weight += more->weight;
    triangle_add(&sum->products, &more->products);
    for (size_t i = 0; i < fold_output_count(more); i++) {
        sum->outputs[i].sum += more->outputs[i].sum;
        sum->outputs[i].squares += more->outputs[i].squares;
        sum->outputs[i].persistence_rows += more->outputs[i].persistence_rows;
        sum->outputs[i].persistence_squares += more->outputs[i].persistence_squares;
    }
}

/* Adds to a sum of products a*b what shifting both factors adds. */
static void shift_product(double *product, double rows, double sum_a, double shift_a, double sum_b,
                          double shift_b)
{
    *product += shift_a * (sum_b + rows * shift_b) + sum_a * shift_b;
}

static void shift_squares(double *squares, double rows, double sum, double shift)
{
    shift_product(squares, rows, sum, shift, sum, shift);
    if (*squares < 0)
        *squares = 0;
}

void fold_shift(Fold *fold, const double *shifts)
{
    size_t slots = fold->products.size;
    double rows = fold->weight;
    for (size_t i = 0; i < fold_output_count(fold); i++) {
        OutputSums *output = &fold->outputs[i];
        double shift = shifts[slots + i];
        for (size_t j = 0; j < slots; j++)
            shift_product(fold_cross_at(fold, i, j), rows, output->sum, shift,
                          *fold_sum_at(fold, j), shifts[j]);
        shift_squares(&output->squares, rows, output->sum, shift);
        output->sum += rows * shift;
    }
    for (size_t i = slots; i-- > 0;) {
        double *sum = fold_sum_at(fold, i);
        for (size_t j = 0; j < i; j++)
            shift_product(triangle_at(&fold->products, i, j), rows, *sum, shifts[i],
                          *fold_sum_at(fold, j), shifts[j]);
        shift_squares(triangle_at(&fold->products, i, i), rows, *sum, shifts[i]);
        *sum += rows * shifts[i];
    }
}

/* The squares bound all the other sums. */
bool fold_is_finite(const Fold *fold)
{
    double squares = 0;
    for (size_t i = 0; i < fold->products.size; i++)
        squares += *triangle_at(&fold->products, i, i);
    for (size_t i = 0; i < fold_output_count(fold); i++)
        squares += fold->outputs[i].squares + fold->outputs[i].persistence_squares;
    return isfinite(squares);
}
