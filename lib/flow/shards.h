/* Knows each text that went into a fit by a digest of its rows, so that none counts twice. */
#ifndef ESN_FLOW_SHARDS_H
#define ESN_FLOW_SHARDS_H

#include "flow/keys.h"
#include "format/row.h"
#include "format/sums_file.h"

/* Start from {0}. */
typedef struct {
    KeyTable *seen;
    bool overflowed; /* more than MAX_SHARDS went in, so the list is not whole */

    /* the text at hand */
    Digest running;
    uint32_t marks[256];
    size_t mark_count;
    bool has_rows;
} Shards;

void shards_add_row(Shards *shards, const Row *row, size_t feature_bytes);
/* Ends the text at hand. Rows that sums already hold are refused; a repeat gets a warning. */
bool shards_end_text(Shards *shards, const char *name, const Reporter *reporter, Error *error);
/* Refuses any that went in before. */
bool shards_add_list(Shards *shards, const ShardList *list, const char *name, Error *error);
bool shards_list(const Shards *shards, ShardList *list, Error *error);
void shards_free(Shards *shards);

#endif
