/* Ends each implementation of dense.h: gathers its functions into the table KERNEL_NAME. */

static void pack_f32(double *column, size_t stride, const void *values, const double *origins,
                     size_t count)
{
    pack(PRECISION_F32, column, stride, values, origins, count);
}

static void pack_f64(double *column, size_t stride, const void *values, const double *origins,
                     size_t count)
{
    pack(PRECISION_F64, column, stride, values, origins, count);
}

static double dot_f32(const double *weights, const void *values, size_t count)
{
    return dot(PRECISION_F32, weights, values, count);
}

static double dot_f64(const double *weights, const void *values, size_t count)
{
    return dot(PRECISION_F64, weights, values, count);
}

const DenseKernels KERNEL_NAME = {
    .add_products = add_products,
    .add_exact_products = add_exact_products,
    .add_thin_products = add_thin_products,
    .subtract_products = subtract_products,
    .divide = divide,
    .substitute = substitute,
    .add_mirrored = add_mirrored,
    .add = add,
    .add_multiple = add_multiple,
    .add_multiples = add_multiples,
    .multiply_symmetric = multiply_symmetric,
    .pack = {pack_f32, pack_f64},
    .dot = {dot_f32, dot_f64},
};
