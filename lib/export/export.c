#include "export/export.h"

#include <stdio.h>

#include "base/memory.h"
#include "export/banded.h"
#include "export/c_source.h"
#include "export/definitions.h"
#include "format/readout_file.h"
#include "text/number.h"
#include "text/output_names.h"

enum {
    LONGEST_PREFIX = 40, /* C99 tells names apart by their first 63 characters */
    WRAP_COLUMN = 76,
    POINTER_BYTES = 4,
    TABLES = SPEC_ARRAYS + 3,
};

/* A constant matrix. One without rows is left out. */
typedef struct {
    char name[24];
    Array array;
    bool indices;
} Constant;

typedef struct {
    CSource source;
    const Spec *spec;
    const Readout *readout;
    Constant tables[TABLES];
    Buffer names; /* the two arrays of them, in C */
    size_t name_bytes;
    Buffer model;    /* the definitions that differ from model to model */
    size_t elements; /* of the state */
    InputStage stage;
    BandedExport banded; /* all zero for a plain readout */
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

static Array doubles(size_t rows, size_t columns, double *values)
{
    return (Array){rows, columns, columns, sizeof(double), values};
}

static void list_tables(Exporter *exporter)
{
    const Readout *readout = exporter->readout;
    Constant *table = exporter->tables;
    for (int i = 0; i < SPEC_ARRAYS; i++, table++) {
        *table = (Constant){.array = exporter->spec->arrays[i], .indices = i == ARRAY_SOURCES};
        (void)snprintf(table->name, sizeof table->name, "array%d", i);
    }
    const BandedExport *banded = &exporter->banded;
    size_t rows = readout->bands ? readout->band_count : readout->output_count;
    *table++ = (Constant){
        "intercepts", doubles(1, rows, readout->bands ? banded->intercepts : readout->intercepts),
        false};
    *table++ = (Constant){"readout",
                          doubles(rows, readout_parts(readout)->feature_count,
                                  readout->bands ? banded->weights : readout->weights),
                          false};
    *table = (Constant){"mixers", banded->mixers, false};
}

static void open_names(Exporter *exporter, const char *array, const char *length)
{
    const char *prefix = exporter->source.prefix;
    buffer_printf(&exporter->names, "static const char *const %s_%s[%s_%s] = {\n", prefix, array,
                  prefix, length);
}

/* Users' text appears here and nowhere else. */
static void add_name(Exporter *exporter, Span name)
{
    exporter->name_bytes += POINTER_BYTES + round_up(name.length + 1, POINTER_BYTES);
    buffer_add_text(&exporter->names, "    ");
    c_add_string(&exporter->names, name);
    buffer_add_text(&exporter->names, ",\n");
}

static void list_modes(Exporter *exporter)
{
    for (size_t i = 0; i < exporter->spec->input_count; i++) {
        const TextList *modes = &exporter->spec->inputs[i].modes;
        if (modes->count == 0)
            continue;
        buffer_printf(&exporter->names,
                      "/* Input %zu is an index into these. */\nstatic const char *const "
                      "%s_input%zu_modes[%zu] = {\n",
                      i, exporter->source.prefix, i, modes->count);
        for (size_t mode = 0; mode < modes->count; mode++)
            add_name(exporter, span_of(modes->items[mode]));
        buffer_add_text(&exporter->names, "};\n\n");
    }
}

static bool list_names(Exporter *exporter, Error *error)
{
    const Goal *goal = &exporter->readout->goal;
    open_names(exporter, "input_names", "INPUTS");
    for (size_t i = 0; i < exporter->spec->input_count; i++)
        add_name(exporter, span_of(exporter->spec->inputs[i].column.name));
    buffer_add_text(&exporter->names, "};\n\n");
    list_modes(exporter);
    open_names(exporter, "output_names", "OUTPUTS");
    Buffer name = {0};
    for (size_t i = 0; i < exporter->readout->output_count; i++) {
        name.length = 0;
        if (goal->classify)
            buffer_add_text(&name, exporter->readout->labels.items[i]);
        else
            prediction_name_add(&name, goal->targets[i / goal->horizon_count].column.name,
                                goal->horizons[i % goal->horizon_count]);
        add_name(exporter, buffer_span(&name));
    }
    buffer_add_text(&exporter->names, "};\n\n");
    bool ok = buffer_check(&name, error) && buffer_check(&exporter->names, error);
    buffer_free(&name);
    return ok;
}

static size_t cell_bytes(const Exporter *exporter, const Constant *table)
{
    unsigned units = exporter->spec->recipe.units;
    if (!table->indices)
        return table->array.element_bytes;
    return units <= 1 << 8 ? 1 : units <= 1 << 16 ? 2 : 4;
}

static const char *cell_type(const Exporter *exporter, const Constant *table)
{
    size_t bytes = cell_bytes(exporter, table);
    if (table->indices)
        return bytes == 1 ? "unsigned char" : bytes == 2 ? "unsigned short" : "unsigned";
    return bytes == sizeof(float) ? "float" : "double";
}

static bool define_model(Exporter *exporter, Error *error)
{
    const Spec *spec = exporter->spec;
    Buffer *model = &exporter->model;
    const Readout *readout = exporter->readout;
    if (!input_stage_open(&exporter->stage, spec, 0, 0, error) ||
        (readout->bands && !banded_export_open(&exporter->banded, spec, readout, model, error)))
        return false;
    list_tables(exporter);
    define_inputs(model, &exporter->stage);
    define_finish(model, &exporter->readout->goal);
    exporter->elements = define_blocks(model, spec, exporter->banded.activations);
    buffer_printf(model, "#define STEP_BITS %zu\n\ntypedef %s UnitIndex;",
                  8 * precision_bytes(spec->recipe.precision),
                  cell_type(exporter, &exporter->tables[ARRAY_SOURCES]));
    if (!buffer_check(model, error))
        return false;
    c_learn(&exporter->source, model->data);
    c_learn(&exporter->source, embedded_sources);
    return buffer_check(&exporter->source.definitions, error);
}

/* The state's size follows model.in. */
static Footprint measure(const Exporter *exporter)
{
    const Spec *spec = exporter->spec;
    size_t reals = spec_channel_count(spec) + exporter->elements;
    size_t state = round_up(reals * precision_bytes(spec->recipe.precision), sizeof(double)) +
                   (1 + DOT_LANES + held_count(spec) + spec_channel_count(spec)) * sizeof(double) +
                   exporter->banded.state_bytes;
    size_t constants = exporter->name_bytes + spec->input_count * sizeof(InputRule) +
                       exporter->banded.constant_bytes;
    for (const Constant *table = exporter->tables; table < exporter->tables + TABLES; table++)
        constants += round_up(
            table->array.rows * table->array.columns * cell_bytes(exporter, table), sizeof(double));
    size_t code = exporter->readout->bands ? EXPORT_BANDED_CODE_BYTES : EXPORT_CODE_BYTES;
    size_t stack = exporter->readout->bands ? EXPORT_BANDED_STACK_BYTES : EXPORT_STACK_BYTES;
    return (Footprint){state, constants, code, state + stack, constants + code};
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
                  " *   RAM:   %zu bytes (state %zu, stack %zu)\n"
                  " *   flash: %zu bytes (constants %zu, code %zu)\n"
                  " * Each source file that calls it gets its own copy of the constants.\n"
                  " */\n",
                  kind_names[recipe->kind], recipe->units, activation_names[recipe->activation],
                  precision_names[recipe->precision], digest_hex(&exporter->spec->digest).text,
                  footprint->ram_bytes, footprint->state_bytes,
                  footprint->ram_bytes - footprint->state_bytes, footprint->flash_bytes,
                  footprint->constant_bytes, footprint->code_bytes);
    /* With the model in the guard, two models of one name clash instead of one hiding the other. */
    Digest fingerprint = readout_fingerprint(exporter->readout);
    DigestHex model = digest_hex(&fingerprint);
    buffer_printf(source->out, "#ifndef %s_H_%.8s\n#define %s_H_%.8s\n\n", source->prefix,
                  model.text, source->prefix, model.text);
    c_add(source,
          "#include <float.h>\n#include <stddef.h>\n\n"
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
    add_define(exporter, "FEATURES", readout_parts(exporter->readout)->feature_count);
    if (exporter->readout->bands)
        add_define(exporter, "REACH", goal_reach(&exporter->readout->goal));
}

/* Not where it would have to guess the time or the future. */
static bool has_step(const Exporter *exporter)
{
    return !exporter->readout->bands || !banded_needs_more(exporter->spec);
}

static void add_prototypes(const Exporter *exporter)
{
    const CSource *source = &exporter->source;
    c_add(source,
          "/* Starts a sequence. Call it before the first step, and after a gap in the data. */\n"
          "static inline void @_reset(@_state *state);\n\n");
    if (has_step(exporter))
        c_add(
            source,
            "/*\n"
            " * Takes one row of raw inputs, with NaN for a missing one, and returns 1 if the "
            "outputs\n"
            " * are predictions. Otherwise it returns 0, and state->status says why.\n"
            " */\n"
            "static inline int @_step(@_state *state, const double *inputs, double *outputs);\n\n");
    if (exporter->readout->bands)
        c_add(source, banded_prototype);
    if (exporter->readout->goal.classify)
        c_add(source, "/* The outputs are the classes' scores. This names the highest. */\n"
                      "static inline const char *@_label(const double *scores);\n\n");
}

static void add_cell(Buffer *out, const Constant *table, size_t row, size_t column)
{
    const void *cells = array_row(&table->array, row);
    Precision precision =
        table->array.element_bytes == sizeof(float) ? PRECISION_F32 : PRECISION_F64;
    if (table->indices)
        number_add_integer(out, ((const uint32_t *)cells)[column]);
    else
        c_add_number(out, precision, element_get(precision, cells, column));
}

static bool write_table(Output *output, const Exporter *exporter, const Constant *table,
                        Error *error)
{
    Buffer *out = &output->buffer;
    size_t columns = table->array.columns, cells = table->array.rows * columns;
    buffer_printf(out, "static const %s %s_%s[%zu] = {\n", cell_type(exporter, table),
                  exporter->source.prefix, table->name, cells);
    for (size_t cell = 0; cell < cells;) {
        size_t line = out->length;
        buffer_add_text(out, "   ");
        for (; cell < cells && out->length - line <= WRAP_COLUMN; cell++) {
            buffer_add_char(out, ' ');
            add_cell(out, table, cell / columns, cell % columns);
            buffer_add_char(out, ',');
        }
        buffer_add_char(out, '\n');
        if (!output_spill(output, error))
            return false;
    }
    buffer_add_text(out, "};\n\n");
    return true;
}

static bool write_header(Output *output, const Exporter *exporter, const Footprint *footprint,
                         Error *error)
{
    const CSource *source = &exporter->source;
    add_opening(exporter, footprint);
    add_sizes(exporter, footprint);
    buffer_add_char(source->out, '\n');
    buffer_add_span(source->out, buffer_span(&exporter->names));
    c_define(source, span_of("@_state"));
    add_prototypes(exporter);
    c_add(source, "/* All that follows is private. */\n\n");
    for (const Constant *table = exporter->tables; table < exporter->tables + TABLES; table++)
        if (table->array.rows > 0 && !write_table(output, exporter, table, error))
            return false;
    c_define(source, span_of("@_reset"));
    if (has_step(exporter))
        c_define(source, span_of("@_step"));
    if (exporter->readout->bands)
        c_define(source, span_of("@_forecast"));
    if (exporter->readout->goal.classify)
        c_define(source, span_of("@_label"));
    c_add(source, "#endif\n");
    return true;
}

bool export_write(Output *output, const char *prefix, const Spec *spec, const Readout *readout,
                  Footprint *footprint, Error *error)
{
    Exporter exporter = {
        .source = {.out = &output->buffer, .prefix = prefix}, .spec = spec, .readout = readout};
    bool ok = list_names(&exporter, error) && define_model(&exporter, error);
    if (ok) {
        *footprint = measure(&exporter);
        ok = write_header(output, &exporter, footprint, error);
    }
    banded_export_close(&exporter.banded);
    input_stage_close(&exporter.stage);
    buffer_free(&exporter.model);
    buffer_free(&exporter.source.definitions);
    buffer_free(&exporter.names);
    return ok;
}
