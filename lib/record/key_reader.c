#include "record/key_reader.h"

#include "base/memory.h"
#include "text/line_protocol.h"
#include "text/scan.h"

#define BETWEEN_NAMES "\x1f"
#define SERIES "series"

/* After the first points, one in so many is watched: a prime, to meet every series in turn. */
enum { POINTS_ALL_WATCHED = 1024, WATCH_EVERY = 61 };

bool key_name_add(Column *key, const char *column, Error *error)
{
    Buffer name = {0};
    buffer_printf(&name, "%s%s%s", key->name ? key->name : "", key->name ? BETWEEN_NAMES : "",
                  column);
    column_free(key);
    bool ok = buffer_check(&name, error) && column_from_text(key, buffer_span(&name), error);
    buffer_free(&name);
    return ok;
}

/* Leaves `rest` NULL after the last. */
static Span next_name(const char **rest)
{
    Span name = {*rest, strcspn(*rest, BETWEEN_NAMES)};
    *rest = *span_end(name) ? span_end(name) + 1 : NULL;
    return name;
}

bool key_name_split(const char *name, TextList *columns, Error *error)
{
    while (name)
        if (!text_list_add(columns, next_name(&name), error))
            return false;
    return true;
}

void key_name_add_typed(Buffer *out, const char *name)
{
    while (name) {
        cell_add(out, next_name(&name), ',');
        buffer_add_text(out, name ? "," : "");
    }
}

void key_name_add_shown(Buffer *out, const char *name)
{
    if (strstr(name, BETWEEN_NAMES))
        key_name_add_typed(out, name);
    else
        buffer_add_text(out, name);
}

Quoted key_name_quoted(const char *name)
{
    Buffer shown = {0};
    key_name_add_shown(&shown, name);
    Quoted text = quoted(shown.length ? buffer_span(&shown) : span_of(name));
    buffer_free(&shown);
    return text;
}

static bool means_series(const Fields *fields, size_t slot)
{
    const TextList *names = &fields->layout->names;
    return fields->layout->format == FORMAT_LINE_PROTOCOL &&
           strcmp(fields_name(fields, slot), SERIES) == 0 &&
           text_list_find(names, span_of(SERIES)) == names->count;
}

/* A column that is given twice counts once. */
static bool want_column(KeyReader *reader, const Column *column, Error *error)
{
    size_t slot;
    if (!fields_want(reader->fields, column, COLUMN_REQUIRED, &slot, error))
        return false;
    for (size_t i = 0; i < reader->count; i++)
        if (reader->slots[i] == slot)
            return true;
    if (reader->series_at == reader->count && !means_series(reader->fields, slot))
        reader->series_at++;
    reader->slots[reader->count++] = slot;
    return key_name_add(&reader->name, fields_name(reader->fields, slot), error);
}

bool key_reader_open(KeyReader *reader, Fields *fields, const Column *key, Error *error)
{
    *reader = (KeyReader){.fields = fields};
    TextList names = {0};
    bool ok = key_name_split(key->name, &names, error) &&
              (reader->slots = allocate(names.count, sizeof *reader->slots, error)) &&
              (reader->cells = allocate(names.count + MOST_OTHER_CELLS, sizeof(MadeCell), error));
    for (size_t i = 0; ok && i < names.count; i++)
        ok = want_column(reader, &(Column){names.items[i], key->lookup, key->position}, error);
    text_list_free(&names);
    reader->watching =
        fields->layout->format == FORMAT_LINE_PROTOCOL && reader->series_at == reader->count;
    return ok;
}

void key_reader_close(KeyReader *reader)
{
    free(reader->slots);
    free(reader->cells);
    column_free(&reader->name);
    buffer_free(&reader->key);
    buffer_free(&reader->series);
    buffer_free(&reader->unquoted);
    for (size_t i = 0; i < WATCHED_KEYS; i++) {
        buffer_free(&reader->watched[i].key);
        buffer_free(&reader->watched[i].series);
    }
    *reader = (KeyReader){0};
}

static inline Span read_column(KeyReader *reader, size_t column)
{
    const Fields *fields = reader->fields;
    if (column == reader->series_at) {
        if (!fields_present(fields, reader->slots[column]))
            return line_protocol_series(fields->record, &reader->series);
        reader->series_named = true;
    }
    return fields_text(fields, reader->slots[column]);
}

