#include "base/hash_index.h"

#include "base/memory.h"

static void link_item(HashIndex *index, uint32_t item)
{
    HashLink *bucket = &index->links[index->links[item].hash & (index->room - 1)];
    index->links[item].later = NO_ITEM;
    *(bucket->first == NO_ITEM ? &bucket->first : &index->links[bucket->last].later) = item;
    bucket->last = item;
}

static bool grow(HashIndex *index, Error *error)
{
    size_t room = max_size(2 * (size_t)index->room, 8);
    HashLink *links = room < NO_ITEM ? realloc(index->links, room * sizeof *links) : NULL;
    if (!links)
        return FAIL_MEMORY(error);
    index->links = links;
    index->room = (uint32_t)room;
    for (size_t i = 0; i < room; i++)
        links[i].first = NO_ITEM;
    for (uint32_t item = 0; item < index->count; item++)
        link_item(index, item);
    return true;
}

bool hash_index_add(HashIndex *index, uint32_t hash, Error *error)
{
    if (index->count == index->room && !grow(index, error))
        return false;
    index->links[index->count].hash = hash;
    link_item(index, index->count++);
    return true;
}

void hash_index_free(HashIndex *index)
{
    free(index->links);
    *index = (HashIndex){0};
}
