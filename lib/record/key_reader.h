/*
 * Reads each record's key from one column or several. One column's key is its text; several are
 * joined as a row of CSV. In line protocol, "series" is the measurement with all its tags.
 */
#ifndef ESN_RECORD_KEY_READER_H
#define ESN_RECORD_KEY_READER_H

#include "record/records.h"
#include "text/made_record.h"

/*
 * A key's name is kept in a Column, and in files, as its columns' names with U+001F between them.
 * A comma would not do, since one column's name may hold it.
 */
bool key_name_add(Column *key, const char *column, Error *error);
/* Adds the columns' names to the list. `name` may be NULL. */
bool key_name_split(const char *name, TextList *columns, Error *error);
/* As --key takes it. */
void key_name_add_typed(Buffer *out, const char *name);
/* For people: the same, but a single name is left as it is. */
void key_name_add_shown(Buffer *out, const char *name);
Quoted key_name_quoted(const char *name);

/* Does the text, going by its header or its first record, have all the columns of this key? */
bool key_is_in(const Column *key, const Layout *layout);

enum { WATCHED_KEYS = 64, MOST_OTHER_CELLS = 2 };

/* Start from {0}. */
typedef struct {
    Fields *fields;
    size_t count;      /* of columns; 0 without a key */
    size_t *slots;     /* of each */
    Column name;       /* of the whole key, as this text spells it */
    size_t series_at;  /* the column that stands for the series, or `count` */
    bool series_named; /* a record has had a tag or field called series after all */
    Buffer key, series, unquoted;
    MadeCell *cells;

    struct {
        Buffer key, series;
    } watched[WATCHED_KEYS];
    uint64_t points;
    bool watching;
} KeyReader;

/* `key` may have no name. Errors name no file. Close it even if this fails. */
bool key_reader_open(KeyReader *reader, Fields *fields, const Column *key, Error *error);
void key_reader_close(KeyReader *reader);

/* The current record's, valid until the next is split or read. Empty without a key. */
bool key_reader_read(KeyReader *reader, Span *key, Error *error);
/* The name of a key's column that the current record lacks, or NULL. */
const char *key_reader_absent(const KeyReader *reader);

/* Warns, once, when it finds that points of different series have the same key. */
void key_reader_watch_series(KeyReader *reader, const Records *records, Span key);

/*
 * The cells of a made-up record: one for each of the key's columns, in order, and then `others`,
 * up to MOST_OTHER_CELLS. They are valid as long as `key`, and until the next call.
 */
bool key_reader_cells(KeyReader *reader, Span key, MadeCells others, MadeCells *cells,
                      Error *error);

#endif
