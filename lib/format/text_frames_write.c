#include "format/text_frames.h"
#include "text/echo.h"
#include "text/number.h"
#include "text/scan.h"

static bool is_ours(Span name, const Blocks *blocks)
{
    for (size_t i = 0; i < BLOCK_COUNT; i++)
        if (span_skip(&name, blocks->at[i].type->column))
            return name.length > 0 && leading_digits(name) == name.length;
    return span_equal(name, span_of("esn_key")) || span_equal(name, span_of("esn_age"));
}

static bool check_layout(const Layout *layout, const Blocks *blocks, Error *error)
{
    if (layout->format != FORMAT_DELIMITED)
        return FAIL(error, "text frames take delimited text, and this is %s; leave out --text",
                    text_format_names[layout->format]);
    /* A reader finds the end of a header of several lines by our names. */
    if (strpbrk(layout->header, "\r\n") && strstr(layout->header, "esn_"))
        return FAIL(error,
                    "the header has both a line break and \"esn_\" in its names, which text frames "
                    "cannot tell from their own; rename the column, or leave out --text");
    for (size_t i = 0; i < layout->names.count; i++)
        if (is_ours(span_of(layout->names.items[i]), blocks))
            return FAIL(error,
                        "the text already has a column %s, a name that text frames use; "
                        "rename or remove it",
                        QUOTED(layout->names.items[i]));
    return true;
}

bool text_frames_writer_open(TextFramesWriter *writer, const Fields *fields,
                             const TextFramesShape *shape, Error *error)
{
    *writer = (TextFramesWriter){.fields = fields, .shape = *shape};
    return check_layout(fields->layout, &shape->blocks, error);
}

static void add_name(const char *name, size_t number, char separator, Buffer *out)
{
    buffer_add_char(out, separator);
    buffer_add_text(out, name);
    if (number > 0)
        number_add_integer(out, number);
}

void text_frames_add_names(const TextFramesShape *shape, char separator, Buffer *out)
{
    if (shape->keyed)
        add_name("esn_key", 0, separator, out);
    add_name("esn_age", 0, separator, out);
    for (const Block *block = shape->blocks.at; block < shape->blocks.at + BLOCK_COUNT; block++)
        for (size_t i = 1; i <= block->size.width; i++)
            add_name(block->type->column, i, separator, out);
}

void text_frames_begin(const TextFramesWriter *writer, Buffer *out)
{
    const Layout *layout = writer->fields->layout;
    const char *decimal = layout->decimal_mark == ',' ? FRAMES_DECIMAL_COMMA : FRAMES_DECIMAL_POINT;
    buffer_printf(out, FRAMES_OPENING FRAMES_VERSION "%s%s%s\n%s", writer->shape.digest.text,
                  layout->decimal_given ? decimal : "",
                  layout->joining == JOIN_TIMES ? FRAMES_TIMES_JOINED : "", layout->header);
    text_frames_add_names(&writer->shape, layout->separator, out);
    buffer_add_char(out, '\n');
}

bool text_frames_add(TextFramesWriter *writer, const TextFrame *frame, Buffer *out, Error *error)
{
    const Layout *layout = writer->fields->layout;
    const TextFramesShape *shape = &writer->shape;
    char separator = layout->separator;
    char mark = (char)(separator == ',' ? '.' : echo_mark(writer->fields, &writer->mark));
    bool bridged = frame->record.line == 0;
    for (size_t i = 0; bridged && i < layout_width(layout); i++)
        buffer_printf(out, "%.*s%s", i > 0, &separator, empty_cell(layout));
    if (!bridged)
        echo_cells(writer->fields, out);
    buffer_add_char(out, separator);
    if (shape->keyed) {
        cell_add(out, frame->key, separator);
        buffer_add_char(out, separator);
    }
    buffer_add_text(out, bridged ? "+" : frame->passed ? empty_cell(layout) : "");
    if (!frame->passed)
        number_add_integer(out, frame->age);
    for (size_t i = 0; i < shape->blocks.features; i++) {
        buffer_add_char(out, separator);
        if (!frame->features)
            buffer_add_text(out, empty_cell(layout));
        else if (shape->precision == PRECISION_F64)
            number_add_double_marked(out, ((const double *)frame->features)[i], mark);
        else
            number_add_float_marked(out, ((const float *)frame->features)[i], mark);
    }
    buffer_add_char(out, '\n');
    return buffer_check(out, error);
}

void text_frames_end(bool interrupted, Buffer *out)
{
    buffer_add_text(out, interrupted ? FRAMES_INTERRUPTED "\n" : FRAMES_END "\n");
}
