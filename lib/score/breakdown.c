#include "score/breakdown.h"

#include "base/memory.h"
#include "score/truths.h"

const char *const grouping_names[] = {"horizon", "key", NULL};

/* A series' errors in one group, which wait for the series' scale. */
typedef struct {
    size_t group; /* from 1 */
    Mean size;
} Share;

/* One output of one key. A key's state is a Buffer of these. */
typedef struct {
    Truths truths;
    Buffer shares; /* by horizon, if the groups are */
} Series;

static size_t group_count(const Breakdown *breakdown)
{
    return breakdown->groups.length / sizeof(Group);
}

static Group *group_at(const Breakdown *breakdown, size_t index)
{
    return (Group *)breakdown->groups.data + index;
}

/* Lengthens the array with zeros if need be. */
static void *element_at(Breakdown *breakdown, Buffer *array, size_t index, size_t bytes,
                        Error *error)
{
    size_t end = (index + 1) * bytes;
    if (end > array->length) {
        size_t before = array->capacity;
        char *room = buffer_room(array, end - array->length);
        if (!buffer_check(array, error))
            return NULL;
        memset(room, 0, end - array->length);
        array->length = end;
        breakdown->bytes += (double)(array->capacity - before);
    }
    return array->data + index * bytes;
}

static void finish_series(Breakdown *breakdown, Series *series)
{
    const Share *shares = (const Share *)series->shares.data;
    for (size_t i = 0; i < series->shares.length / sizeof *shares; i++)
        if (shares[i].group > 0)
            error_sums_add_scaled(&group_at(breakdown, shares[i].group - 1)->sums, shares[i].size,
                                  series->truths.change);
    breakdown->bytes -= (double)(series->shares.capacity + series->truths.count * sizeof(Truth));
    truths_free(&series->truths);
    buffer_free(&series->shares);
}

static void finish_key(void *context, void *key_state)
{
    Breakdown *breakdown = context;
    Buffer *outputs = key_state;
    for (size_t i = 0; i < outputs->length / sizeof(Series); i++)
        finish_series(breakdown, (Series *)outputs->data + i);
    breakdown->bytes -= (double)outputs->capacity;
    buffer_free(outputs);
}

static Series *find_series(Breakdown *breakdown, size_t output, Error *error)
{
    const AlignOptions *options = breakdown->aligner->options;
    if (!breakdown->key_table) {
        breakdown->key_table = keys_open(sizeof(Buffer), UINT64_MAX, options->text.reporter, error);
        if (!breakdown->key_table)
            return NULL;
        keys_on_farewell(breakdown->key_table, finish_key, breakdown);
    }
    Buffer *outputs = keys_find(breakdown->key_table, breakdown->aligner->place.key, error);
    return outputs ? element_at(breakdown, outputs, output, sizeof(Series), error) : NULL;
}

/* A new one is given the next place. */
static bool find_group(Breakdown *breakdown, size_t output, uint32_t horizon, size_t *place,
                       Error *error)
{
    HashIndex *index = &breakdown->group_index;
    uint32_t hash = hash_step(hash_step(0, horizon), (uint32_t)output);
    uint32_t i = hash_index_first(index, hash);
    while (i != NO_ITEM &&
           (group_at(breakdown, i)->output != output || group_at(breakdown, i)->horizon != horizon))
        i = hash_index_next(index, i);
    *place = i == NO_ITEM ? index->count : i;
    return i != NO_ITEM || hash_index_add(index, hash, error);
}

static bool join_group(Breakdown *breakdown, size_t output, Share *share, Error *error)
{
    const Aligner *aligner = breakdown->aligner;
    uint32_t horizon =
        aligner->is_table && breakdown->by != BY_HORIZON ? ALL_HORIZONS : aligner->place.horizon;
    size_t i = group_count(breakdown);
    if (breakdown->by != BY_KEY && !find_group(breakdown, output, horizon, &i, error))
        return false;
    Group *group = element_at(breakdown, &breakdown->groups, i, sizeof *group, error);
    if (!group)
        return false;
    share->group = i + 1;
    group->output = output;
    group->horizon = horizon;
    return breakdown->by != BY_KEY || (group->key = copy_text(aligner->place.key, error));
}

bool breakdown_add(Breakdown *breakdown, size_t output, Pair pair, bool is_angle, Error *error)
{
    const Aligner *aligner = breakdown->aligner;
    const Place *place = &aligner->place;
    Series *series = find_series(breakdown, output, error);
    if (!series)
        return false;
    if (aligner->is_table || breakdown->season > 0) {
        Truths *truths = &series->truths;
        size_t before = truths->count;
        if (!truths_add(truths, place, breakdown->season, pair.actual, is_angle, error))
            return false;
        breakdown->bytes += (double)((truths->count - before) * sizeof(Truth));
        if (aligner->is_table && place->horizon > 0)
            pair.persisted = truths_naive(truths, place, 1);
    }
    double naive =
        breakdown->season ? truths_naive(&series->truths, place, breakdown->season) : NAN;
    if (is_angle) {
        pair = pair_beside_actual(pair);
        naive = angle_beside(pair.actual, naive);
    }
    size_t rank = aligner->is_table && breakdown->by == BY_HORIZON ? place->horizon : 0;
    Share *share = element_at(breakdown, &series->shares, rank, sizeof *share, error);
    if (!share || (share->group == 0 && !join_group(breakdown, output, share, error)))
        return false;
    ErrorSums *sums = &group_at(breakdown, share->group - 1)->sums;
    error_sums_add(sums, &pair);
    error_sums_add_naive(sums, &pair, naive);
    mean_add(&share->size, fabs(pair.predicted - pair.actual));
    double tables = keys_bytes(aligner->key_table) + keys_bytes(breakdown->key_table);
    return memory_allows(aligner->options->max_memory, breakdown->bytes + tables,
                         "score fewer keys, or a shorter --season", error);
}

static int compare_groups(const void *left, const void *right)
{
    const Group *a = left, *b = right;
    if (a->output != b->output)
        return a->output < b->output ? -1 : 1;
    return (a->horizon > b->horizon) - (a->horizon < b->horizon);
}

Group *breakdown_finish(Breakdown *breakdown, size_t *count)
{
    if (breakdown->key_table)
        keys_clear(breakdown->key_table);
    *count = group_count(breakdown);
    if (*count > 0 && breakdown->by != BY_KEY)
        qsort(breakdown->groups.data, *count, sizeof(Group), compare_groups);
    return (Group *)breakdown->groups.data;
}

void breakdown_free(Breakdown *breakdown)
{
    if (breakdown->key_table)
        keys_clear(breakdown->key_table);
    keys_close(breakdown->key_table);
    for (size_t i = 0; i < group_count(breakdown); i++)
        free(group_at(breakdown, i)->key);
    buffer_free(&breakdown->groups);
    hash_index_free(&breakdown->group_index);
}
