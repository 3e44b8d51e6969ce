#include "flow/keys.h"

#include <inttypes.h>
#include <math.h>
#include <sodium.h>

#include "base/limits.h"
#include "base/memory.h"
#include "record/faults.h"

#define DEFAULT_CAP 0x1p27

/* What an entry costs beyond its key and key state: its links, its bucket and malloc's header. */
enum { ENTRY_OVERHEAD = 128 };

struct KeyTable {
    KeyEntry **buckets;
    size_t bucket_count, bucket_room; /* the room is the next power of two */
    size_t count, key_state_bytes;
    KeyEntry *oldest, *newest;
    uint64_t used, cap, evictions;
    const Reporter *reporter;
    KeyFarewell farewell;
    void *farewell_context;
};

bool keys_plan(const KeyOptions *options, bool keyed, double key_state_bytes, double fixed_bytes,
               uint64_t max_memory, uint64_t *cap, Error *error)
{
    double table = key_state_bytes + ENTRY_OVERHEAD;
    if (keyed && options->cap > 0) {
        if ((double)options->cap < table)
            return FAIL_USAGE(error, "--key-memory: one key takes %.0f bytes; raise it", table);
        table = (double)options->cap;
    } else if (keyed) {
        table = fmax(
            table, fmin(DEFAULT_CAP, floor(memory_left(max_memory, fixed_bytes) / SLOT_ROUNDING)));
    }
    *cap = (uint64_t)table;
    bool many = table > key_state_bytes + ENTRY_OVERHEAD;
    return memory_allows(max_memory, fixed_bytes + (many ? floor(table * SLOT_ROUNDING) : table),
                         keyed && options->cap ? "lower --key-memory" : "use fewer units", error);
}

KeyTable *keys_open(size_t key_state_bytes, uint64_t cap, const Reporter *reporter, Error *error)
{
    KeyTable *table = allocate(1, sizeof *table, error);
    if (table)
        *table = (KeyTable){.key_state_bytes = key_state_bytes, .cap = cap, .reporter = reporter};
    return table;
}

void keys_set_cap(KeyTable *table, uint64_t cap)
{
    table->cap = cap;
}

void keys_on_farewell(KeyTable *table, KeyFarewell farewell, void *context)
{
    table->farewell = farewell;
    table->farewell_context = context;
}

static uint64_t entry_bytes(const KeyTable *table, Span key)
{
    return table->key_state_bytes + key.length + ENTRY_OVERHEAD;
}

static KeyEntry **bucket_of(const KeyTable *table, uint64_t hash)
{
    size_t at = hash & (table->bucket_room - 1);
    return &table->buckets[at < table->bucket_count ? at : at - table->bucket_room / 2];
}

static void unlink_by_age(KeyTable *table, KeyEntry *entry)
{
    *(entry == table->oldest ? &table->oldest : &entry->older->newer) = entry->newer;
    *(entry->newer ? &entry->newer->older : &table->newest) = entry->older;
}

static void link_as_newest(KeyTable *table, KeyEntry *entry)
{
    entry->older = table->newest;
    entry->newer = NULL;
    *(table->newest ? &table->newest->newer : &table->oldest) = entry;
    table->newest = entry;
}

static void link_in_bucket(KeyTable *table, KeyEntry *entry)
{
    KeyEntry **bucket = bucket_of(table, entry->hash);
    entry->next_in_bucket = *bucket;
    *bucket = entry;
}

static void remove_oldest(KeyTable *table)
{
    KeyEntry *entry = table->oldest;
    if (table->farewell)
        table->farewell(table->farewell_context, entry->key_state);
    KeyEntry **link = bucket_of(table, entry->hash);
    while (*link != entry)
        link = &(*link)->next_in_bucket;
    *link = entry->next_in_bucket;
    unlink_by_age(table, entry);
    table->used -= entry_bytes(table, entry->key);
    table->count--;
    free(entry);
}

void keys_clear(KeyTable *table)
{
    while (table->oldest)
        remove_oldest(table);
}

