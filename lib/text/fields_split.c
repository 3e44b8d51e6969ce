/* Cuts a record into its cells. */
#include "text/chunk.h"
#include "text/fields.h"
#include "text/scan.h"

typedef struct {
    unsigned separators, quotes;
} Marks;

/* Those of the bytes from `at` on, up to a chunk's worth. Nothing past the record is touched. */
static inline Marks find_marks(Span record, size_t at, char separator)
{
    Chunk chunk;
    size_t shift = 0;
    if (record.length >= CHUNK_BYTES) {
        shift = at + CHUNK_BYTES > record.length ? at + CHUNK_BYTES - record.length : 0;
        chunk = chunk_load(record.text + at - shift);
    } else {
        chunk = chunk_load_short(record);
    }
    return (Marks){chunk_bits(chunk == (signed char)separator) >> shift, chunk_bits(chunk == '"')};
}

/* The common case: no quotes, and no more cells than the header has. */
static inline __attribute__((always_inline)) bool split_plain(Fields *fields, Span record)
{
    Span *cell = fields->cells;
    const Span *last = cell + layout_width(fields->layout) - 1;
    char separator = fields->layout->separator;
    const char *start = record.text;
    for (size_t at = 0; at < record.length; at += CHUNK_BYTES) {
        Marks marks = find_marks(record, at, separator);
        if (marks.quotes)
            return false;
        for (; marks.separators; marks.separators &= marks.separators - 1) {
            if (cell == last)
                return false;
            const char *end = record.text + at + __builtin_ctz(marks.separators);
            *cell++ = span_between(start, end);
            start = end + 1;
        }
    }
    *cell++ = span_between(start, span_end(record));
    fields->cell_count = (size_t)(cell - fields->cells);
    return true;
}

static bool refuse_count(const Fields *fields, Error *error)
{
    const Layout *layout = fields->layout;
    size_t count = cells_count(layout_cells(layout, fields->record));
    const char *remedy = "mend or remove it, or give the header's line with --header";
    if (count > layout_width(layout) && layout->separator == ',')
        remedy = layout->names.count == 1
                     ? "if the comma is a decimal mark, give --decimal comma"
                     : "quote any cell that holds a comma, or give the header's line with --header";
    else if (count > layout_width(layout))
        remedy = "mend it, or check --separator and --header";
    return FAIL_ROW(error, "the row %s has %zu cell%s, not %zu; %s", quoted(fields->record).text,
                    count, count == 1 ? "" : "s", layout_width(layout), remedy);
}

static __attribute__((noinline)) bool split_any(Fields *fields, Error *error)
{
    size_t width = layout_width(fields->layout);
    Cells cells = layout_cells(fields->layout, fields->record);
    Span cell;
    fields->cell_count = 0;
    while (cells_next(&cells, &cell)) {
        if (fields->cell_count < width)
            fields->cells[fields->cell_count++] = cell;
        else if (cell_inside(cell).length > 0)
            return refuse_count(fields, error);
    }
    if (cells.unclosed)
        return FAIL_ROW(error, "the row %s has an unclosed quote; close or remove it",
                        quoted(fields->record).text);
    buffer_room(&fields->walk.room, fields->record.length);
    return buffer_check(&fields->walk.room, error);
}

/* Names are short, and musl's memcmp takes longer to call than this to run. */
static inline bool is_same_name(Span a, Span b)
{
    if (a.length != b.length)
        return false;
    for (size_t i = a.length; i > 0; i--)
        if (a.text[i - 1] != b.text[i - 1])
            return false;
    return true;
}

/* As text_list_find, without its calls. */
static inline uint32_t find_slot(const Fields *fields, Span name)
{
    const HashIndex *index = &fields->names.index;
    uint32_t slot = hash_index_first(index, span_hash(name));
    while (slot != NO_ITEM && !is_same_name(fields->named[slot].name, name))
        slot = hash_index_next(index, slot);
    return slot;
}

static void keep_if_wanted(void *context, Span name, Span value, PartKind kind)
{
    Fields *fields = context;
    uint32_t slot = find_slot(fields, name);
    if (slot == NO_ITEM || kind < fields->named[slot].kind) {
        if (fields->notice && kind == PART_FIELD)
            fields->notice(fields->notice_context, name);
        return;
    }
    NamedSlot *named = &fields->named[slot];
    if (kind == named->kind)
        fields->repeated = slot;
    named->last = fields->walk.form;
    named->kind = named->last.kind = kind;
    if (!named->numbered)
        named->numbered = named->last.bare && value.length > 0 && is_digit(span_end(value)[-1]);
    fields->cells[slot] = value;
    if (fields->walk.unit.length > 0)
        fields_ignore_unit(fields, slot, fields->walk.unit);
}

void fields_on_unwanted(Fields *fields, void (*notice)(void *context, Span name), void *context)
{
    fields->notice = notice;
    fields->notice_context = context;
}

static __attribute__((noinline)) bool split_named(Fields *fields, Error *error)
{
    for (size_t slot = 0; slot < fields->names.count; slot++)
        fields->named[slot].kind = PART_ABSENT;
    fields->split_slots = fields->names.count;
    fields->repeated = NO_SLOT;
    fields->walk.visit = keep_if_wanted;
    if (!syntax_walk(fields->syntax, fields->record, &fields->walk, error))
        return false;
    return fields->repeated == NO_SLOT ||
           FAIL_ROW(error, "the record has two fields called %s; remove or rename one",
                    QUOTED(fields_name(fields, fields->repeated)));
}

static void notice_news(void *context, Span name, Span value, PartKind kind)
{
    (void)value;
    Fields *fields = context;
    const TextList *known = &fields->layout->names;
    fields->news |= kind == PART_FIELD && text_list_find(known, name) == known->count;
}

bool fields_have_news(Fields *fields)
{
    Error error;
    fields->news = false;
    fields->walk.visit = notice_news;
    return syntax_walk(fields->syntax, fields->record, &fields->walk, &error) && fields->news;
}

bool fields_split(Fields *fields, Span record, Error *error)
{
    fields->record = record;
    if (fields->syntax->walk)
        return split_named(fields, error);
    bool plain = fields->layout->separator != BLANKS && split_plain(fields, record);
    if (!plain && !split_any(fields, error))
        return false;
    return fields->cell_count >= fields->needed_cells || refuse_count(fields, error);
}

bool fields_split_leniently(Fields *fields, Span record)
{
    fields->repeated = NO_SLOT;
    return fields_split(fields, record, &(Error){0}) || fields->repeated != NO_SLOT;
}

bool fields_split_whole(Fields *fields, Span record)
{
    fields->record = record;
    return split_plain(fields, record) && fields->cell_count == layout_width(fields->layout);
}
