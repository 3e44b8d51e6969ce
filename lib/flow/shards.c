#include "flow/shards.h"

#include "base/checksum.h"
#include "base/memory.h"

typedef enum { UNSEEN, SEEN_AS_ROWS, SEEN_IN_SUMS } Sighting;

/* Enough of a state to tell noisy copies of one text apart. */
enum { MARKED_FEATURE_BYTES = 32 };

static void fold_marks(Shards *shards)
{
    Hasher hasher;
    hasher_start(&hasher);
    hasher_add(&hasher, &shards->running, sizeof shards->running);
    hasher_add(&hasher, shards->marks, shards->mark_count * sizeof *shards->marks);
    shards->running = hasher_finish(&hasher);
    shards->mark_count = 0;
}

void shards_add_row(Shards *shards, const Row *row, size_t feature_bytes)
{
    uint32_t mark = checksum(row->record.text, row->record.length);
    if (row->features)
        mark += checksum(row->features, min_size(feature_bytes, MARKED_FEATURE_BYTES));
    shards->marks[shards->mark_count++] = mark;
    shards->has_rows = true;
    if (shards->mark_count == COUNT_OF(shards->marks))
        fold_marks(shards);
}

static bool too_many(Error *error)
{
    return FAIL(error, "sums can hold at most %d shards; use fewer, larger ones", MAX_SHARDS);
}

static bool sight(Shards *shards, const Digest *id, Sighting now, const char *name,
                  Sighting *before, Error *error)
{
    if (!shards->seen && !(shards->seen = keys_open(sizeof(Sighting), UINT64_MAX, NULL, error)))
        return false;
    shards->overflowed |= keys_count(shards->seen) == MAX_SHARDS;
    if (shards->overflowed)
        return now == SEEN_AS_ROWS || too_many(error);
    Sighting *sighting = keys_find(shards->seen, (Span){(const char *)id, sizeof *id}, error);
    if (!sighting)
        return false;
    *before = *sighting;
    *sighting = now;
    if (*before == UNSEEN || (*before == SEEN_AS_ROWS && now == SEEN_AS_ROWS))
        return true;
    return FAIL(error,
                "%s: holds a shard (%.12s) that was already given, and would count twice; give "
                "each shard once",
                name, digest_hex(id).text);
}

bool shards_end_text(Shards *shards, const char *name, const Reporter *reporter, Error *error)
{
    if (!shards->has_rows)
        return true;
    fold_marks(shards);
    Digest id = shards->running;
    shards->running = (Digest){0};
    shards->has_rows = false;
    Sighting before = UNSEEN;
    if (!sight(shards, &id, SEEN_AS_ROWS, name, &before, error))
        return false;
    if (before != UNSEEN)
        report_warning(
            reporter,
            "%s: the same rows came before, and count twice, so the held-out error will be too low",
            name);
    return true;
}

bool shards_add_list(Shards *shards, const ShardList *list, const char *name, Error *error)
{
    Sighting before = UNSEEN;
    for (size_t i = 0; i < list->count; i++)
        if (!sight(shards, &list->ids[i], SEEN_IN_SUMS, name, &before, error))
            return false;
    return true;
}

bool shards_list(const Shards *shards, ShardList *list, Error *error)
{
    if (shards->overflowed)
        return too_many(error);
    if (!shards->seen)
        return true;
    list->ids = allocate(keys_count(shards->seen), sizeof *list->ids, error);
    for (KeyEntry *entry = keys_oldest(shards->seen); list->ids && entry; entry = entry->newer)
        memcpy(&list->ids[list->count++], entry->key.text, sizeof *list->ids);
    return list->ids != NULL;
}

void shards_free(Shards *shards)
{
    keys_close(shards->seen);
    shards->seen = NULL;
}