void keys_close(KeyTable *table)
{
    if (!table)
        return;
    if (table->evictions > 1)
        report_warning(table->reporter, "keys evicted: %" PRIu64, table->evictions);
    table->farewell = NULL;
    keys_clear(table);
    free(table->buckets);
    free(table);
}

/* Linear hashing: a new bucket takes its keys from just one other, so no row waits for them all. */
static bool add_bucket(KeyTable *table, Error *error)
{
    if (table->bucket_count == table->bucket_room) {
        size_t room = max_size(1, 2 * table->bucket_room);
        KeyEntry **buckets = realloc(table->buckets, room * sizeof(KeyEntry *));
        if (!buckets)
            return FAIL_MEMORY(error);
        table->buckets = buckets;
        table->bucket_room = room;
    }
    table->buckets[table->bucket_count] = NULL;
    KeyEntry **shared = &table->buckets[table->bucket_count++ - table->bucket_room / 2];
    KeyEntry *entry = *shared;
    *shared = NULL;
    while (entry) {
        KeyEntry *next = entry->next_in_bucket;
        link_in_bucket(table, entry);
        entry = next;
    }
    return true;
}

static KeyEntry *add_entry(KeyTable *table, Span key, uint64_t hash, Error *error)
{
    if (key.length > MAX_NAME_BYTES) {
        error_set(error, ERROR_ROW, "the key %s is longer than %d bytes; use a shorter one",
                  quoted(key).text, MAX_NAME_BYTES);
        return NULL;
    }
    while (table->oldest && table->used + entry_bytes(table, key) > table->cap) {
        if (worth_reporting(++table->evictions))
            report_warning(table->reporter,
                           "the table is full at %zu keys: evicted %s, the least recently used, "
                           "which would start afresh; raise --key-memory",
                           table->count, quoted(table->oldest->key).text);
        remove_oldest(table);
    }
    if (table->count == table->bucket_count && !add_bucket(table, error))
        return NULL;
    KeyEntry *entry = allocate(1, sizeof *entry + table->key_state_bytes + key.length, error);
    if (!entry)
        return NULL;
    char *text = (char *)entry->key_state + table->key_state_bytes;
    if (key.length > 0)
        memcpy(text, key.text, key.length);
    entry->key = (Span){text, key.length};
    entry->hash = hash;
    link_in_bucket(table, entry);
    table->used += entry_bytes(table, key);
    table->count++;
    return entry;
}

uint64_t key_hash(Span key)
{
    static const unsigned char fixed[crypto_shorthash_KEYBYTES];
    uint64_t hash = 0;
    if (key.length > 0)
        (void)crypto_shorthash((unsigned char *)&hash, (const unsigned char *)key.text, key.length,
                               fixed);
    return hash;
}

static KeyEntry *look_up(const KeyTable *table, Span key, uint64_t hash)
{
    KeyEntry *entry = table->buckets ? *bucket_of(table, hash) : NULL;
    while (entry && !(entry->hash == hash && span_equal(entry->key, key)))
        entry = entry->next_in_bucket;
    return entry;
}

bool keys_has(const KeyTable *table, Span key)
{
    return look_up(table, key, key_hash(key)) != NULL;
}

void *keys_find(KeyTable *table, Span key, Error *error)
{
    if (table->newest && span_equal(table->newest->key, key))
        return table->newest->key_state;
    uint64_t hash = key_hash(key);
    KeyEntry *entry = look_up(table, key, hash);
    if (entry)
        unlink_by_age(table, entry);
    else
        entry = add_entry(table, key, hash, error);
    if (!entry)
        return NULL;
    link_as_newest(table, entry);
    return entry->key_state;
}

size_t keys_count(const KeyTable *table)
{
    return table->count;
}

double keys_bytes(const KeyTable *table)
{
    return (double)table->used * SLOT_ROUNDING;
}

KeyEntry *keys_oldest(const KeyTable *table)
{
    return table->oldest;
}
