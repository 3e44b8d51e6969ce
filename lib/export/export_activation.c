/* kernel/step_activations.h for one number at a time: the same operations, in the same order. */
#include "export/export_code.h"

#include "base/memory.h"
#include "kernel/step_coefficients.h"

enum { MOST_TERMS = 17 };

static double by_precision(const CSource *source, double f32, double f64)
{
    return source->precision == PRECISION_F32 ? f32 : f64;
}

static size_t terms_by_precision(const CSource *source, size_t f32, size_t f64)
{
    return source->precision == PRECISION_F32 ? f32 : f64;
}

static void add_basics(const CSource *source)
{
    c_add(source,
          "/* Volatile, so that no compiler fuses the product with a sum and rounds once less. */\n"
          "static inline @_real @_times(@_real a, @_real b)\n"
          "{\n"
          "    volatile @_real product = a * b;\n"
          "    return product;\n"
          "}\n\n"
          "static inline @_bits @_to_bits(@_real value)\n"
          "{\n"
          "    @_either either;\n"
          "    either.value = value;\n"
          "    return either.bits;\n"
          "}\n\n"
          "static inline @_real @_from_bits(@_bits bits)\n"
          "{\n"
          "    @_either either;\n"
          "    either.bits = bits;\n"
          "    return either.value;\n"
          "}\n\n"
          "static inline @_real @_magnitude(@_real value)\n"
          "{\n"
          "    return @_from_bits(@_to_bits(value) << 1 >> 1);\n"
          "}\n\n");
}

static void add_polynomial(const CSource *source, const char *name, const double *coefficients,
                           size_t terms)
{
    buffer_printf(source->out, "static inline %s_real %s_%s", source->prefix, source->prefix, name);
    c_add_with(source, "(@_real x)\n{\n    @_real sum = $;\n", &coefficients[terms - 1]);
    for (size_t i = terms - 1; i-- > 0;)
        c_add_with(source, "    sum = @_times(sum, x) + $;\n", &coefficients[i]);
    c_add(source, "    return sum;\n}\n\n");
}

static double rounder(const CSource *source)
{
    return by_precision(source, 0x1.8p23, 0x1.8p52);
}

/* Leaves exp(-x) = power * (1 + fraction) for the caller's function to finish. */
static void add_split_exp(const CSource *source, const char *signature)
{
    double series[MOST_TERMS];
    double factorial = 1;
    size_t terms = terms_by_precision(source, 7, 13);
    for (size_t i = 0; i < terms; i++) {
        factorial *= (double)(i + 1);
        series[i] = 1 / factorial;
    }
    add_polynomial(source, "exp_series", series, terms);
    c_add(source, signature);
    c_add_with(source,
               "    @_real rounded = @_times(-x, $) + $;\n"
               "    @_real whole = rounded - $;\n"
               "    @_real rest = -x - @_times(whole, $) - @_times(whole, $);\n"
               "    @_real power = @_from_bits((@_to_bits(rounded) << @_FRACTION_BITS) + "
               "@_to_bits(1));\n"
               "    @_real fraction = @_times(rest, @_exp_series(rest));\n",
               (double[]){1.4426950408889634, rounder(source), rounder(source),
                          by_precision(source, 0x1.62ep-1, 0x1.62e42feep-1),
                          by_precision(source, 0x1.0bfbe8p-15, 0x1.a39ef35793c76p-33)});
}

static void add_exp_of_minus(const CSource *source)
{
    add_split_exp(source, "static inline @_real @_exp_of_minus(@_real x)\n{\n");
    c_add(source, "    return @_times(power, fraction + 1);\n}\n\n");
}

#define ACTIVATE "static inline @_real @_activate(@_real z)\n{\n"
#define DISTANCE "    @_real x = 40 < @_magnitude(z) ? 40 : @_magnitude(z);\n"
#define RELU "(z < 0 ? 0 : z)"

static void add_tanh(const CSource *source)
{
    if (source->precision == PRECISION_F32) {
        add_polynomial(source, "above", tanh_above, COUNT_OF(tanh_above));
        add_polynomial(source, "below", tanh_below, COUNT_OF(tanh_below));
        c_add(source, ACTIVATE "    @_real x = 8 < z ? 8 : z < -8 ? -8 : z;\n"
                               "    @_real square = @_times(x, x);\n"
                               "    return @_times(x, @_above(square)) / @_below(square);\n");
        return;
    }
    add_split_exp(source, ACTIVATE "    @_real x = 40 < @_magnitude(z + z) ? 40 : "
                                   "@_magnitude(z + z);\n");
    c_add(source, "    @_real drop = (1 - power) - @_times(power, fraction);\n"
                  "    return @_from_bits(@_to_bits(drop / (2 - drop)) | "
                  "(@_to_bits(z) >> @_SIGN_BIT << @_SIGN_BIT));\n");
}

