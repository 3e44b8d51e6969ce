/* A matrix as text: a row on each line, with commas or blanks between its numbers. */
#ifndef ESN_IMPORT_MATRIX_FILE_H
#define ESN_IMPORT_MATRIX_FILE_H

#include <stdint.h>

#include "base/buffer.h"

/* Start from {0}. */
typedef struct {
    Buffer path;
    size_t rows, columns; /* 0 if there is no such file */
    Buffer cells;
} MatrixFile;

/* Reads FOLDER/NAME.csv, which may be absent unless it is `needed`. `max_memory` 0 is no limit. */
bool matrix_file_read(MatrixFile *matrix, const char *folder, const char *name, bool needed,
                      uint64_t max_memory, Error *error);
void matrix_file_free(MatrixFile *matrix);

static inline double matrix_file_at(const MatrixFile *matrix, size_t row, size_t column)
{
    double value;
    memcpy(&value, matrix->cells.data + (row * matrix->columns + column) * sizeof value,
           sizeof value);
    return value;
}

/* Refuses any other shape. `meaning` is what the rows and the columns stand for. */
bool matrix_file_expect(const MatrixFile *matrix, size_t rows, size_t columns, const char *meaning,
                        Error *error);

#endif
