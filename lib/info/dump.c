#include "info/dump.h"

#include "base/memory.h"
#include "reservoir/decoder.h"
#include "text/number.h"

typedef enum { MATRIX_W1, MATRIX_W2, MATRIX_B, MATRIX_LEAK, MATRIX_W, MATRIX_D, MATRICES } Matrix;

static Matrix matrix_named(const char *name)
{
    static const char *const names[MATRICES] = {"W1", "W2", "b", "leak", "W", "D"};
    Matrix matrix = 0;
    while (matrix < MATRICES && strcmp(name, names[matrix]) != 0)
        matrix++;
    return matrix;
}

bool spec_matrix_shape(const Spec *spec, const char *name, size_t *rows, size_t *columns,
                       Error *error)
{
    const Recipe *recipe = &spec->recipe;
    size_t units = recipe->units, length = spec->arrays[ARRAY_INPUT].rows;
    bool recurrent = recipe->kind != KIND_WINDOW, papers = recipe_is_papers(recipe);
    const size_t widths[MATRICES + 1] = {
        [MATRIX_W1] = recurrent ? units : 0,
        [MATRIX_W2] = recurrent ? spec_channel_count(spec) : 0,
        [MATRIX_B] = 1,
        [MATRIX_LEAK] = 1,
        [MATRIX_W] = papers ? length : 0,
        [MATRIX_D] = papers && recurrent ? units + 1 : 0,
    };
    Matrix matrix = matrix_named(name);
    if (widths[matrix] == 0)
        return FAIL_USAGE(error, "a %s reservoir has no matrix %s; ask for %s%s%sb or leak",
                          kind_names[recipe->kind], QUOTED(name), recurrent ? "W1, W2, " : "",
                          papers ? "W, " : "", papers && recurrent ? "D, " : "");
    *rows = matrix == MATRIX_D ? length : units;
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
    memset(values, 0, layer.units * sizeof *values);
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

void spec_matrix_row(const Spec *spec, const char *name, size_t row, double *values)
{
    switch (matrix_named(name)) {
    case MATRIX_W1:
        recurrent_row(spec, row, values);
        break;
    case MATRIX_W2:
        input_row(spec, row, spec_channel_count(spec), values);
        break;
    case MATRIX_B:
        values[0] = weight_get(spec, ARRAY_BIAS, 0, row);
        break;
    case MATRIX_LEAK:
        values[0] = spec->arrays[ARRAY_LEAK].rows ? weight_get(spec, ARRAY_LEAK, 0, row) : 1;
        break;
    case MATRIX_W:
        input_row(spec, row, spec->arrays[ARRAY_INPUT].rows, values);
        break;
    default:
        memset(values, 0, spec->recipe.units * sizeof *values);
        add_decoder_row(spec, row, 1, values);
        values[spec->recipe.units] = decoder_intercept(spec, row);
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
