#include "text/syntax.h"

const Syntax *const syntaxes[FORMAT_COUNT] = {
    [FORMAT_DELIMITED] = &delimited_syntax,
    [FORMAT_JSON_LINES] = &json_lines_syntax,
    [FORMAT_LINE_PROTOCOL] = &line_protocol_syntax,
    [FORMAT_LABELLED] = &labelled_syntax,
};

bool syntax_walk(const Syntax *syntax, Span record, Walk *walk, Error *error)
{
    walk->name.length = 0;
    buffer_room(&walk->room, record.length);
    return buffer_check(&walk->room, error) && syntax->walk(record, walk, error) &&
           buffer_check(&walk->name, error);
}

void walk_free(Walk *walk)
{
    buffer_free(&walk->name);
    buffer_free(&walk->room);
}
