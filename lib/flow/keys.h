/* Each key's own bytes, its key state, in a table of bounded size that evicts the least recently
 * used.
 */
#ifndef ESN_FLOW_KEYS_H
#define ESN_FLOW_KEYS_H

#include "base/names.h"

/* musl's malloc has four sizes of slot to each doubling, so a table may take this much more. */
#define SLOT_ROUNDING 1.25

typedef struct {
    Column column; /* of all its columns (record/key_reader.h); no name: one key state */
    uint64_t cap;  /* in bytes; 0 is the default */
} KeyOptions;

/*
 * Checks a job of `fixed_bytes` and its key states against --max-memory, and gives the table's cap.
 * Unless the user set it, the cap shrinks to the memory that is left.
 */
bool keys_plan(const KeyOptions *options, bool keyed, double key_state_bytes, double fixed_bytes,
               uint64_t max_memory, uint64_t *cap, Error *error);

/* The same on every run. */
uint64_t key_hash(Span key);

typedef struct KeyTable KeyTable;

typedef struct KeyEntry {
    struct KeyEntry *next_in_bucket, *older, *newer;
    uint64_t hash;
    Span key; /* stored after the state */
    uint64_t key_state[];
} KeyEntry;

static inline KeyEntry *keys_entry_of(void *key_state)
{
    return (KeyEntry *)((char *)key_state - offsetof(KeyEntry, key_state));
}

/* Called with a key state that is about to be evicted or cleared, oldest first. */
typedef void (*KeyFarewell)(void *context, void *key_state);

/* The table always has room for one key state, whatever `cap` is. */
KeyTable *keys_open(size_t key_state_bytes, uint64_t cap, const Reporter *reporter, Error *error);
/* Takes effect when the next key is added. */
void keys_set_cap(KeyTable *table, uint64_t cap);
void keys_on_farewell(KeyTable *table, KeyFarewell farewell, void *context);
void keys_clear(KeyTable *table);
/* Reports the count of evictions. Says no farewells. */
void keys_close(KeyTable *table);

/* The key's state, aligned to 8 and zeroed if it is new. Valid until another key is looked up. */
void *keys_find(KeyTable *table, Span key, Error *error);

bool keys_has(const KeyTable *table, Span key);
size_t keys_count(const KeyTable *table);
/* The memory that it takes now, at most. */
double keys_bytes(const KeyTable *table);

/* The least recently used, from which `newer` leads through them all. */
KeyEntry *keys_oldest(const KeyTable *table);

#endif
