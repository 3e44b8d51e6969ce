#include "base/state_layout.h"

#include "base/memory.h"

size_t state_layout_add(StateLayout *layout, const char *tag, size_t count, size_t element_bytes)
{
    StatePart part = {.offset = round_up(layout->end, element_bytes), count * element_bytes};
    memcpy(part.tag, tag, TAG_BYTES);
    if (count > 0)
        layout->parts[layout->count++] = part;
    layout->end = part.offset + part.bytes;
    return part.offset;
}

size_t state_layout_append(StateLayout *layout, const StateLayout *more)
{
    size_t offset = state_layout_bytes(layout);
    for (size_t i = 0; i < more->count; i++) {
        layout->parts[layout->count] = more->parts[i];
        layout->parts[layout->count++].offset += offset;
    }
    layout->end = offset + more->end;
    return offset;
}

const StatePart *state_layout_find(const StateLayout *layout, const char *tag)
{
    for (size_t i = 0; i < layout->count; i++)
        if (memcmp(layout->parts[i].tag, tag, TAG_BYTES) == 0)
            return &layout->parts[i];
    return NULL;
}

size_t state_layout_bytes(const StateLayout *layout)
{
    return round_up(layout->end, 8);
}
