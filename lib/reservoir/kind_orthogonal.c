/*
 * Ceni and Gallicchio's edge of stability network (ES2N): a sparse reservoir in which the part of
 * the state that does not leak away is turned by a random orthogonal matrix.
 */
#include <math.h>

#include "base/memory.h"
#include "reservoir/kind_classic.h"

#define DEFAULT_LEAK 0.05

static bool settle(Recipe *recipe, size_t inputs, const Reporter *reporter, Error *error)
{
    if (isnan(recipe->leak.low))
        recipe->leak = (Range){DEFAULT_LEAK, DEFAULT_LEAK};
    return classic_settle(recipe, inputs, reporter, error);
}

static void shape(const Recipe *recipe, size_t inputs, Array *arrays)
{
    classic_shape(recipe, inputs, arrays);
    array_shape(&arrays[ARRAY_ORTHOGONAL], recipe->units, recipe->units);
}

/* Gram-Schmidt on normal rows makes all such matrices equally likely. */
static bool draw_orthogonal(Spec *spec, const Reporter *reporter, Error *error)
{
    size_t units = spec->recipe.units;
    size_t stride = round_up(units, STEP_TILE);
    double *rows = allocate_vectors(units, stride * sizeof *rows, error);
    const StepKernel *kernel = step_kernel(cpu_kernel(), PRECISION_F64);
    Random random;
    random_start(&random, spec->recipe.seed, "orthogonal");
    for (size_t unit = 0; rows && unit < units; unit++) {
        double *row = rows + unit * stride;
        for (size_t i = 0; i < units; i++)
            row[i] = random_normal(&random);
        for (size_t other = 0; other < unit; other++) {
            const double *earlier = rows + other * stride;
            double shared = kernel->dot(earlier, row, units);
            for (size_t i = 0; i < units; i++)
                row[i] -= shared * earlier[i];
        }
        double length = sqrt(kernel->dot(row, row, units));
        for (size_t i = 0; i < units; i++)
            weight_set(spec, ARRAY_ORTHOGONAL, unit, i, row[i] /= length);
        report_progress(reporter, "drawing", (double)unit + 1, (double)units);
    }
    free(rows);
    return rows != NULL;
}

static bool draw(Spec *spec, const Reporter *reporter, Error *error)
{
    return kind_sparse.draw(spec, reporter, error) && draw_orthogonal(spec, reporter, error);
}

const KindRules kind_orthogonal = {
    .wiring = WIRING_LISTED,
    .default_links = 10,
    .settle = settle,
    .shape = shape,
    .draw = draw,
};
