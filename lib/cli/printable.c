#include "cli/printable.h"

#include <wchar.h>

#include "base/memory.h"
#include "cli/option.h"
#include "text/scan.h"
#include "text/unicode.h"

enum { COLUMN_GAP = 2 };

static uint32_t take_character(Span *text)
{
    uint32_t character;
    size_t length = utf8_next(*text, &character);
    *text = span_after(*text, length ? length : 1);
    return length ? character : REPLACEMENT_CHARACTER;
}

void printable_add(Buffer *out, Span text)
{
    while (text.length > 0) {
        uint32_t character = take_character(&text);
        bool control = character < ' ' || (character >= 0x7f && character < 0xa0);
        bool never_text = (character & 0xfffe) == 0xfffe;
        utf8_add(out, control ? ' ' : never_text ? REPLACEMENT_CHARACTER : character);
    }
}

static size_t width_of(Span text)
{
    size_t width = 0;
    while (text.length > 0) {
        int cells = wcwidth((wchar_t)take_character(&text));
        width += cells < 0 ? 1 : (size_t)cells;
    }
    return width;
}

static void add_row(Buffer *out, Span row, const size_t *widths)
{
    Span cell;
    size_t owed = 0; /* so that no line ends in spaces */
    for (size_t i = 0; split_next(&row, '\t', &cell); i++) {
        size_t spare = widths[i] - width_of(cell);
        if (i > 0)
            buffer_printf(out, "%*s", (int)(owed + COLUMN_GAP + spare), "");
        buffer_add_span(out, cell);
        owed = i == 0 ? spare : 0;
    }
    buffer_add_char(out, '\n');
}

bool table_add(Buffer *out, const Buffer *cells, Error *error)
{
    if (!buffer_check(cells, error))
        return false;
    size_t widths[MAX_TABLE_COLUMNS] = {0};
    const Span all = {cells->data, cells->length - 1};
    Span row;
    Span cell;
    for (Span rest = all; split_next(&rest, '\n', &row);)
        for (size_t i = 0; split_next(&row, '\t', &cell); i++)
            widths[i] = max_size(widths[i], width_of(cell));
    for (Span rest = all; split_next(&rest, '\n', &row);)
        add_row(out, row, widths);
    return true;
}