static void add_sigmoid(const CSource *source)
{
    add_exp_of_minus(source);
    c_add(source, ACTIVATE DISTANCE "    @_real decay = @_exp_of_minus(x);\n"
                                    "    return (z < 0 ? decay : 1) / (1 + decay);\n");
}

static void add_softplus(const CSource *source)
{
    double series[MOST_TERMS];
    size_t terms = terms_by_precision(source, 7, 16);
    for (size_t i = 0; i < terms; i++)
        series[i] = 2 / (double)(2 * i + 1);
    add_exp_of_minus(source);
    add_polynomial(source, "log_series", series, terms);
    c_add(source, ACTIVATE DISTANCE "    @_real decay = @_exp_of_minus(x);\n"
                                    "    @_real ratio = decay / (2 + decay);\n"
                                    "    return " RELU
                                    " + @_times(ratio, @_log_series(@_times(ratio, ratio)));\n");
}

static void add_silu(const CSource *source)
{
    add_exp_of_minus(source);
    c_add(source, ACTIVATE DISTANCE "    @_real decay = @_exp_of_minus(x);\n"
                                    "    return " RELU " - @_times(x, decay) / (1 + decay);\n");
}

static void add_gelu(const CSource *source)
{
    add_exp_of_minus(source);
    if (source->precision == PRECISION_F32)
        add_polynomial(source, "tail", gelu_tail_f32, COUNT_OF(gelu_tail_f32));
    else
        add_polynomial(source, "tail", gelu_tail_f64, COUNT_OF(gelu_tail_f64));
    c_add_with(source,
               ACTIVATE "    @_real x = $ < @_magnitude(z) ? $ : @_magnitude(z);\n"
                        "    @_real ratio = @_tail((x - 4) / (x + 4));\n"
                        "    @_real decay = @_exp_of_minus(@_times(@_times(x, x), $));\n"
                        "    return " RELU " - @_times(@_times(x, ratio), decay);\n",
               (double[]){8.875, 8.875, 0.5});
}

static void add_sine(const CSource *source)
{
    double series[MOST_TERMS];
    double factorial = 1;
    size_t terms = terms_by_precision(source, 7, 11);
    for (size_t i = 0; i < terms; i++) {
        series[i] = 1 / factorial;
        factorial *= -(double)((2 * i + 2) * (2 * i + 3));
    }
    add_polynomial(source, "sine_series", series, terms);
    c_add_with(source,
               ACTIVATE
               "    const @_real limit = $;\n"
               "    @_real x = limit < z ? limit : z < -limit ? -limit : z;\n"
               "    @_real rounded = @_times(x, $) + $;\n"
               "    @_real half_turns = rounded - $;\n"
               "    @_real rest = x - @_times(half_turns, $) -\n"
               "        @_times(half_turns, $) - @_times(half_turns, $);\n"
               "    @_real value = @_times(rest, @_sine_series(@_times(rest, rest)));\n"
               "    return @_from_bits(@_to_bits(value) ^ (@_to_bits(rounded) << @_SIGN_BIT));\n",
               (double[]){by_precision(source, 1e6, 1e14), 0.3183098861837907, rounder(source),
                          rounder(source), by_precision(source, 0x1.92p+1, 0x1.921fb5p+1),
                          by_precision(source, 0x1.fb4p-11, 0x1.110b46p-25),
                          by_precision(source, 0x1.4442d2p-23, 0x1.1a62633145c07p-53)});
}

void export_add_activation(const CSource *source, Activation activation)
{
    add_basics(source);
    switch (activation) {
    case ACTIVATION_TANH:
        add_tanh(source);
        break;
    case ACTIVATION_RELU:
        c_add(source, ACTIVATE "    return " RELU ";\n");
        break;
    case ACTIVATION_LEAKY_RELU:
        c_add_with(source,
                   ACTIVATE "    @_real least = @_times(z, $);\n"
                            "    return z < least ? least : z;\n",
                   (double[]){LEAKY_SLOPE});
        break;
    case ACTIVATION_SIGMOID:
        add_sigmoid(source);
        break;
    case ACTIVATION_SOFTPLUS:
        add_softplus(source);
        break;
    case ACTIVATION_GELU:
        add_gelu(source);
        break;
    case ACTIVATION_SILU:
        add_silu(source);
        break;
    case ACTIVATION_SIN:
        add_sine(source);
        break;
    case ACTIVATION_ABS:
        c_add(source, ACTIVATE "    return @_magnitude(z);\n");
        break;
    case ACTIVATION_IDENTITY:
    case ACTIVATION_COUNT:
        c_add(source, ACTIVATE "    return z;\n");
        break;
    }
    c_add(source, "}\n\n");
}
