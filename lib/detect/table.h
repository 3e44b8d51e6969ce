/* Decides whether a line is a table's first row, at which separator, and under which header. */
#ifndef ESN_DETECT_TABLE_H
#define ESN_DETECT_TABLE_H

#include "detect/line_profile.h"

typedef struct {
    char *bytes;
    Record record; /* of `bytes` */
    bool comment;
    bool mark_is_name; /* the # before its first tab heads a column */
    bool data;         /* it looked like a data row when it came */
    bool doubted;      /* but it is a setting or units if a row follows that starts with a value */
    LineProfile profiles[SEPARATOR_COUNT];
} KeptLine;

/* How a row lies under a header, from worst to best. */
typedef enum { FIT_NONE, FIT_SHORT, FIT_ROW_NAMES, FIT_JOINED, FIT_EXACT } HeaderFit;

/* One way to take the first lines of a text for a table. */
typedef struct {
    const Hints *hints;
    const KeptLine *lines;
    const KeptLine *header, *row; /* among `lines`, or NULL */
    char separator;
    size_t cut; /* its index in SEPARATORS */
    HeaderFit fit;
    bool data;
    bool sound; /* it fits, and has the wanted columns */
} Table;

/* The best one whose first row is `row`. */
Table table_find(const Hints *hints, const KeptLine *lines, const KeptLine *row);
/* For a text without a number in it. It has neither header nor row if no line can be one. */
Table table_find_in_words(const Hints *hints, const KeptLine *lines, size_t count);

/* All zeros if `line` is NULL. */
static inline const LineProfile *profile_in(const Table *table, const KeptLine *line)
{
    static const LineProfile none = {0};
    return line ? &line->profiles[table->cut] : &none;
}

static inline Span names_in(const Table *table, const KeptLine *line)
{
    return line->mark_is_name ? line->record.text
                              : uncommented(line->record.text, table->separator);
}

static inline bool is_setting_in(const Table *table, const KeptLine *line)
{
    return line->doubted && profile_in(table, table->row)->first != CELL_TEXT;
}

/* Has `line` text above none of the row's numbers and times? A header or a row of units has. */
bool is_like_row(const Table *table, const KeptLine *line);
/* One line of texts such as "on" or "10 m" may describe the columns, but two running are rows. */
bool has_plant_rows(const Table *table);

#endif
