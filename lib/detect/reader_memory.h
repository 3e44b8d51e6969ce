/* What reading a text has settled, so that a later run reads the rest of it as this one would. */
#ifndef ESN_DETECT_READER_MEMORY_H
#define ESN_DETECT_READER_MEMORY_H

#include "detect/hints.h"
#include "text/fields.h"

enum { MAX_READER_MEMORY_BYTES = 4 * MAX_LAYOUT_BYTES };

/* Start from {0}, which knows nothing. */
typedef struct {
    Buffer encoded; /* all of it, as esn(5) lays it out */
    Layout layout;
    DecimalMemory decimal;
    unsigned date_orders; /* a bit for each that no date has ruled out */
    Span units;           /* within `encoded` */
} ReaderMemory;

static inline bool reader_memory_is_set(const ReaderMemory *memory)
{
    return memory && memory->encoded.length > 0;
}

/* Both replace what it knew. Decoding trusts nothing. */
bool reader_memory_note(ReaderMemory *memory, const Fields *fields, unsigned date_orders,
                        Error *error);
bool reader_memory_decode(ReaderMemory *memory, Span encoded, Error *error);
void reader_memory_free(ReaderMemory *memory);

/* Could a text that was found to have this layout be the rest of the one remembered? */
bool reader_memory_suits(const ReaderMemory *memory, const Layout *found);
/* For such a text, in place of what its first row alone shows. Free `layout` even if this fails. */
bool reader_memory_layout(const ReaderMemory *memory, const Layout *found,
                          const ReaderOptions *options, const TextList *wanted, Layout *layout,
                          Error *error);
/* Once the columns are wanted: their units and marks, and what is left of `date_orders`. */
void reader_memory_teach(const ReaderMemory *memory, Fields *fields, unsigned *date_orders);

#endif
