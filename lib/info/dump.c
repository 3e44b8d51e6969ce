#include "base/memory.h"
#include "info/describe.h"
#include "info/spec_matrix.h"
#include "text/number.h"

static void readout_row(const Readout *readout, size_t row, double *values)
{
    for (size_t i = 0; i < readout->output_count; i++)
        values[i] = row == 0 ? readout->intercepts[i]
                             : readout->weights[i * readout->feature_count + row - 1];
}

bool dump_matrix(Output *output, const AnyFile *file, const char *name, Error *error)
{
    bool of_readout = strcmp(name, "Wout") == 0;
    size_t rows = 1 + file->readout.feature_count;
    size_t columns = file->readout.output_count;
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
