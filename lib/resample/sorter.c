#include "resample/sorter.h"

#include <errno.h>
#include <unistd.h>

#include "base/memory.h"
#include "base/rereadable.h"

enum {
    CHUNK_SAMPLES = 1 << 16,
    MERGE_BYTES = 1 << 19, /* shared among the runs */
    LEAST_WINDOW_BYTES = 256,
    MOST_ENCODED_BYTES = 32, /* of a sample */
};

/* Sorted samples in the temporary file. Each is a difference of times, a key, a column, a value. */
typedef struct {
    uint64_t from, to; /* what has not been read */
    uint8_t *window, *at, *end;
    GridSample head;
} Run;

static inline bool precedes(const Sorter *sorter, const GridSample *one, const GridSample *other)
{
    if (one->time != other->time)
        return one->time < other->time;
    return one->key != other->key && sorter->key_precedes(sorter->context, one->key, other->key);
}

/* Merges two sorted neighbours. Those already in order cost one comparison. */
static void merge(const Sorter *sorter, GridSample *start, GridSample *right, const GridSample *end)
{
    if (!precedes(sorter, right, right - 1))
        return;
    const GridSample *left = sorter->spare, *left_end = left + (right - start);
    memcpy(sorter->spare, start, (size_t)(right - start) * sizeof *start);
    while (left < left_end)
        *start++ = right < end && precedes(sorter, right, left) ? *right++ : *left++;
}

static void sort_chunk(Sorter *sorter)
{
    GridSample *samples = sorter->samples;
    size_t count = sorter->count;
    for (size_t i = 0; sorter->trend < 0 && i < count / 2; i++) {
        GridSample swapped = samples[i];
        samples[i] = samples[count - 1 - i];
        samples[count - 1 - i] = swapped;
    }
    bool jumbled = sorter->jumbled || sorter->trend < 0;
    sorter->jumbled = false;
    for (size_t width = 1; jumbled && width < count; width *= 2)
        for (size_t at = 0; at + width < count; at += 2 * width)
            merge(sorter, samples + at, samples + at + width,
                  samples + min_size(at + 2 * width, count));
}

static bool cannot_spill(Error *error)
{
    return FAIL(error,
                "cannot sort the rows in %s: %s; set TMPDIR, or if they are in order, pipe them in "
                "and give --late",
                temporary_folder(), strerror(errno));
}

static inline uint8_t *put_varint(uint8_t *at, uint64_t value)
{
    for (; value >= 0x80; value >>= 7)
        *at++ = (uint8_t)(value | 0x80);
    *at = (uint8_t)value;
    return at + 1;
}

static inline uint64_t take_varint(uint8_t **at)
{
    if (**at < 0x80)
        return *(*at)++;
    uint64_t value = 0;
    for (unsigned shift = 0;; shift += 7) {
        uint8_t byte = *(*at)++;
        value |= (uint64_t)(byte & 0x7f) << shift;
        if (byte < 0x80)
            return value;
    }
}

/* The samples are encoded into the spare half, which the sort is done with. */
static __attribute__((noinline)) bool spill(Sorter *sorter, Error *error)
{
    if (sorter->fd <= 0 && (sorter->fd = open_nameless()) < 0)
        return cannot_spill(error);
    sort_chunk(sorter);
    GridSample *last = &sorter->last_spilled;
    if (sorter->runs.length == 0 || sorter->trend < 0 || precedes(sorter, sorter->samples, last)) {
        buffer_add(&sorter->runs, &(Run){.from = sorter->spilled_bytes}, sizeof(Run));
        *last = (GridSample){0};
    }
    uint8_t *start = (uint8_t *)sorter->spare, *end = start;
    int64_t time = last->time;
    const GridSample *samples_end = sorter->samples + sorter->count;
    for (const GridSample *sample = sorter->samples; sample < samples_end; sample++) {
        end = put_varint(end, (uint64_t)sample->time - (uint64_t)time);
        end = put_varint(end, sample->key);
        end = put_varint(end, (uint64_t)sample->column << 1 | sample->leads);
        memcpy(end, &sample->value, sizeof(double));
        end += sizeof(double);
        time = sample->time;
    }
    *last = samples_end[-1];
    sorter->count = 0;
    sorter->spilled_bytes += (size_t)(end - start);
    while (start < end) {
        ssize_t written = write(sorter->fd, start, (size_t)(end - start));
        if (written < 0 && errno != EINTR)
            return cannot_spill(error);
        start += written > 0 ? written : 0;
    }
    if (!buffer_check(&sorter->runs, error))
        return false;
    ((Run *)(sorter->runs.data + sorter->runs.length))[-1].to = sorter->spilled_bytes;
    return true;
}

