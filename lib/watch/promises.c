#include "watch/promises.h"

#include <math.h>

bool promises_exchange(Buffer *ring, uint32_t horizon, uint64_t age, double *predicted,
                       Error *error)
{
    size_t count = (size_t)horizon + 1, bytes = count * sizeof(Promise);
    if (age == 0 || ring->length != bytes) {
        ring->length = 0;
        char *room = buffer_room(ring, bytes);
        if (!room)
            return FAIL_MEMORY(error);
        memset(room, 0, ring->length = bytes);
    }
    Promise *promises = (Promise *)ring->data;
    /* A row that repeats a time has no prediction, and must not wipe the first one's. */
    if (!isnan(*predicted))
        promises[(age + horizon) % count] = (Promise){age + horizon + 1, *predicted};
    const Promise *kept = &promises[age % count];
    *predicted = kept->due == age + 1 ? kept->value : NAN;
    return true;
}
