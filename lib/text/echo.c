#include "text/echo.h"

#include "base/memory.h"
#include "text/chunk.h"
#include "text/number.h"
#include "text/number_locale.h"
#include "text/scan.h"

typedef struct {
    Buffer label;
    size_t slot; /* where a record that already has the name shows it */
} Added;

struct Echo {
    Fields *fields;
    Added *added;
    size_t count;
    Buffer header;
    const char *no_value;
};

#define NAME_TAKEN "the text already has a column %s, which would be added; rename or remove it"

static bool add_name(Echo *echo, Added *added, const char *name, Error *error)
{
    Fields *fields = echo->fields;
    const Layout *layout = fields->layout;
    if (!fields->syntax->walk &&
        text_list_find(&layout->names, span_of(name)) < layout->names.count)
        return FAIL(error, NAME_TAKEN, QUOTED(name));
    fields->syntax->add_label(layout, span_of(name), &added->label);
    if (!buffer_check(&added->label, error))
        return false;
    if (fields->syntax->walk)
        return fields_want_named(fields, span_of(name), &added->slot, error);
    buffer_add_char(&echo->header, layout->separator);
    cell_add(&echo->header, span_of(name), layout->separator);
    return true;
}

Echo *echo_open(Fields *fields, const TextList *added, Error *error)
{
    Echo *echo = allocate(1, sizeof *echo, error);
    if (!echo)
        return NULL;
    const Layout *layout = fields->layout;
    echo->fields = fields;
    echo->no_value = fields->syntax->walk ? fields->syntax->no_value : empty_cell(layout);
    echo->added = allocate(added->count, sizeof *echo->added, error);
    bool good = echo->added != NULL;
    if (layout->header)
        buffer_add_text(&echo->header, layout->header);
    for (; good && echo->count < added->count; echo->count++)
        good = add_name(echo, &echo->added[echo->count], added->items[echo->count], error);
    if (layout->header)
        buffer_add_char(&echo->header, '\n');
    if (good && buffer_check(&echo->header, error))
        return echo;
    echo_close(echo);
    return NULL;
}

void echo_close(Echo *echo)
{
    if (!echo)
        return;
    for (size_t i = 0; i < echo->count; i++)
        buffer_free(&echo->added[i].label);
    buffer_free(&echo->header);
    free(echo->added);
    free(echo);
}

void echo_header(const Echo *echo, Buffer *out)
{
    buffer_add_span(out, buffer_span(&echo->header));
}

void echo_cells(const Fields *fields, Buffer *out)
{
    const Layout *layout = fields->layout;
    Span kept = fields->record;
    if (fields->cell_count > 0)
        kept = span_between(kept.text, span_end(fields->cells[fields->cell_count - 1]));
    /* Blanks at the end stay, but not a spare empty cell, which would push ours along. */
    if (layout->separator == BLANKS &&
        cells_count(cells_of(span_after(fields->record, kept.length), BLANKS, JOIN_NONE)) == 0)
        kept = fields->record;
    buffer_add_short(out, kept);
    for (size_t i = fields->cell_count; i < layout_width(layout); i++) {
        buffer_add_char(out, layout->separator);
        buffer_add_text(out, empty_cell(layout));
    }
}

SELDOM static char learn_mark(const Layout *layout, Span record, char *learned)
{
    if (layout->decimal_mark)
        *learned = layout->decimal_mark;
    else if (layout->separator != ',' || span_count(record, '"') > 0)
        cells_decimal_mark(layout_cells(layout, record), learned);
    else if (span_count(record, '.') > 0)
        *learned = '.';
    return (char)(*learned ? *learned : '.');
}

static inline char mark_after(const Layout *layout, Span record, char *learned)
{
    return (char)(*learned ? *learned : learn_mark(layout, record, learned));
}

char echo_mark(const Fields *fields, char *learned)
{
    return mark_after(fields->layout, fields->record, learned);
}

