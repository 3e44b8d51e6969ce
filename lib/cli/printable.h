/* Users' text, and tables of it, for people to read. */
#ifndef ESN_CLI_PRINTABLE_H
#define ESN_CLI_PRINTABLE_H

#include "base/buffer.h"
#include "base/limits.h"

enum { MAX_TABLE_COLUMNS = MAX_CLASSES + 1 };

/* Valid UTF-8 on one line, with nothing that a terminal or XML would act on or refuse. */
void printable_add(Buffer *out, Span text);

/*
 * Aligns `cells`, in which a tab parts the cells and a newline ends each row: the first column to
 * the left, the others to the right.
 */
bool table_add(Buffer *out, const Buffer *cells, Error *error);

#endif
