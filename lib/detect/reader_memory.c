#include "detect/reader_memory.h"

#include "base/bytes.h"
#include "text/scan.h"

static size_t slot_count(const Fields *fields)
{
    return fields->syntax->walk ? fields->names.count : layout_width(fields->layout);
}

/* Named fields get their slots in another order in each run, and cells may share a name. */
static void put_units(Buffer *out, const Fields *fields)
{
    for (size_t slot = 0; slot < slot_count(fields); slot++) {
        const UnitMemory *unit = &fields->units[slot];
        put_text(out, span_of(fields->syntax->walk ? fields_name(fields, slot) : ""));
        put_u32(out, unit->state);
        put_text(out, span_of(unit->fixed));
        put_text(out, span_of(unit->ignored));
    }
}

static void take_unit_name(Cursor *in, char name[LONGEST_UNIT + 1])
{
    Span text = take_text(in, LONGEST_UNIT);
    memcpy(name, text.text, text.length);
}

static UnitMemory take_unit(Cursor *in, Span *field)
{
    *field = take_text(in, MAX_RECORD_BYTES);
    UnitMemory unit = {.state = (uint8_t)take_at_most(in, UNIT_FIXED)};
    take_unit_name(in, unit.fixed);
    take_unit_name(in, unit.ignored);
    return unit;
}

static char take_mark(Cursor *in)
{
    char mark = (char)take_at_most(in, '.');
    in->failed |= mark && !is_among(mark, ".,");
    return mark;
}

bool reader_memory_note(ReaderMemory *memory, const Fields *fields, unsigned date_orders,
                        Error *error)
{
    Buffer layout = {0}, all = {0};
    layout_encode(fields->layout, &layout);
    put_text(&all, buffer_span(&layout));
    put_u32(&all, (uint32_t)fields->decimal->mark);
    put_u32(&all, (uint32_t)fields->decimal->guessed);
    put_u32(&all, (uint32_t)fields->decimal->written);
    put_u32(&all, date_orders);
    put_units(&all, fields);
    bool ok = buffer_check(&layout, error) && buffer_check(&all, error) &&
              reader_memory_decode(memory, buffer_span(&all), error);
    buffer_free(&layout);
    buffer_free(&all);
    return ok;
}

bool reader_memory_decode(ReaderMemory *memory, Span encoded, Error *error)
{
    reader_memory_free(memory);
    if (!encoded.text || encoded.length == 0)
        return true;
    buffer_add_span(&memory->encoded, encoded);
    if (!buffer_check(&memory->encoded, error))
        return false;
    Cursor in = {.rest = buffer_span(&memory->encoded)};
    in.failed |= !layout_decode(&memory->layout, take_text(&in, MAX_LAYOUT_BYTES), error);
    memory->decimal.mark = take_mark(&in);
    memory->decimal.guessed = take_mark(&in);
    memory->decimal.written = take_mark(&in);
    memory->date_orders = take_u32(&in);
    memory->units = in.rest;
    while (!in.failed && in.rest.length > 0)
        take_unit(&in, &(Span){0});
    return !in.failed || FAIL(error, "what it knows of the text is damaged; remove it");
}

void reader_memory_free(ReaderMemory *memory)
{
    buffer_free(&memory->encoded);
    layout_free(&memory->layout);
    *memory = (ReaderMemory){0};
}

bool reader_memory_suits(const ReaderMemory *memory, const Layout *found)
{
    if (!reader_memory_is_set(memory))
        return false;
    /* A row that shows the other mark beyond doubt comes from a writer that has changed. */
    char mark = memory->decimal.mark;
    return layout_continues(&memory->layout, found, &(Error){0}) &&
           (!mark || !found->decimal_mark || found->decimal_mark == mark);
}

bool reader_memory_layout(const ReaderMemory *memory, const Layout *found,
                          const ReaderOptions *options, const TextList *wanted, Layout *layout,
                          Error *error)
{
    const Layout *earlier = &memory->layout;
    if (!layout_copy(layout, found, error))
        return false;
    if (found->format == FORMAT_DELIMITED) {
        layout->least_cells = earlier->least_cells;
        if (!options->decimal && memory->decimal.mark) {
            layout->decimal_mark = memory->decimal.mark;
            layout->decimal_given = earlier->decimal_given;
        }
        return true;
    }
    TextList *names = &layout->names;
    text_list_free(names);
    HashIndex alike = {0};
    bool ok = text_list_add_all(names, &earlier->names, error) &&
              names_index_alike(wanted, &alike, error);
    for (size_t i = 0; ok && i < found->names.count && names->count < MAX_COLUMNS; i++) {
        Span name = span_of(found->names.items[i]);
        if (text_list_find(names, name) == names->count &&
            names_next_alike(wanted, &alike, name, NO_ITEM) != NO_ITEM)
            ok = text_list_add(names, name, error);
    }
    hash_index_free(&alike);
    return ok;
}

void reader_memory_teach(const ReaderMemory *memory, Fields *fields, unsigned *date_orders)
{
    if (!fields->layout->decimal_given && (memory->decimal.mark || !fields->decimal->mark))
        *fields->decimal = memory->decimal;
    if (*date_orders & memory->date_orders)
        *date_orders &= memory->date_orders;
    Cursor in = {.rest = memory->units};
    for (size_t i = 0; in.rest.length > 0; i++) {
        Span field;
        UnitMemory unit = take_unit(&in, &field);
        size_t slot = fields->syntax->walk ? text_list_find(&fields->names, field) : i;
        if (slot < slot_count(fields))
            fields->units[slot] = unit;
    }
}
