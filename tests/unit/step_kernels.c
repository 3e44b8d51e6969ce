/* Every kernel makes the reference's spec and states, to the byte, at odd sizes. */
#include "reservoir/kind.h"
#include "specs.h"

enum { ROWS = 37, MOST_INPUTS = 3 };

static void hash_arrays(Hasher *hasher, const Spec *spec)
{
    for (const Array *array = spec->arrays; array < spec->arrays + SPEC_ARRAYS; array++)
        for (size_t row = 0; row < array->rows; row++)
            hasher_add(hasher, array_row(array, row), array->columns * array->element_bytes);
}

/* Rows taken all at once must end in the same state as rows taken singly. */
static void check_rows_at_once(const Spec *spec, const double *inputs, const void *expected)
{
    double narrowed[ROWS * MOST_INPUTS];
    for (size_t i = 0; i < COUNT_OF(narrowed); i++)
        element_narrow(spec->recipe.precision, narrowed, i, inputs[i]);
    Error error;
    size_t stride = reservoir_row_stride(spec);
    char *states = allocate_vectors(ROWS + 1, stride, &error);
    REQUIRE(states);
    Run run = run_start(spec);
    CHECK(reservoir_step_rows(run.reservoir, run.state, narrowed, ROWS, states, stride) == ROWS);
    CHECK(memcmp(states + ROWS * stride, expected, reservoir_state_bytes(spec)) == 0);
    run_finish(&run);
    free(states);
}

static void hash_states(Hasher *hasher, const Spec *spec)
{
    double inputs[ROWS * MOST_INPUTS];
    Random random;
    random_start(&random, 1, "inputs");
    for (size_t i = 0; i < COUNT_OF(inputs); i++)
        inputs[i] = random_uniform(&random, -1, 1) * (i % 7 == 0 ? 1e-40 : i % 11 == 0 ? 50 : 1);
    Run run = run_start(spec);
    for (size_t row = 0; row < ROWS; row++) {
        CHECK(reservoir_step(run.reservoir, run.state, inputs + row * spec->input_count));
        hasher_add(hasher, run.state, reservoir_state_bytes(spec));
    }
    check_rows_at_once(spec, inputs, run.state);
    run_finish(&run);
}

static Digest digest_with(Kernel kernel, Recipe recipe, size_t inputs)
{
    cpu_force(kernel);
    Spec spec = spec_of(recipe, inputs);
    Hasher hasher;
    hasher_start(&hasher);
    hash_arrays(&hasher, &spec);
    hash_states(&hasher, &spec);
    spec_free(&spec);
    return hasher_finish(&hasher);
}

static void compare_kernels(Recipe recipe, size_t inputs)
{
    Digest reference = digest_with(KERNEL_REFERENCE, recipe, inputs);
    for (Kernel kernel = KERNEL_BASELINE; kernel < KERNEL_COUNT; kernel++) {
        if (!checks_have_kernel(kernel))
            continue;
        Digest digest = digest_with(kernel, recipe, inputs);
        if (!CHECK(digest_equal(&digest, &reference)))
            printf("%s differs for %s, %u units\n", kernel_names[kernel], kind_names[recipe.kind],
                   recipe.units);
    }
}

static void compare_sizes(Kind kind, Precision precision, const unsigned *sizes, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        Recipe recipe = recipe_of(kind, precision, sizes[i]);
        recipe.taps = (unsigned)(i * i % 23);
        if (kind == KIND_WINDOW)
            recipe.memory = (unsigned)(1 + i);
        compare_kernels(recipe, 1 + i % MOST_INPUTS);
    }
}

static void compare_precision(Precision precision)
{
    static const unsigned sizes[] = {1, 3, 17, 65, 2, 7, 8, 16, 31, 48, 63, 64, 128, 300, 1027};
    compare_sizes(KIND_SHIFT, precision, sizes, COUNT_OF(sizes));
    compare_sizes(KIND_RING, precision, sizes, COUNT_OF(sizes));
    compare_sizes(KIND_WINDOW, precision, sizes, COUNT_OF(sizes));
    compare_sizes(KIND_SPARSE, precision, sizes, 4);
    compare_kernels(recipe_of(KIND_SPARSE, precision, 300), 1);
    compare_kernels(recipe_of(KIND_SPARSE, precision, 1001), 1); /* too large to be routed */
    compare_sizes(KIND_DENSE, precision, sizes, 3);
    compare_kernels(recipe_of(KIND_ORTHOGONAL, precision, 67), 2);
    const Kind layered[] = {KIND_SHIFT, KIND_SPARSE, KIND_RING, KIND_DENSE, KIND_ORTHOGONAL};
    for (size_t i = 0; i < COUNT_OF(layered); i++) {
        Recipe recipe = recipe_of(layered[i], precision, layered[i] == KIND_SHIFT ? 193 : 49);
        recipe.layers = 3;
        compare_kernels(recipe, 2);
    }
    Recipe products = recipe_of(KIND_NVAR, precision, UNSET);
    products.degree = products.stride = 3;
    compare_kernels(products, 3);
    for (Activation activation = 0; activation < ACTIVATION_COUNT; activation++) {
        Recipe recipe = recipe_of(KIND_SHIFT, precision, 83);
        recipe.activation = activation;
        compare_kernels(recipe, 2);
    }
    for (Decoder decoder = DECODER_TRANSPOSE; decoder <= DECODER_EXACT; decoder++) {
        Recipe recipe = recipe_of(KIND_UNIVERSAL, precision, decoder == DECODER_FITTED ? 75 : 2071);
        recipe.decoder = decoder;
        recipe.memory = 3;
        recipe.taps = 2;
        compare_kernels(recipe, 2);
    }
}

int main(void)
{
    compare_precision(PRECISION_F32);
    compare_precision(PRECISION_F64);
    return checks_finish();
}
