#include "import/matrix_file.h"

#include <errno.h>
#include <sys/stat.h>

#include "base/input.h"
#include "base/limits.h"
#include "base/memory.h"
#include "text/number.h"

enum { LONGEST_LINE = 1 << 24 };

static bool is_gap(char c)
{
    return c == ' ' || c == '\t' || c == '\r';
}

static const char *past_gap(const char *at, const char *end)
{
    while (at < end && is_gap(*at))
        at++;
    return at;
}

/* A line that is blank, or a comment as NumPy writes them, is no row. */
static bool add_row(MatrixFile *matrix, Span line, Error *error)
{
    const char *end = line.text + line.length, *at = past_gap(line.text, end);
    if (at == end || *at == '#')
        return true;
    size_t count = 0;
    for (bool more = true; more; count++) {
        Span cell = {at, 0};
        for (; at < end && *at != ',' && !is_gap(*at); at++)
            cell.length++;
        double value;
        if (!number_parse(cell, &value))
            return FAIL(error,
                        "column %zu holds %s; write finite numbers alone, with no header or index",
                        count + 1, quoted(cell).text);
        buffer_add(&matrix->cells, &value, sizeof value);
        at = past_gap(at, end);
        more = at < end;
        if (more && *at == ',')
            at = past_gap(at + 1, end);
    }
    if (matrix->rows++ > 0 && count != matrix->columns)
        return FAIL(error, "has %zu numbers, but the rows before it have %zu; write the file again",
                    count, matrix->columns);
    matrix->columns = count;
    return buffer_check(&matrix->cells, error);
}

static ReadStatus take_line(Input *input, Span *line, Error *error)
{
    for (;;) {
        *line = input_unread(input);
        const char *end = memchr(line->text, '\n', line->length);
        if (end || input->ended) {
            size_t taken = end ? (size_t)(end - line->text) + 1 : line->length;
            line->length = taken - (end != NULL);
            input->start += taken;
            return taken > 0 ? READ_OK : READ_END;
        }
        if (line->length > LONGEST_LINE) {
            error_set(error, ERROR_DATA, "%s: a line is over 16 MiB; write a row on each line",
                      input->name);
            return READ_FAILED;
        }
        if (input_more(input, error) == READ_FAILED)
            return READ_FAILED;
    }
}

static bool read_rows(MatrixFile *matrix, Input *input, uint64_t max_memory, Error *error)
{
    static const char byte_order_mark[] = {'\xef', '\xbb', '\xbf'};
    Span line;
    ReadStatus status;
    for (size_t number = 1; (status = take_line(input, &line, error)) == READ_OK; number++) {
        size_t mark = sizeof byte_order_mark;
        if (line.length >= mark && memcmp(line.text, byte_order_mark, mark) == 0)
            line = (Span){line.text + mark, line.length - mark};
        if (!add_row(matrix, line, error) ||
            !(matrix->rows * matrix->columns <= MAX_WEIGHTS ||
              FAIL(error, "is past the limit of %d weights; use fewer units", MAX_WEIGHTS)) ||
            !memory_allows(max_memory, (double)matrix->cells.length, "use fewer units", error))
            return FAIL_AT(error, "%s: line %zu: ", input->name, number);
    }
    return status == READ_END &&
           (matrix->rows > 0 || FAIL(error, "%s: has no numbers; write it again", input->name));
}

bool matrix_file_read(MatrixFile *matrix, const char *folder, const char *name, bool needed,
                      uint64_t max_memory, Error *error)
{
    buffer_printf(&matrix->path, "%s/%s.csv", folder, name);
    if (!buffer_check(&matrix->path, error))
        return false;
    struct stat status;
    if (!needed && lstat(matrix->path.data, &status) != 0 && errno == ENOENT)
        return true;
    Input input;
    bool ok = input_open(&input, matrix->path.data, error) &&
              read_rows(matrix, &input, max_memory, error);
    input_close(&input);
    return ok;
}

void matrix_file_free(MatrixFile *matrix)
{
    buffer_free(&matrix->path);
    buffer_free(&matrix->cells);
}

bool matrix_file_expect(const MatrixFile *matrix, size_t rows, size_t columns, const char *meaning,
                        Error *error)
{
    return (matrix->rows == rows && matrix->columns == columns) ||
           FAIL(error, "%s: is %zu by %zu, and should be %zu by %zu; %s %s", matrix->path.data,
                matrix->rows, matrix->columns, rows, columns,
                matrix->rows == columns && matrix->columns == rows ? "transpose it, to" : "give",
                meaning);
}
