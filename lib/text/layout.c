#include "text/layout.h"

#include <stdio.h>

#include "base/bytes.h"
#include "base/memory.h"
#include "text/scan.h"

const char *const text_format_names[] = {"csv", "jsonl", "influx", "labelled", NULL};

static bool add_column(Layout *layout, Span name, Error *error)
{
    if (layout->names.count == MAX_COLUMNS)
        return FAIL(error, "there are more than %d columns; keep fewer, as with cut", MAX_COLUMNS);
    if (name.length > MAX_NAME_BYTES)
        return FAIL(error, "the name %s is longer than %d bytes; shorten it", quoted(name).text,
                    MAX_NAME_BYTES);
    char made[sizeof "c18446744073709551615"];
    (void)snprintf(made, sizeof made, "c%zu", layout->names.count + 1);
    return text_list_add(&layout->names, name.length ? name : span_of(made), error);
}

bool layout_set_header(Layout *layout, Span header, Error *error)
{
    if (header.length > MAX_RECORD_BYTES + strlen("\"\","))
        return FAIL(error, "the header is longer than %d bytes; shorten it", MAX_RECORD_BYTES);
    layout->header = copy_text(header, error);
    char *room = layout->header ? allocate(header.length, 1, error) : NULL;
    bool good = room != NULL;
    Cells cells = cells_of(header, layout->separator, JOIN_UNITS);
    Span cell;
    for (size_t i = 0; good && cells_next(&cells, &cell); i++) {
        if (i == 0 && span_equal(cell, span_of("\"\"")) && cells.rest.length > 0)
            layout->row_names = true;
        else
            good = add_column(layout, span_trim(cell_text(cell, room)), error);
    }
    free(room);
    if (good && (cells.unclosed || layout->names.count == 0))
        return FAIL(error, "the header is empty or has an unclosed quote; mend it, or give "
                           "another line with --header");
    return good;
}

void layout_encode(const Layout *layout, Buffer *out)
{
    put_u32(out, layout->format);
    put_u32(out, (uint32_t)layout->separator);
    if (layout->format != FORMAT_DELIMITED) {
        put_u32(out, (uint32_t)layout->assignment);
        put_u32(out, (uint32_t)layout->names.count);
        for (size_t i = 0; i < layout->names.count; i++)
            put_text(out, span_of(layout->names.items[i]));
        return;
    }
    put_u32(out, (uint32_t)layout->decimal_mark);
    put_u32(out, layout->decimal_given);
    put_u32(out, layout->joining);
    put_u32(out, layout->least_cells);
    put_text(out, span_of(layout->header));
}

static Span take_name(Cursor *cursor, uint32_t longest)
{
    Span name = take_text(cursor, longest);
    cursor->failed |= span_count(name, '\0') > 0;
    return name;
}

static bool decode_names(Layout *layout, Cursor *cursor, Error *error)
{
    layout->assignment = (char)take_at_most(cursor, 0x7f);
    for (uint32_t left = take_at_most(cursor, MAX_COLUMNS); left > 0 && !cursor->failed; left--)
        if (!text_list_add(&layout->names, take_name(cursor, MAX_NAME_BYTES), error))
            return false;
    return true;
}

static bool decode_delimited(Layout *layout, Cursor *cursor, Error *error)
{
    layout->decimal_mark = (char)take_at_most(cursor, 0x7f);
    layout->decimal_given = take_at_most(cursor, 1);
    layout->joining = (Joining)take_at_most(cursor, JOIN_TIMES);
    layout->least_cells = take_u32(cursor);
    Span header = take_name(cursor, MAX_LAYOUT_BYTES);
    cursor->failed |= !is_among(layout->separator, SEPARATORS);
    if (layout->decimal_mark || layout->decimal_given)
        cursor->failed |= !is_among(layout->decimal_mark, ".,");
    if (!cursor->failed && !layout_set_header(layout, header, error))
        return false;
    cursor->failed |= layout->least_cells > layout_width(layout);
    return true;
}

bool layout_decode(Layout *layout, Span encoded, Error *error)
{
    Cursor cursor = {.rest = encoded};
    *layout = (Layout){.format = (TextFormat)take_at_most(&cursor, FORMAT_COUNT - 1)};
    layout->separator = (char)take_at_most(&cursor, 0x7f);
    bool good = layout->format == FORMAT_DELIMITED ? decode_delimited(layout, &cursor, error)
                                                   : decode_names(layout, &cursor, error);
    good = good && (cursor_done(&cursor) ||
                    FAIL(error, "the text's layout is damaged; make the stream again"));
    if (!good)
        layout_free(layout);
    return good;
}

bool layout_copy(Layout *copy, const Layout *layout, Error *error)
{
    *copy = *layout;
    copy->names = (TextList){0};
    copy->header = layout->header ? copy_text(span_of(layout->header), error) : NULL;
    return (!layout->header || copy->header) &&
           text_list_add_all(&copy->names, &layout->names, error);
}

void layout_free(Layout *layout)
{
    text_list_free(&layout->names);
    free(layout->header);
    *layout = (Layout){0};
}

#define RUN_APART "; give it a run of its own"

bool layout_continues(const Layout *first, const Layout *later, Error *error)
{
    if (first->format != later->format)
        return FAIL(error, "its format is %s, and the first input's is %s" RUN_APART,
                    text_format_names[later->format], text_format_names[first->format]);
    if (first->format != FORMAT_DELIMITED)
        return true;
    if (first->separator != later->separator)
        return FAIL(error, "its separator is not the first input's" RUN_APART);
    if (first->row_names != later->row_names || first->joining != later->joining)
        return FAIL(error, "its rows do not have the first input's cells" RUN_APART);
    if (first->names.count != later->names.count)
        return FAIL(error, "it has %zu columns, and the first input has %zu" RUN_APART,
                    later->names.count, first->names.count);
    for (size_t i = 0; i < first->names.count; i++)
        if (!name_stands_for(later->names.items[i], first->names.items[i], &first->names))
            return FAIL(error, "its column %zu is %s, and the first input's is %s" RUN_APART, i + 1,
                        QUOTED(later->names.items[i]), QUOTED(first->names.items[i]));
    return true;
}
