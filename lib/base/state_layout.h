/*
 * Running state as a list of tagged arrays in one block of memory. Checkpoints store each array
 * under its tag, so one can be added or moved without breaking old files. An array whose meaning
 * changes needs a new tag.
 */
#ifndef ESN_BASE_STATE_LAYOUT_H
#define ESN_BASE_STATE_LAYOUT_H

#include <stddef.h>

enum { TAG_BYTES = 4, MAX_STATE_PARTS = 32 };

typedef struct {
    char tag[TAG_BYTES];
    size_t offset, bytes;
} StatePart;

/* Start from {0}. */
typedef struct {
    StatePart parts[MAX_STATE_PARTS];
    size_t count;
    size_t end; /* of the last part */
} StateLayout;

/* Gives the array's offset, which is aligned to its elements. An empty one is not listed. */
size_t state_layout_add(StateLayout *layout, const char *tag, size_t count, size_t element_bytes);
/* Adds all the parts of `more`, and gives their offset. */
size_t state_layout_append(StateLayout *layout, const StateLayout *more);
/* NULL if there is none. */
const StatePart *state_layout_find(const StateLayout *layout, const char *tag);
/* A multiple of 8. */
size_t state_layout_bytes(const StateLayout *layout);

#endif
