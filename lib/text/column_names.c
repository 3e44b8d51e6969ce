/* Columns' names as users type them. */
#include "base/memory.h"
#include "text/layout.h"
#include "text/scan.h"
#include "text/unicode.h"

static bool add_listed(TextList *names, Span cell, char *room, Error *error)
{
    Span name = cell_text(cell, room);
    if (name.length == 0)
        return FAIL_USAGE(error, "a column's name is empty; remove the spare comma or give a name");
    if (names->count == MAX_COLUMNS)
        return FAIL_USAGE(error, "more than %d columns are listed; list fewer", MAX_COLUMNS);
    return text_list_add(names, name, error);
}

bool names_split(const char *list, TextList *names, Error *error)
{
    char *room = allocate(strlen(list), 1, error);
    bool good = room != NULL;
    Cells cells = cells_of(span_of(list), ',', JOIN_NONE);
    for (Span cell; good && cells_next(&cells, &cell);)
        good = add_listed(names, cell, room, error);
    free(room);
    if (good && cells.unclosed)
        return FAIL_USAGE(error, "the list %s has an unclosed quote; close it", QUOTED(list));
    return good;
}

void names_add_quoted(Buffer *out, const char *name)
{
    cell_add(out, span_of(name), ',');
}

/* Latin-1, Greek and Cyrillic capitals become small letters. */
static uint32_t small_letter(uint32_t character)
{
    bool capital = (character >= 'A' && character <= 'Z') ||
                   (character >= 0xc0 && character <= 0xde && character != 0xd7) ||
                   (character >= 0x391 && character <= 0x3a9) ||
                   (character >= 0x410 && character <= 0x42f);
    if (character == 0xb5) /* the micro sign is a mu */
        return 0x3bc;
    return capital ? character + 0x20 : character;
}

typedef struct {
    Span rest;
    uint32_t accent; /* split from the letter before, and still to come */
} NameFolding;

/* The next character, in small letters and with Latin-1's accents apart; 0 at the end. */
static uint32_t next_folded(NameFolding *folding)
{
    /* For U+00E0 to U+00FF: the bare letter, and the combining accent less U+0300. */
    static const char letters[] = "aaaaaa ceeeeiiii nooooo  uuuuy y";
    static const char accents[] =
        "\x00\x01\x02\x03\x08\x0a\xff\x27\x00\x01\x02\x08\x00\x01\x02\x08"
        "\xff\x03\x00\x01\x02\x03\x08\xff\xff\x00\x01\x02\x08\x01\xff\x08";
    uint32_t character = folding->accent;
    folding->accent = 0;
    if (character || folding->rest.length == 0)
        return character;
    folding->rest = span_after(folding->rest, max_size(utf8_next(folding->rest, &character), 1));
    character = small_letter(character == 0xa0 ? ' ' : character);
    if (character < 0xe0 || character > 0xff || letters[character - 0xe0] == ' ')
        return character;
    folding->accent = 0x300U + (unsigned char)accents[character - 0xe0];
    return (unsigned char)letters[character - 0xe0];
}

static NameFolding folding_of(Span name)
{
    name = span_trim(name);
    if (name.length > 1)
        span_skip(&name, "#");
    if (name.length > 2 && span_ends(name, "'") && span_skip(&name, "'"))
        name.length--;
    return (NameFolding){.rest = span_trim(name)};
}

bool names_alike(Span a, Span b)
{
    NameFolding first = folding_of(a);
    NameFolding second = folding_of(b);
    for (;;) {
        uint32_t character = next_folded(&first);
        if (character != next_folded(&second))
            return false;
        if (character == 0)
            return true;
    }
}

static uint32_t folded_hash(Span name)
{
    NameFolding folding = folding_of(name);
    uint32_t hash = 0;
    for (uint32_t character; (character = next_folded(&folding)) != 0;)
        hash = hash_step(hash, character);
    return hash;
}

bool names_index_alike(const TextList *names, HashIndex *alike, Error *error)
{
    bool ok = true;
    for (size_t i = alike->count; ok && i < names->count; i++)
        ok = hash_index_add(alike, folded_hash(span_of(names->items[i])), error);
    return ok;
}

uint32_t names_next_alike(const TextList *names, const HashIndex *alike, Span name, uint32_t after)
{
    uint32_t item = after == NO_ITEM ? hash_index_first(alike, folded_hash(name))
                                     : hash_index_next(alike, after);
    while (item != NO_ITEM && !names_alike(span_of(names->items[item]), name))
        item = hash_index_next(alike, item);
    return item;
}

bool name_stands_for(const char *name, const char *column, const TextList *columns)
{
    return strcmp(name, column) == 0 || (names_alike(span_of(name), span_of(column)) &&
                                         text_list_find(columns, span_of(name)) == columns->count);
}