static inline void add_number(const Layout *layout, double number, char mark, Buffer *out)
{
    bool needs_quotes = mark == layout->separator;
    if (needs_quotes)
        buffer_add_char(out, '"');
    number_add_double_marked(out, number, mark);
    if (needs_quotes)
        buffer_add_char(out, '"');
}

/* `empty` says that nothing comes before. Gives whether the record is still so. */
static bool add_values(const Echo *echo, const Value *values, char mark, bool empty, Buffer *out)
{
    const Fields *fields = echo->fields;
    for (size_t i = 0; i < echo->count; i++) {
        const Value *value = &values[i];
        if (value->kind == VALUE_NONE && !echo->no_value)
            continue;
        buffer_add_short(out, span_after(buffer_span(&echo->added[i].label), empty));
        empty = false;
        if (value->kind == VALUE_NUMBER) {
            add_number(fields->layout, value->number, mark, out);
        } else if (value->kind == VALUE_INTEGER) {
            number_add_integer(out, value->integer);
            buffer_add_short(out, span_of(fields->syntax->integer_suffix));
        } else if (value->kind == VALUE_TEXT) {
            fields->syntax->add_text(fields->layout, value->text, out);
        } else if (echo->no_value) {
            buffer_add_short(out, span_of(echo->no_value));
        }
    }
    return empty;
}

static bool echo_named(const Echo *echo, const Value *values, Buffer *out, Error *error)
{
    Fields *fields = echo->fields;
    /* The echo may have been opened after this record was split. */
    if (fields->split_slots < fields->names.count && !fields_split(fields, fields->record, error))
        return false;
    for (size_t i = 0; i < echo->count; i++)
        if (fields_present(fields, echo->added[i].slot) &&
            (values[i].kind != VALUE_NONE || echo->no_value))
            return FAIL_ROW(error, NAME_TAKEN, QUOTED(fields_name(fields, echo->added[i].slot)));
    buffer_add_short(out, (Span){fields->record.text, fields->walk.insert_at});
    add_values(echo, values, '.', fields->walk.empty, out);
    buffer_add_short(out, span_after(fields->record, fields->walk.insert_at));
    buffer_add_char(out, '\n');
    return true;
}

bool echo_record(const Echo *echo, const Value *values, Buffer *out, Error *error)
{
    const Fields *fields = echo->fields;
    if (fields->syntax->walk)
        return echo_named(echo, values, out, error);
    echo_cells(fields, out);
    add_values(echo, values, echo_mark(fields, &echo->fields->decimal->written), false, out);
    buffer_add_char(out, '\n');
    return true;
}

void echo_numbers(const Echo *echo, Span record, const double *numbers, unsigned digits,
                  Buffer *out)
{
    const Layout *layout = echo->fields->layout;
    char mark = mark_after(layout, record, &echo->fields->decimal->written);
    buffer_add_short(out, record);
    for (size_t i = 0; i < echo->count; i++) {
        buffer_add_char(out, layout->separator);
        add_number(layout, digits > 0 ? number_rounded(numbers[i], digits) : numbers[i], mark, out);
    }
    buffer_add_char(out, '\n');
}

static void add_generated_cells(const Layout *layout, MadeCells cells, Buffer *out)
{
    for (size_t slot = 0; slot < layout_width(layout); slot++) {
        if (slot > 0)
            buffer_add_char(out, layout->separator);
        size_t i = 0;
        while (i < cells.count && cells.items[i].slot != slot)
            i++;
        if (i < cells.count)
            cell_add(out, cells.items[i].text, layout->separator);
        else
            buffer_add_text(out, empty_cell(layout));
    }
}

void echo_generated(const Echo *echo, MadeCells cells, const Value *values, Buffer *out)
{
    const Fields *fields = echo->fields;
    size_t start = out->length;
    bool empty = false;
    if (fields->syntax->walk)
        empty = made_record_begin(fields, cells, out);
    else
        add_generated_cells(fields->layout, cells, out);
    if (add_values(echo, values, *&echo->fields->decimal->written == ',' ? ',' : '.', empty, out))
        out->length = start; /* line protocol has no record without a field */
    else
        made_record_end(fields, cells, out);
}
