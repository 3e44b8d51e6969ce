#include "base/arena.h"

#include <pthread.h>
#include <sys/mman.h>
#include <sys/resource.h>

#include "base/memory.h"

/* Work on more than the arena holds takes far longer than its faults do. */
enum { ARENA_BYTES = 256 << 20, HUGE_PAGE_BYTES = 2 << 20 };

/* Lies just before the cells. */
typedef struct Label {
    _Alignas(VECTOR_BYTES) void *memory; /* to be freed, or NULL in the arena */
    char *end;
    struct Label *next; /* in use in the arena, by address */
} Label;

static struct {
    pthread_mutex_t lock;
    char *start, *end;
    char *fresh; /* nothing from here on has been handed out yet */
    Label *first;
} arena = {.lock = PTHREAD_MUTEX_INITIALIZER};

static char *aligned(char *address, size_t multiple)
{
    return address + (round_up((uintptr_t)address, multiple) - (uintptr_t)address);
}

static void map_arena(void)
{
    char *memory = mmap(NULL, ARENA_BYTES, PROT_READ | PROT_WRITE,
                        MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (memory == MAP_FAILED)
        return;
    /* One fault then does for 512. A refusal loses only time. */
    (void)madvise(memory, ARENA_BYTES, MADV_HUGEPAGE);
    arena.start = arena.fresh = aligned(memory, HUGE_PAGE_BYTES);
    arena.end = memory + ARENA_BYTES;
}

static bool memory_is_limited(void)
{
    struct rlimit space, data;
    return getrlimit(RLIMIT_AS, &space) != 0 || space.rlim_cur != RLIM_INFINITY ||
           getrlimit(RLIMIT_DATA, &data) != 0 || data.rlim_cur != RLIM_INFINITY;
}

void arena_open(uint64_t max_memory)
{
#ifdef __SANITIZE_ADDRESS__
    max_memory = 1; /* it can see overruns only on the heap */
#endif
    if (max_memory > 0 || memory_is_limited())
        return;
    pthread_mutex_lock(&arena.lock);
    if (!arena.start)
        map_arena();
    pthread_mutex_unlock(&arena.lock);
}

/* In the first gap that is wide enough, or NULL. */
static Label *take_from_arena(size_t bytes)
{
    pthread_mutex_lock(&arena.lock);
    char *gap = arena.start;
    Label **link = &arena.first, *label = NULL;
    for (; *link && (size_t)((char *)*link - gap) < bytes; link = &(*link)->next)
        gap = (*link)->end;
    size_t stale = 0;
    if (arena.start && (size_t)(arena.end - gap) >= bytes) {
        stale = min_size(bytes, (size_t)(arena.fresh - gap));
        label = (void *)gap;
        *label = (Label){.end = gap + bytes, .next = *link};
        *link = label;
        arena.fresh += bytes - stale;
    }
    pthread_mutex_unlock(&arena.lock);
    if (stale > 0)
        memset(label + 1, 0, stale - sizeof *label);
    return label;
}

static Label *take_from_heap(size_t cells, Error *error)
{
    char *memory =
        allocate(cells + (sizeof(Label) + VECTOR_BYTES) / sizeof(double), sizeof(double), error);
    if (!memory)
        return NULL;
    Label *label = (void *)aligned(memory, VECTOR_BYTES);
    label->memory = memory;
    return label;
}

double *cells_allocate(size_t count, Error *error)
{
    Label *label = NULL;
    if (count < ARENA_BYTES)
        label = take_from_arena(sizeof *label + round_up(count * sizeof(double), VECTOR_BYTES));
    if (!label)
        label = take_from_heap(min_size(count, SIZE_MAX / 2), error);
    return label ? (void *)(label + 1) : NULL;
}

void cells_free(double *cells)
{
    if (!cells)
        return;
    Label *label = (Label *)(void *)cells - 1;
    if (label->memory) {
        free(label->memory);
        return;
    }
    pthread_mutex_lock(&arena.lock);
    Label **link = &arena.first;
    while (*link != label)
        link = &(*link)->next;
    *link = label->next;
    pthread_mutex_unlock(&arena.lock);
}
