#include "info/describe_text.h"

#include <float.h>
#include <math.h>

#include "base/memory.h"
#include "cli/summary.h"
#include "format/container.h"
#include "text/times.h"

/* A damaged file of ours still shows the zeros in its first frame. Not even UTF-16 has three. */
enum { FIRST_FRAME_BYTES = 24 };

bool text_ahead(Input *input, bool *text, Error *error)
{
    bool binary;
    ReadStatus status = container_ahead(input, &binary, error);
    Span start = input_unread(input);
    *text = status == READ_OK && !binary &&
            !memmem(start.text, min_size(start.length, FIRST_FRAME_BYTES), "\0\0\0", 3);
    return status != READ_FAILED;
}

static void add_layout(Summary *summary, const Records *records)
{
    const Layout *layout = records->layout;
    bool table = layout->format == FORMAT_DELIMITED;
    char mark = records->fields->decimal->mark;
    uint64_t header = reader_header_line(records->reader);
    summary_heading(summary, "File");
    summary_text(summary, "kind", "kind", "text");
    summary_text(summary, "format", "format", text_format_names[layout->format]);
    summary_text(summary, "separator", "separator",
                 table ? separator_name(layout->separator) : NULL);
    summary_text(summary, "decimal", "decimal mark",
                 mark            ? (mark == ',' ? "comma" : "point")
                 : summary->json ? NULL
                                 : "not yet seen");
    if (header)
        summary_whole(summary, "header", "header's line", header);
    else
        summary_text(summary, "header", "header's line", table && !summary->json ? "none" : NULL);
    summary_count(summary, "first_row", "first row's line",
                  records->first == READ_OK ? (double)records->record.line : NAN);
}

static bool add_columns(Summary *summary, const Records *records, bool *has_data, Error *error)
{
    const TextList *names = &records->layout->names;
    Fields *fields = records->fields;
    size_t slots[MAX_COLUMNS];
    for (uint32_t i = 0; i < names->count; i++)
        if (!fields_want(fields, &(Column){names->items[i], COLUMN_BY_POSITION, i + 1},
                         COLUMN_OPTIONAL, &slots[i], error))
            return false;
    Error problem = {.text = "the text has no data row"};
    bool split = records->first == READ_OK && fields_split(fields, records->record.text, &problem);
    summary_text(summary, "problem", "problem", split ? NULL : problem.text);
    summary_list_begin(summary, "columns");
    for (size_t i = 0; i < names->count; i++) {
        double value;
        char *cell = split ? copy_text(fields_text(fields, slots[i]), error) : NULL;
        if (split && !cell)
            return false;
        bool numeric = split && fields_number(fields, slots[i], &value, &problem);
        *has_data |= numeric || (cell && looks_like_time(span_of(cell)));
        summary_item(summary, "Column");
        summary_whole(summary, "position", "position", i + 1);
        summary_text(summary, "name", "name", names->items[i]);
        summary_text(summary, "cell", "in the first row", cell);
        summary_number(summary, "value", "as a number", numeric ? value : NAN);
        free(cell);
    }
    summary_list_end(summary);
    summary_end(summary);
    return true;
}

bool describe_text(Buffer *out, const Records *records, bool json, bool *has_data, Error *error)
{
    if (!records->layout)
        return FAIL(error, "%s: is empty; give a text with data rows", records->name);
    Summary summary = {out, json, .digits = DBL_DIG};
    add_layout(&summary, records);
    return add_columns(&summary, records, has_data, error);
}
