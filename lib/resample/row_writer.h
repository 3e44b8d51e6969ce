/* Writes a step's row: JSON Lines and line protocol as they came, and any other text as CSV. */
#ifndef ESN_RESAMPLE_ROW_WRITER_H
#define ESN_RESAMPLE_ROW_WRITER_H

#include "base/output.h"
#include "record/key_reader.h"
#include "resample/value_columns.h"

#define TIME_NAME "time"

/* The caller sets the first group, and the rest start from {0}. */
typedef struct {
    Output *output;
    ValueColumns *columns;

    KeyReader *keys; /* of the latest text, whose manner the rows follow */
    bool header_is_out, wrote_rows;
    Buffer measurement; /* for points whose key has none */
    size_t measurement_slot;
} RowWriter;

static inline TextFormat output_format(TextFormat input)
{
    return input == FORMAT_LABELLED ? FORMAT_DELIMITED : input;
}

/* Makes rows follow this text. */
bool row_writer_follow(RowWriter *writer, KeyReader *keys, Error *error);
/* Points keep their measurement for as long as all have the same. */
bool row_writer_note_point(RowWriter *writer, Error *error);
/* `cells` are by column, and NaN where empty. */
bool row_writer_write(RowWriter *writer, Span key, int64_t start, bool absolute,
                      const double *cells, Error *error);
/* Settles the columns, and writes the header if there is one and it is not out yet. */
void row_writer_begin(RowWriter *writer);

#endif