SELDOM static bool join_columns(KeyReader *reader, Span *key, Error *error)
{
    reader->key.length = 0;
    for (size_t i = 0; i < reader->count; i++) {
        if (i > 0)
            buffer_add_char(&reader->key, ',');
        cell_add(&reader->key, read_column(reader, i), ',');
    }
    *key = buffer_span(&reader->key);
    return buffer_check(&reader->series, error) && buffer_check(&reader->key, error);
}

bool key_reader_read(KeyReader *reader, Span *key, Error *error)
{
    if (reader->count > 1)
        return join_columns(reader, key, error);
    *key = reader->count ? read_column(reader, 0) : span_of("");
    return !reader->series.failed || buffer_check(&reader->series, error);
}

const char *key_reader_absent(const KeyReader *reader)
{
    for (size_t i = 0; reader->count > i && reader->fields->syntax->walk; i++)
        if (i != reader->series_at && !fields_present(reader->fields, reader->slots[i]))
            return fields_name(reader->fields, reader->slots[i]);
    return NULL;
}

static bool is_written_as(Span point, Span series)
{
    return point.length > series.length && point.text[series.length] == ' ' &&
           span_equal((Span){point.text, series.length}, series);
}

/* The first key to come to each place stays there: a sample is enough to show a wrong --key. */
SELDOM static void watch(KeyReader *reader, const Records *records, Span key)
{
    size_t place = 0;
    for (size_t i = 0; i < key.length; i++)
        place = (place * 31 + (unsigned char)key.text[i]) % WATCHED_KEYS;
    Buffer *first_key = &reader->watched[place].key, *first = &reader->watched[place].series;
    Span point = reader->fields->record;
    if (first->length > 0 &&
        (is_written_as(point, buffer_span(first)) || !span_equal(key, buffer_span(first_key))))
        return;
    Span series = line_protocol_series(point, &reader->series);
    if (first->length == 0 && series.length <= MAX_NAME_BYTES && key.length <= MAX_NAME_BYTES) {
        buffer_add_span(first_key, key);
        buffer_add_span(first, series);
    } else if (first->length > 0 && !span_equal(series, buffer_span(first))) {
        reader->watching = false;
        records_warn(records,
                     "the series %s and %s are taken for one; if they are different sensors, give "
                     "--key series",
                     quoted(buffer_span(first)).text, quoted(series).text);
    }
}

void key_reader_watch_series(KeyReader *reader, const Records *records, Span key)
{
    uint64_t point = reader->points++;
    if (reader->watching && (point < POINTS_ALL_WATCHED || point % WATCH_EVERY == 0))
        watch(reader, records, key);
}

bool key_reader_cells(KeyReader *reader, Span key, MadeCells others, MadeCells *cells, Error *error)
{
    char *room = buffer_room(&reader->unquoted, key.length);
    if (!buffer_check(&reader->unquoted, error))
        return false;
    Cells joined = cells_of(key, ',', JOIN_NONE);
    size_t count = 0;
    for (; count < reader->count; count++) {
        Span text = key, cell;
        if (reader->count > 1)
            text = cells_next(&joined, &cell) ? cell_text(cell, room + (cell.text - key.text))
                                              : span_of("");
        bool series = count == reader->series_at && !reader->series_named;
        reader->cells[count] = (MadeCell){series ? SERIES_SLOT : reader->slots[count], text, true};
    }
    for (size_t i = 0; i < min_size(others.count, MOST_OTHER_CELLS); i++)
        reader->cells[count++] = others.items[i];
    *cells = (MadeCells){reader->cells, count};
    return true;
}

bool key_is_in(const Column *key, const Layout *layout)
{
    TextList columns = {0};
    Error no_memory;
    bool all = key->name && key_name_split(key->name, &columns, &no_memory);
    for (size_t i = 0; all && i < columns.count; i++) {
        all = layout->format == FORMAT_LINE_PROTOCOL && strcmp(columns.items[i], SERIES) == 0;
        for (size_t name = 0; !all && name < layout->names.count; name++)
            all = names_alike(span_of(layout->names.items[name]), span_of(columns.items[i]));
    }
    text_list_free(&columns);
    return all;
}