bool sorter_add(Sorter *sorter, const GridSample *sample, Error *error)
{
    if (!sorter->spare && (!(sorter->samples = allocate(CHUNK_SAMPLES, sizeof *sample, error)) ||
                           !(sorter->spare = allocate(CHUNK_SAMPLES, MOST_ENCODED_BYTES, error))))
        return false;
    if (sorter->count == CHUNK_SAMPLES && !spill(sorter, error))
        return false;
    const GridSample *before = sorter->count > 0 ? &sorter->samples[sorter->count - 1] : sample;
    sorter->trend += (sample->time > before->time) - (sample->time < before->time);
    sorter->jumbled = sorter->jumbled || precedes(sorter, sample, before);
    sorter->samples[sorter->count++] = *sample;
    return true;
}

static __attribute__((noinline)) bool refill(const Sorter *sorter, Run *run, size_t window_bytes,
                                             Error *error)
{
    while (run->end - run->at < MOST_ENCODED_BYTES && run->from < run->to) {
        size_t kept = (size_t)(run->end - run->at);
        run->at = memmove(run->window, run->at, kept);
        ssize_t got = pread(sorter->fd, run->at + kept,
                            min_size(window_bytes - kept, run->to - run->from), (off_t)run->from);
        if (got <= 0)
            return cannot_spill(error);
        run->from += (size_t)got;
        run->end = run->at + kept + got;
    }
    return true;
}

static inline ReadStatus read_head(const Sorter *sorter, Run *run, size_t window_bytes,
                                   Error *error)
{
    if (run->end - run->at < MOST_ENCODED_BYTES && !refill(sorter, run, window_bytes, error))
        return READ_FAILED;
    if (run->at == run->end)
        return READ_END;
    GridSample *head = &run->head;
    uint8_t *at = run->at;
    head->time = (int64_t)((uint64_t)head->time + take_varint(&at));
    head->key = (uint32_t)take_varint(&at);
    uint64_t column = take_varint(&at);
    head->column = (uint16_t)(column >> 1);
    head->leads = column & 1;
    memcpy(&head->value, at, sizeof(double));
    run->at = at + sizeof(double);
    return READ_OK;
}

/* Windows lie in the order of the runs, so they settle ties. */
static bool run_precedes(const Sorter *sorter, const Run *one, const Run *other)
{
    if ((one->window < other->window) == (sorter->trend < 0))
        return precedes(sorter, &one->head, &other->head);
    return !precedes(sorter, &other->head, &one->head);
}

static void sift_down(const Sorter *sorter, Run *heap, size_t count, size_t at)
{
    for (size_t child; (child = 2 * at + 1) < count; at = child) {
        child += child + 1 < count && run_precedes(sorter, &heap[child + 1], &heap[child]);
        if (!run_precedes(sorter, &heap[child], &heap[at]))
            return;
        Run swapped = heap[at];
        heap[at] = heap[child];
        heap[child] = swapped;
    }
}

static bool merge_runs(Sorter *sorter, Error *error)
{
    Run *heap = (Run *)sorter->runs.data;
    size_t count = sorter->runs.length / sizeof *heap;
    size_t window_bytes = max_size(MERGE_BYTES / count, LEAST_WINDOW_BYTES);
    uint8_t *windows = allocate(count, window_bytes, error);
    bool ok = windows != NULL;
    for (size_t i = count; ok && i-- > 0;) {
        heap[i].window = heap[i].at = heap[i].end = windows + i * window_bytes;
        ok = read_head(sorter, &heap[i], window_bytes, error) == READ_OK;
        sift_down(sorter, heap, count, i);
    }
    while (ok && count > 0 && (ok = sorter->take(sorter->context, &heap->head, error))) {
        ReadStatus status = read_head(sorter, heap, window_bytes, error);
        ok = status != READ_FAILED;
        if (status == READ_END)
            *heap = heap[--count];
        if (count > 1)
            sift_down(sorter, heap, count, 0);
    }
    free(windows);
    return ok;
}

bool sorter_drain(Sorter *sorter, Error *error)
{
    if (sorter->fd > 0)
        return spill(sorter, error) && merge_runs(sorter, error);
    sort_chunk(sorter);
    for (size_t i = 0; i < sorter->count; i++)
        if (!sorter->take(sorter->context, &sorter->samples[i], error))
            return false;
    return true;
}

void sorter_close(Sorter *sorter)
{
    free(sorter->samples);
    free(sorter->spare);
    buffer_free(&sorter->runs);
    if (sorter->fd > 0)
        (void)close(sorter->fd); /* it has no name, so nothing can be lost */
    *sorter = (Sorter){0};
}
