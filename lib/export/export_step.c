/*
 * The arithmetic of reservoir/kind.h, of the readout's product in kernel/dense.c, and the rules for
 * inputs in flow/stepper.c. Scratch space is in the state: an array on the stack would make some
 * compilers call the C library's stack protector. A loop that fills or copies writes through a
 * volatile pointer, or they would turn it into memset or memmove.
 */
#include "export/export_code.h"

#include "reservoir/decoder.h"

_Static_assert(DOT_LANES == 32 && PANEL == 8 && STEP_DOT_LANES == 16 && STEP_DOT_BLOCK == 1024,
               "the exported sums must follow the kernels' order");

static void add_helpers(const CSource *source)
{
    c_add_with(source,
               "static inline void @_copy(volatile @_real *to, const @_real *from, int count)\n"
               "{\n"
               "    for (int i = 0; i < count; i++)\n"
               "        to[i] = from[i];\n"
               "}\n\n"
               "static inline @_real @_narrow(double x)\n"
               "{\n"
               "    if (x > -7.888609052210118e-31 && x < 7.888609052210118e-31)\n"
               "        return 0;\n"
               "    return (@_real)(x > 1e30 ? 1e30 : x < -1e30 ? -1e30 : x);\n"
               "}\n\n"
               "static inline void @_store(@_state *state, int unit, @_real value)\n"
               "{\n"
               "    @_real size = @_magnitude(value);\n"
               "    if (!(size <= $))\n"
               "        state->status = @_DIVERGED;\n"
               "    state->features[unit] = size < $ ? 0 : value;\n"
               "}\n\n",
               (double[]){STEP_HUGE, STEP_TINY});
}

static const char *source_of_link(Wiring wiring)
{
    if (wiring == WIRING_DIAGONALS)
        return "            int source = i + (int)@_sources[0][k];\n"
               "            source -= source < @_UNITS ? 0 : @_UNITS;\n";
    if (wiring == WIRING_LISTED)
        return "            int source = (int)@_sources[k][i];\n";
    return "            int source = k;\n";
}

static void add_classic_advance(const CSource *source, Wiring wiring)
{
    c_add(source, "static inline void @_advance(@_state *state)\n"
                  "{\n"
                  "    @_copy(state->previous, state->features, @_UNITS);\n"
                  "    for (int i = 0; i < @_UNITS; i++) {\n"
                  "        @_real z = @_bias[0][i];\n"
                  "        for (int j = 0; j < @_INPUTS; j++)\n"
                  "            z += @_times(@_drive[j][i], state->scaled[j]);\n"
                  "        for (int k = 0; k < @_LINKS; k++) {\n");
    c_add(source, source_of_link(wiring));
    c_add(source, "            z += @_times(@_feedback[k][i], state->previous[source]);\n"
                  "        }\n"
                  "        @_real kept = @_times(1 - @_leak[0][i], state->previous[i]);\n"
                  "        @_store(state, i, kept + @_times(@_leak[0][i], @_activate(z)));\n"
                  "    }\n"
                  "}\n\n");
}

static void add_decoder(const CSource *source, const Spec *spec)
{
    DecoderMatrix decoder = decoder_matrix(spec);
    c_add(source, "static inline double @_decode(@_state *state, int place)\n{\n");
    c_add(source, decoder.weights == &spec->arrays[ARRAY_INPUT]
                      ? "    const @_real *weights = @_drive[place];\n"
                      : "    const @_real *weights = @_feedback[place];\n");
    buffer_printf(source->out, "    const int count = %zu;\n", decoder.weights->columns);
    c_add(source, "    volatile @_real *parts = state->parts;\n"
                  "    double total = 0;\n"
                  "    for (int start = 0; start < count; start += 1024) {\n"
                  "        for (int lane = 0; lane < 16; lane++) {\n"
                  "            @_real sum = 0;\n"
                  "            for (int i = start + lane; i < count && i < start + 1024; i += 16)\n"
                  "                sum += @_times(weights[i], state->features[i]);\n"
                  "            parts[lane] = sum;\n"
                  "        }\n"
                  "        for (int half = 8; half > 0; half /= 2)\n"
                  "            for (int lane = 0; lane < half; lane++)\n"
                  "                parts[lane] = parts[lane] + parts[lane + half];\n"
                  "        total += (double)parts[0];\n"
                  "    }\n"
                  "    volatile double value = total * ");
    c_add_number(source->out, PRECISION_F64, decoder.factor);
    c_add(source, spec->arrays[ARRAY_INTERCEPT].rows
                      ? ";\n    return value + (double)@_shift[0][place];\n}\n\n"
                      : ";\n    return value;\n}\n\n");
}

static void add_papers_advance(const CSource *source, const Spec *spec)
{
    bool decodes = spec->recipe.kind == KIND_UNIVERSAL;
    if (decodes)
        add_decoder(source, spec);
    c_add(source, "static inline void @_advance(@_state *state)\n"
                  "{\n"
                  "    const int older = @_WINDOW - @_INPUTS;\n");
    c_add(source, decodes ? "    for (int j = 0; j < older; j++)\n"
                            "        state->window[j] = @_narrow(@_decode(state, j + @_INPUTS));\n"
                          : "    @_copy(state->window, state->window + @_INPUTS, older);\n");
    c_add(source, "    @_copy(state->window + older, state->scaled, @_INPUTS);\n"
                  "    for (int i = 0; i < @_UNITS; i++) {\n"
                  "        @_real z = @_bias[0][i];\n"
                  "        for (int j = 0; j < @_WINDOW; j++)\n"
                  "            z += @_times(@_drive[j][i], state->window[j]);\n"
                  "        @_store(state, i, @_activate(z));\n"
                  "    }\n"
                  "}\n\n");
}

