#include "info/dump.h"

#include "base/memory.h"
#include "reservoir/decoder.h"
#include "reservoir/kind_nvar.h"
#include "text/number.h"

const char *const matrix_names[] = {"W1", "W2", "b",      "leak",    "W",    "D",
                                    "W3", "O",  "powers", "scaling", "Wout", NULL};

typedef enum {
    MATRIX_W1,
    MATRIX_W2,
    MATRIX_B,
    MATRIX_LEAK,
    MATRIX_W,
    MATRIX_D,
    MATRIX_W3,
    MATRIX_O,
    MATRIX_POWERS,
    MATRIX_SCALING,
    MATRICES
} Matrix;

static Matrix matrix_named(const char *name)
{
    Matrix matrix = 0;
    while (matrix < MATRICES && strcmp(name, matrix_names[matrix]) != 0)
        matrix++;
    return matrix;
}

bool spec_matrix_shape(const Spec *spec, const char *name, size_t *rows, size_t *columns,
                       Error *error)
{
    const Recipe *recipe = &spec->recipe;
    size_t units = recipe->units, length = spec_window_length(spec);
    bool weighted = recipe->kind != KIND_NVAR, recurrent = weighted && recipe->kind != KIND_WINDOW;
    const size_t widths[MATRICES + 1] = {
        [MATRIX_W1] = recurrent ? units : 0,
        [MATRIX_W2] = recurrent ? spec_channel_count(spec) : 0,
        [MATRIX_B] = weighted,
        [MATRIX_LEAK] = weighted,
        [MATRIX_W] = length,
        [MATRIX_D] = recipe->kind == KIND_UNIVERSAL ? units + 1 : 0,
        [MATRIX_W3] = recipe_layers(recipe) > 1 ? units : 0,
        [MATRIX_O] = recipe->kind == KIND_ORTHOGONAL ? units : 0,
        [MATRIX_POWERS] = weighted ? 0 : recipe->memory * spec_channel_count(spec),
        [MATRIX_SCALING] = 2,
    };
    Matrix matrix = matrix_named(name);
    if (widths[matrix] == 0) {
        error_set(error, ERROR_USAGE, "or scaling");
        const char *comma = "";
        for (Matrix other = MATRIX_SCALING; other-- > 0;)
            if (widths[other] > 0) {
                error_prefix(error, "%s%s ", matrix_names[other], comma);
                comma = ",";
            }
        return FAIL_AT(error, "this %s reservoir has no matrix %s; ask for ",
                       kind_names[recipe->kind], QUOTED(name));
    }
    *rows = matrix == MATRIX_D ? length : matrix == MATRIX_SCALING ? spec->input_count : units;
    *columns = widths[matrix];
    return true;
}

static void add_decoder_row(const Spec *spec, size_t row, double weight, double *values)
{
    DecoderMatrix decoder = decoder_matrix(spec);
    const void *weights = array_row(decoder.weights, row);
    for (size_t unit = 0; unit < decoder.weights->columns; unit++)
        values[unit] +=
            weight * (decoder.factor * element_get(spec->recipe.precision, weights, unit));
}

static void recurrent_row(const Spec *spec, size_t unit, double *values)
{
    Layer layer = kind_layer(spec);
    if (layer.wiring == WIRING_NONE) {
        for (size_t place = 0; place + spec_channel_count(spec) < layer.inputs; place++)
            add_decoder_row(spec, place + spec_channel_count(spec),
                            weight_get(spec, ARRAY_INPUT, place, unit), values);
        return;
    }
    for (size_t link = 0; link < layer.links; link++)
        values[layer_source(&layer, link, unit)] += weight_get(spec, ARRAY_RECURRENT, link, unit);
}

/* The unit's last `count` input weights. */
static void input_row(const Spec *spec, size_t unit, size_t count, double *values)
{
    size_t first = spec->arrays[ARRAY_INPUT].rows - count;
    for (size_t i = 0; i < count; i++)
        values[i] = weight_get(spec, ARRAY_INPUT, first + i, unit);
}

