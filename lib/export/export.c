#include "export/export.h"

#include <float.h>
#include <math.h>

#include "base/memory.h"
#include "export/export_code.h"
#include "flow/input_reader.h"
#include "flow/output_names.h"
#include "format/readout_file.h"
#include "reservoir/kind.h"
#include "text/number.h"

enum {
    LONGEST_PREFIX = 40, /* C99 tells names apart by their first 63 characters */
    WRAP_COLUMN = 76,
    SCALING_COLUMNS = 4,
    POINTER_BYTES = 4,
    TABLES = SPEC_ARRAYS + 3,
};

/* A constant matrix. One without rows is left out. */
typedef struct {
    const char *name;
    Array array;
    bool indices;
} Table;

typedef struct {
    CSource source;
    const Spec *spec;
    const Readout *readout;
    Table tables[TABLES];
    TextList input_names, output_names;
} Exporter;

bool export_check_prefix(const char *prefix, Error *error)
{
    static const char letters[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ";
    size_t length = strlen(prefix);
    /* C and C++ reserve names that begin with an underscore or have two in a row. */
    bool ok = strspn(prefix, letters) > 0 && length <= LONGEST_PREFIX && !strstr(prefix, "__") &&
              prefix[length - 1] != '_';
    for (size_t i = 0; ok && i < length; i++)
        ok = strchr(letters, prefix[i]) || strchr("0123456789_", prefix[i]);
    return ok || FAIL_USAGE(error,
                            "--name: %s cannot begin a C name; give a letter, then letters and "
                            "digits with single underscores between them, %d in all at most",
                            QUOTED(prefix), LONGEST_PREFIX);
}

static Table doubles(const char *name, size_t rows, size_t columns, double *values)
{
    return (Table){name, {rows, columns, columns, sizeof(double), values}, false};
}

static void list_tables(Exporter *exporter, double *scaling)
{
    static const char *const names[SPEC_ARRAYS] = {
        [ARRAY_BIAS] = "bias",          [ARRAY_INPUT] = "drive",     [ARRAY_LEAK] = "leak",
        [ARRAY_RECURRENT] = "feedback", [ARRAY_SOURCES] = "sources", [ARRAY_INTERCEPT] = "shift",
    };
    const Spec *spec = exporter->spec;
    const Readout *readout = exporter->readout;
    for (size_t i = 0; i < spec->input_count; i++) {
        const SpecInput *input = &spec->inputs[i];
        double row[SCALING_COLUMNS] = {input->offset, input->scale, input->seen.mean,
                                       fmin(input_reach(input), DBL_MAX)};
        memcpy(scaling + i * SCALING_COLUMNS, row, sizeof row);
    }
    Table *table = exporter->tables;
    *table++ = doubles("scaling", spec->input_count, SCALING_COLUMNS, scaling);
    for (int i = 0; i < SPEC_ARRAYS; i++)
        *table++ = (Table){names[i], spec->arrays[i], i == ARRAY_SOURCES};
    *table++ = doubles("intercepts", 1, readout->output_count, readout->intercepts);
    *table = doubles("readout", readout->output_count, readout->feature_count, readout->weights);
}

static bool list_names(Exporter *exporter, Error *error)
{
    const Goal *goal = &exporter->readout->goal;
    bool ok = true;
    for (size_t i = 0; ok && i < exporter->spec->input_count; i++)
        ok = text_list_add(&exporter->input_names, span_of(exporter->spec->inputs[i].column.name),
                           error);
    if (goal->classify)
        return ok && text_list_add_all(&exporter->output_names, &exporter->readout->labels, error);
    Buffer name = {0};
    for (size_t i = 0; ok && i < goal_output_count(goal); i++) {
        name.length = 0;
        prediction_name_add(&name, goal->targets[i / goal->horizon_count].column.name,
                            goal->horizons[i % goal->horizon_count]);
        ok = buffer_check(&name, error) &&
             text_list_add(&exporter->output_names, buffer_span(&name), error);
    }
    buffer_free(&name);
    return ok;
}

static size_t cell_bytes(const Exporter *exporter, const Table *table)
{
    unsigned units = exporter->spec->recipe.units;
    if (!table->indices)
        return table->array.element_bytes;
    return units <= 1 << 8 ? 1 : units <= 1 << 16 ? 2 : 4;
}

static size_t names_bytes(const TextList *names)
{
    size_t bytes = 0;
    for (size_t i = 0; i < names->count; i++)
        bytes += POINTER_BYTES + round_up(strlen(names->items[i]) + 1, POINTER_BYTES);
    return bytes;
}

/* The state's size follows add_state. */
static Footprint measure(const Exporter *exporter)
{
    const Spec *spec = exporter->spec;
    size_t work =
        recipe_is_papers(&spec->recipe) ? spec->arrays[ARRAY_INPUT].rows : spec->recipe.units;
    size_t reals = spec_feature_count(spec) + spec->input_count + work +
                   (spec->recipe.kind == KIND_UNIVERSAL ? STEP_DOT_LANES : 0);
    size_t state = round_up(reals * precision_bytes(spec->recipe.precision), sizeof(double)) +
                   (1 + DOT_LANES) * sizeof(double);
    size_t constants = names_bytes(&exporter->input_names) + names_bytes(&exporter->output_names);
    for (const Table *table = exporter->tables; table < exporter->tables + TABLES; table++)
        constants += round_up(
            table->array.rows * table->array.columns * cell_bytes(exporter, table), sizeof(double));
    return (Footprint){state, constants, state + EXPORT_STACK_BYTES, constants + EXPORT_CODE_BYTES};
}

static void add_define(const Exporter *exporter, const char *name, size_t value)
{
    buffer_printf(exporter->source.out, "#define %s_%s %zu\n", exporter->source.prefix, name,
                  value);
}

static void add_opening(const Exporter *exporter, const Footprint *footprint)
{
    const CSource *source = &exporter->source;
    const Recipe *recipe = &exporter->spec->recipe;
    buffer_printf(source->out,
                  "/*\n"
                  " * An echo state network (%s, %u %s units, %s), written by esn-export.\n"
                  " * Its spec is %s.\n"
                  " *\n"
                  " * On a Cortex-M4 it needs at most:\n"
                  " *   RAM:   %zu bytes (state %zu, stack %d)\n"
                  " *   flash: %zu bytes (constants %zu, code %d)\n"
                  " * Each source file that calls it gets its own copy of the constants.\n"
                  " */\n",
                  kind_names[recipe->kind], recipe->units, activation_names[recipe->activation],
                  precision_names[recipe->precision], digest_hex(&exporter->spec->digest).text,
                  footprint->ram_bytes, footprint->state_bytes, EXPORT_STACK_BYTES,
                  footprint->flash_bytes, footprint->constant_bytes, EXPORT_CODE_BYTES);
    /* With the model in the guard, two models of one name clash instead of one hiding the other. */
    Digest fingerprint = readout_fingerprint(exporter->readout);
    DigestHex model = digest_hex(&fingerprint);
    buffer_printf(source->out, "#ifndef %s_H_%.8s\n#define %s_H_%.8s\n\n", source->prefix,
                  model.text, source->prefix, model.text);
    c_add(source,
          "#include <float.h>\n\n"
          "#if DBL_MANT_DIG != 53 || (defined __SIZEOF_INT__ && __SIZEOF_INT__ != 4)\n"
          "#error \"this model needs a 64-bit double and a 32-bit int\"\n"
          "#endif\n"
          "#if defined __FAST_MATH__ || defined __ASSOCIATIVE_MATH__ || defined "
          "__RECIPROCAL_MATH__ || \\\n"
          "    (defined __FINITE_MATH_ONLY__ && __FINITE_MATH_ONLY__)\n"
          "#error \"this model needs IEEE arithmetic; compile this file with -fno-fast-math\"\n"
          "#endif\n"
          "#if defined __FLT_EVAL_METHOD__ && (__FLT_EVAL_METHOD__ == 1 || __FLT_EVAL_METHOD__ == "
          "2)\n"
          "#error \"this model needs IEEE arithmetic; on 32-bit x86, use -msse2 -mfpmath=sse\"\n"
          "#endif\n\n");
}

static void add_sizes(const Exporter *exporter, const Footprint *footprint)
{
    const Spec *spec = exporter->spec;
    add_define(exporter, "INPUTS", spec->input_count);
    add_define(exporter, "OUTPUTS", exporter->readout->output_count);
    add_define(exporter, "WASHOUT", exporter->readout->goal.washout);
    add_define(exporter, "RAM_BYTES", footprint->ram_bytes);
    add_define(exporter, "FLASH_BYTES", footprint->flash_bytes);
    add_define(exporter, "UNITS", spec->recipe.units);
    add_define(exporter, "FEATURES", spec_feature_count(spec));
    if (recipe_is_papers(&spec->recipe))
        add_define(exporter, "WINDOW", spec->arrays[ARRAY_INPUT].rows);
    else
        add_define(exporter, "LINKS", spec->arrays[ARRAY_RECURRENT].rows);
}

/* Users' text appears here and nowhere else. */
static void add_names(const CSource *source, const char *declaration, const TextList *names)
{
    c_add(source, declaration);
    for (size_t i = 0; i < names->count; i++) {
        buffer_add_text(source->out, "    ");
        c_add_string(source->out, span_of(names->items[i]));
        buffer_add_text(source->out, ",\n");
    }
    buffer_add_text(source->out, "};\n");
}

static void add_state(const CSource *source, const Recipe *recipe)
{
    c_add(source,
          "\ntypedef enum {\n"
          "    @_READY,   /* the outputs are predictions */\n"
          "    @_WARMING, /* the washout is not over: the outputs are not to be trusted */\n"
          "    @_SKIPPED, /* an input was missing, and the spec says to skip such rows */\n"
          "    @_REFUSED, /* an input was far too large, or missing where none may be */\n"
          "    @_DIVERGED /* the state is of no more use until it is reset */\n"
          "} @_status;\n\n");
    c_add(source, recipe->precision == PRECISION_F32 ? "typedef float @_real;\n\n"
                                                     : "typedef double @_real;\n\n");
    c_add(source, "/* One sequence. Read the status of the latest step; the rest is private. */\n"
                  "typedef struct {\n"
                  "    @_status status;\n"
                  "    unsigned washout_left;\n"
                  "    double lanes[32];\n"
                  "    @_real features[@_FEATURES];\n"
                  "    @_real scaled[@_INPUTS];\n");
    c_add(source, recipe_is_papers(recipe) ? "    @_real window[@_WINDOW];\n"
                                           : "    @_real previous[@_UNITS];\n");
    if (recipe->kind == KIND_UNIVERSAL)
        c_add(source, "    @_real parts[16];\n");
    c_add(source, "} @_state;\n\n");
}

static void add_prototypes(const CSource *source, bool classify)
{
    c_add(
        source,
        "/* Starts a sequence. Call it before the first step, and after a gap in the data. */\n"
        "static inline void @_reset(@_state *state);\n\n"
        "/*\n"
        " * Takes one row of raw inputs, with NaN for a missing one, and returns 1 if the outputs\n"
        " * are predictions. Otherwise it returns 0, and state->status says why.\n"
        " */\n"
        "static inline int @_step(@_state *state, const double *inputs, double *outputs);\n\n");
    if (classify)
        c_add(source, "/* The outputs are the classes' scores. This names the highest. */\n"
                      "static inline const char *@_label(const double *scores);\n\n");
}

static void add_private_types(const Exporter *exporter)
{
    const CSource *source = &exporter->source;
    bool single = source->precision == PRECISION_F32;
    c_add(source, "/* All that follows is private. */\n\n");
    add_define(exporter, "FRACTION_BITS", single ? 23 : 52);
    add_define(exporter, "SIGN_BIT", single ? 31 : 63);
    c_add(source, single ? "typedef unsigned @_bits;\n" : "typedef unsigned long long @_bits;\n");
    c_add(source,
          "typedef union {\n    @_real value;\n    @_bits bits;\n} @_either;\n\n"
          "/* For each input: offset, scale, mean, and the largest distance from the offset. */\n");
}

static const char *cell_type(const Exporter *exporter, const Table *table)
{
    size_t bytes = cell_bytes(exporter, table);
    if (table->indices)
        return bytes == 1 ? "unsigned char" : bytes == 2 ? "unsigned short" : "unsigned";
    return bytes == sizeof(float) ? "float" : "double";
}

static void add_cell(Buffer *out, const Table *table, size_t row, size_t column)
{
    const void *cells = array_row(&table->array, row);
    Precision precision =
        table->array.element_bytes == sizeof(float) ? PRECISION_F32 : PRECISION_F64;
    if (table->indices)
        number_add_integer(out, ((const uint32_t *)cells)[column]);
    else
        c_add_number(out, precision, element_get(precision, cells, column));
}

static bool write_row(Output *output, const Table *table, size_t row, Error *error)
{
    Buffer *out = &output->buffer;
    size_t line = out->length;
    buffer_add_text(out, "    {");
    for (size_t column = 0; column < table->array.columns; column++) {
        if (out->length - line > WRAP_COLUMN) {
            buffer_add_text(out, ",\n");
            if (!output_spill(output, error))
                return false;
            line = out->length;
            buffer_add_text(out, "     ");
        } else if (column > 0) {
            buffer_add_text(out, ", ");
        }
        add_cell(out, table, row, column);
    }
    buffer_add_text(out, "},\n");
    return output_spill(output, error);
}

static bool write_table(Output *output, const Exporter *exporter, const Table *table, Error *error)
{
    if (table->array.rows == 0)
        return true;
    buffer_printf(&output->buffer, "static const %s %s_%s[%zu][%zu] = {\n",
                  cell_type(exporter, table), exporter->source.prefix, table->name,
                  table->array.rows, table->array.columns);
    for (size_t row = 0; row < table->array.rows; row++)
        if (!write_row(output, table, row, error))
            return false;
    buffer_add_text(&output->buffer, "};\n\n");
    return true;
}

static bool write_header(Output *output, const Exporter *exporter, const Footprint *footprint,
                         Error *error)
{
    const CSource *source = &exporter->source;
    add_opening(exporter, footprint);
    add_sizes(exporter, footprint);
    add_names(source, "\nstatic const char *const @_input_names[@_INPUTS] = {\n",
              &exporter->input_names);
    add_names(source, "\nstatic const char *const @_output_names[@_OUTPUTS] = {\n",
              &exporter->output_names);
    add_state(source, &exporter->spec->recipe);
    add_prototypes(source, exporter->readout->goal.classify);
    add_private_types(exporter);
    for (size_t i = 0; i < TABLES; i++)
        if (!write_table(output, exporter, &exporter->tables[i], error))
            return false;
    export_add_activation(source, exporter->spec->recipe.activation);
    export_add_step(source, exporter->spec, exporter->readout);
    c_add(source, "#endif\n");
    return true;
}

bool export_write(Output *output, const char *prefix, const Spec *spec, const Readout *readout,
                  Footprint *footprint, Error *error)
{
    Exporter exporter = {.source = {&output->buffer, prefix, spec->recipe.precision},
                         .spec = spec,
                         .readout = readout};
    double *scaling = allocate(spec->input_count, SCALING_COLUMNS * sizeof(double), error);
    bool ok = scaling && list_names(&exporter, error);
    if (ok) {
        list_tables(&exporter, scaling);
        *footprint = measure(&exporter);
        ok = write_header(output, &exporter, footprint, error);
    }
    free(scaling);
    text_list_free(&exporter.input_names);
    text_list_free(&exporter.output_names);
    return ok;
}