static void add_prediction(const CSource *source)
{
    c_add(source,
          "static inline double @_sum(const @_state *state, int output, int first, int end, "
          "int stride)\n"
          "{\n"
          "    double sum = 0;\n"
          "    for (int i = first; i < end; i += stride) {\n"
          "        volatile double product = @_readout[output][i] * (double)state->features[i];\n"
          "        sum += product;\n"
          "    }\n"
          "    return sum;\n"
          "}\n\n"
          "/* The terms are added in the order of esn-apply's vector code. */\n"
          "static inline double @_predict(@_state *state, int output)\n"
          "{\n"
          "    const int whole = @_FEATURES / 8 * 8;\n"
          "    volatile double *lanes = state->lanes;\n"
          "    for (int lane = 0; lane < 32; lane++)\n"
          "        lanes[lane] = @_sum(state, output, lane, whole, 32);\n"
          "    for (int half = 16; half > 0; half /= 2)\n"
          "        for (int lane = 0; lane < half; lane++)\n"
          "            lanes[lane] = lanes[lane] + lanes[lane + half];\n"
          "    double rest = @_sum(state, output, whole, @_FEATURES, 1);\n"
          "    return @_intercepts[0][output] + (lanes[0] + rest);\n"
          "}\n\n");
}

static void add_inputs(const CSource *source, MissingRule missing)
{
    c_add(source, "static inline @_status @_check(const double *inputs)\n"
                  "{\n"
                  "    @_status status = @_READY;\n"
                  "    for (int j = 0; j < @_INPUTS; j++) {\n"
                  "        double centred = inputs[j] - @_scaling[j][0];\n"
                  "        if (centred > @_scaling[j][3] || -centred > @_scaling[j][3])\n"
                  "            return @_REFUSED;\n");
    if (missing != MISSING_HOLD) {
        c_add(source, "        if (inputs[j] != inputs[j])\n");
        c_add(source, missing == MISSING_SKIP ? "            status = @_SKIPPED;\n"
                                              : "            return @_REFUSED;\n");
    }
    c_add(source,
          "    }\n"
          "    return status;\n"
          "}\n\n"
          "/* A missing value leaves the one before it in place. */\n"
          "static inline void @_take(@_state *state, int j, double value)\n"
          "{\n"
          "    if (value == value)\n"
          "        state->scaled[j] = @_narrow((value - @_scaling[j][0]) / @_scaling[j][1]);\n"
          "}\n\n");
}

static void add_reset(const CSource *source, const Spec *spec)
{
    c_add(source, "static inline void @_reset(@_state *state)\n"
                  "{\n"
                  "    volatile @_state *cleared = state;\n"
                  "    for (int i = 0; i < @_FEATURES; i++)\n"
                  "        cleared->features[i] = 0;\n");
    if (recipe_is_papers(&spec->recipe))
        c_add(source, "    for (int j = 0; j < @_WINDOW; j++)\n"
                      "        cleared->window[j] = 0;\n");
    c_add(source, "    for (int j = 0; j < @_INPUTS; j++)\n"
                  "        @_take(state, j, @_scaling[j][2]);\n"
                  "    state->washout_left = @_WASHOUT;\n"
                  "    state->status = @_WARMING;\n"
                  "    (void)@_input_names;\n"
                  "    (void)@_output_names;\n"
                  "}\n\n");
}

static void add_step(const CSource *source, const Spec *spec)
{
    c_add(source,
          "static inline int @_step(@_state *state, const double *inputs, double *outputs)\n"
          "{\n"
          "    if (state->status == @_DIVERGED)\n"
          "        return 0;\n"
          "    int warming = state->washout_left > 0;\n"
          "    if (warming)\n"
          "        state->washout_left--;\n"
          "    state->status = @_check(inputs);\n"
          "    if (state->status != @_READY)\n"
          "        return 0;\n"
          "    for (int j = 0; j < @_INPUTS; j++)\n"
          "        @_take(state, j, inputs[j]);\n"
          "    @_advance(state);\n"
          "    if (state->status == @_DIVERGED)\n"
          "        return 0;\n");
    if (spec->recipe.taps > 0)
        c_add(source, "    volatile @_real *taps = state->features + @_UNITS;\n"
                      "    for (int i = @_FEATURES - @_UNITS - 1; i >= @_INPUTS; i--)\n"
                      "        taps[i] = taps[i - @_INPUTS];\n"
                      "    @_copy(taps, state->scaled, @_INPUTS);\n");
    c_add(source, "    for (int output = 0; output < @_OUTPUTS; output++)\n"
                  "        outputs[output] = @_predict(state, output);\n"
                  "    if (warming)\n"
                  "        state->status = @_WARMING;\n"
                  "    return !warming;\n"
                  "}\n\n");
}

static void add_label(const CSource *source)
{
    c_add(source, "static inline const char *@_label(const double *scores)\n"
                  "{\n"
                  "    int best = 0;\n"
                  "    for (int i = 1; i < @_OUTPUTS; i++)\n"
                  "        if (scores[i] > scores[best])\n"
                  "            best = i;\n"
                  "    return @_output_names[best];\n"
                  "}\n\n");
}

void export_add_step(const CSource *source, const Spec *spec, const Readout *readout)
{
    add_helpers(source);
    if (recipe_is_papers(&spec->recipe))
        add_papers_advance(source, spec);
    else
        add_classic_advance(source, kind_rules(spec->recipe.kind)->wiring);
    add_prediction(source);
    add_inputs(source, spec->missing);
    add_reset(source, spec);
    add_step(source, spec);
    if (readout->goal.classify)
        add_label(source);
}
