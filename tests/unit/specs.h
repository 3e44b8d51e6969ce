/* Specs and running reservoirs for the tests of the kinds. */
#ifndef ESN_TESTS_SPECS_H
#define ESN_TESTS_SPECS_H

#include "base/memory.h"
#include "check.h"
#include "info/dump.h"
#include "reservoir/block_units.h"
#include "reservoir/generate.h"
#include "reservoir/reservoir.h"

static inline Recipe recipe_of(Kind kind, Precision precision, unsigned units)
{
    Recipe recipe = recipe_blank();
    recipe.kind = kind;
    recipe.precision = precision;
    recipe.units = units;
    return recipe;
}

static inline void *zeroed(size_t count, size_t size)
{
    Error error;
    void *memory = allocate(count, size, &error);
    REQUIRE(memory);
    return memory;
}

static inline Spec spec_of(Recipe recipe, size_t inputs)
{
    Spec spec = {.recipe = recipe, .input_count = inputs};
    spec.inputs = zeroed(inputs, sizeof *spec.inputs);
    Error error;
    bool made =
        recipe_settle(&spec.recipe, inputs, NULL, &error) && spec_generate(&spec, NULL, &error);
    if (!made)
        puts(error.text);
    REQUIRE(made);
    return spec;
}

typedef struct {
    Reservoir *reservoir;
    void *state;
} Run;

static inline Run run_start(const Spec *spec)
{
    Error error;
    Run run = {reservoir_open(spec, &error), zeroed(reservoir_state_bytes(spec), 1)};
    REQUIRE(run.reservoir);
    return run;
}

static inline void run_finish(Run *run)
{
    reservoir_close(run->reservoir);
    free(run->state);
}

/* Row by row, as esn-info dumps it. */
static inline double *matrix_of(const Spec *spec, const char *name)
{
    size_t rows, columns;
    Error error;
    REQUIRE(spec_matrix_shape(spec, name, &rows, &columns, &error));
    double *matrix = zeroed(rows * columns, sizeof *matrix);
    for (size_t row = 0; row < rows; row++)
        spec_matrix_row(spec, name, row, matrix + row * columns);
    return matrix;
}

#endif
