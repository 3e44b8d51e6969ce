/* Finds the items of an array by their hashes. The array's owner compares those that it gives. */
#ifndef ESN_BASE_HASH_INDEX_H
#define ESN_BASE_HASH_INDEX_H

#include <stdint.h>

#include "base/error.h"

#define NO_ITEM UINT32_MAX

typedef struct {
    uint32_t hash, later; /* of the item with this number, and the next in its bucket */
    uint32_t first, last; /* items of the bucket with this number */
} HashLink;

/* Start from {0}. A small number, such as a slot, can be its own hash. */
typedef struct {
    HashLink *links;
    uint32_t count, room;
} HashIndex;

/* Takes one more value into a hash. Texts made to collide cost no more than a plain search. */
static inline uint32_t hash_step(uint32_t hash, uint32_t value)
{
    uint64_t product = (hash ^ value) * UINT64_C(0x9e3779b97f4a7c15);
    return (uint32_t)(product >> 32 ^ product);
}

static inline uint32_t span_hash(Span text)
{
    uint32_t hash = 0, word = 0;
    size_t at = 0;
    for (; at + sizeof word < text.length; at += sizeof word) {
        memcpy(&word, text.text + at, sizeof word);
        hash = hash_step(hash, word);
    }
    for (word = 0; at < text.length; at++)
        word = word << 8 | (unsigned char)text.text[at];
    return hash_step(hash, word);
}

/* The new item's number is the count of those before it. */
bool hash_index_add(HashIndex *index, uint32_t hash, Error *error);
void hash_index_free(HashIndex *index);

static inline uint32_t hash_index_seek(const HashIndex *index, uint32_t hash, uint32_t item)
{
    while (item != NO_ITEM && index->links[item].hash != hash)
        item = index->links[item].later;
    return item;
}

/* The first item with this hash, or NO_ITEM. */
static inline uint32_t hash_index_first(const HashIndex *index, uint32_t hash)
{
    return index->count == 0
               ? NO_ITEM
               : hash_index_seek(index, hash, index->links[hash & (index->room - 1)].first);
}

/* The next with the same hash as `item`, or NO_ITEM. */
static inline uint32_t hash_index_next(const HashIndex *index, uint32_t item)
{
    return hash_index_seek(index, index->links[item].hash, index->links[item].later);
}

static inline bool hash_index_has(const HashIndex *index, uint32_t hash)
{
    return hash_index_first(index, hash) != NO_ITEM;
}

#endif