/* Of a matrix that has a row for each unit, with zeros for other layers' units. */
static void unit_row(const Spec *spec, Matrix matrix, size_t row, double *values)
{
    size_t unit = row, index = layer_of_unit(&spec->recipe, &unit), first = row - unit;
    Spec layer = spec_layer(spec, index);
    if (matrix == MATRIX_W1)
        recurrent_row(&layer, unit, values + first);
    else if (matrix == MATRIX_W2 && index == 0)
        input_row(&layer, unit, layer.input_count, values);
    else if (matrix == MATRIX_W3 && index > 0)
        input_row(&layer, unit, layer.input_count, values + first - layer.input_count);
    else if (matrix == MATRIX_B)
        values[0] = weight_get(&layer, ARRAY_BIAS, 0, unit);
    else if (matrix == MATRIX_LEAK)
        values[0] = layer.arrays[ARRAY_LEAK].rows ? weight_get(&layer, ARRAY_LEAK, 0, unit) : 1;
    else if (matrix == MATRIX_W)
        input_row(&layer, unit, layer.arrays[ARRAY_INPUT].rows, values);
    else if (matrix == MATRIX_POWERS)
        nvar_add_powers(spec, unit, values);
    for (size_t i = 0; matrix == MATRIX_O && i < layer.recipe.units; i++)
        values[first + i] = weight_get(&layer, ARRAY_ORTHOGONAL, unit, i);
}

void spec_matrix_row(const Spec *spec, const char *name, size_t row, double *values)
{
    size_t rows, columns = 0;
    Error absent;
    spec_matrix_shape(spec, name, &rows, &columns, &absent);
    memset(values, 0, columns * sizeof *values);
    Matrix matrix = matrix_named(name);
    if (matrix == MATRIX_SCALING) {
        values[0] = spec->inputs[row].offset;
        values[1] = spec->inputs[row].scale;
    } else if (matrix == MATRIX_D) {
        add_decoder_row(spec, row, 1, values);
        values[spec->recipe.units] = decoder_intercept(spec, row);
    } else {
        unit_row(spec, matrix, row, values);
    }
}

static size_t readout_columns(const Readout *readout)
{
    return readout->bands ? readout->band_count : readout->output_count;
}

static void readout_row(const Readout *readout, size_t row, double *values)
{
    for (size_t i = 0; i < readout_columns(readout); i++) {
        const Readout *part = readout->bands ? &readout->bands[i] : readout;
        size_t output = readout->bands ? 0 : i;
        values[i] = row == 0 ? part->intercepts[output]
                             : part->weights[output * part->feature_count + row - 1];
    }
}

bool dump_matrix(Output *output, const AnyFile *file, const char *name, Error *error)
{
    bool of_readout = strcmp(name, "Wout") == 0;
    size_t rows = 1 + readout_parts(&file->readout)->feature_count;
    size_t columns = readout_columns(&file->readout);
    if (!any_file_has_spec(file))
        return FAIL(error, "a %s file has no matrices; give a spec or a readout",
                    file_kind_name(file->kind));
    if (of_readout && file->kind != FILE_READOUT)
        return FAIL(error, "a %s file has no Wout; give a readout", file_kind_name(file->kind));
    if (!of_readout && !spec_matrix_shape(&file->spec, name, &rows, &columns, error))
        return false;
    double *values = allocate(columns, sizeof *values, error);
    bool ok = values != NULL;
    for (size_t row = 0; ok && row < rows; row++) {
        if (of_readout)
            readout_row(&file->readout, row, values);
        else
            spec_matrix_row(&file->spec, name, row, values);
        for (size_t i = 0; ok && i < columns; i++) {
            number_add_double(&output->buffer, values[i]);
            buffer_add_char(&output->buffer, i + 1 < columns ? ',' : '\n');
            ok = output_spill(output, error);
        }
    }
    free(values);
    return ok;
}
