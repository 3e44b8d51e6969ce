#include "clock/season_sample.h"

#include <math.h>

#include "base/memory.h"
#include "clock/civil.h"
#include "num/moments.h"

/* In values. A series of that length holds three weeks of minutes. */
enum { KEPT_VALUES = 1 << 17, LONGEST_SERIES = 1 << 15, SEARCHED_VALUES = 1 << 15 };
enum { SHORTEST_SERIES = 2 * LAGS };

typedef struct {
    uint64_t sequence, number;
    double seconds;
    double values[];
} KeptRow;

static size_t row_bytes(const SeasonSample *sample)
{
    return sizeof(KeptRow) + sample->column_count * sizeof(double);
}

static KeptRow *row_at(const SeasonSample *sample, size_t index)
{
    return (KeptRow *)(sample->rows + index * row_bytes(sample));
}

bool season_sample_open(SeasonSample *sample, size_t column_count, Error *error)
{
    *sample = (SeasonSample){column_count, .capacity = KEPT_VALUES / max_size(column_count, 1)};
    sample->rows = allocate(sample->capacity, row_bytes(sample), error);
    return sample->rows != NULL;
}

double season_sample_bytes(const SeasonSample *sample)
{
    return (double)(sample->capacity * row_bytes(sample));
}

void season_sample_close(SeasonSample *sample)
{
    free(sample->rows);
    *sample = (SeasonSample){0};
}

/* The lowest hashes are a fair draw, whether the sequences come in turn or interleaved. */
static bool admit(SeasonSample *sample, uint64_t sequence)
{
    uint64_t *highest = sample->sequences;
    for (uint64_t *one = highest; one < sample->sequences + sample->sequence_count; one++) {
        if (*one == sequence)
            return true;
        highest = *one > *highest ? one : highest;
    }
    if (sample->sequence_count < SEASON_SEQUENCES)
        highest = &sample->sequences[sample->sequence_count++];
    else if (sequence > *highest)
        return false;
    *highest = sequence;
    return true;
}

void season_sample_add(SeasonSample *sample, uint64_t sequence, double seconds,
                       const double *values)
{
    if (!admit(sample, sequence))
        return;
    KeptRow *row = row_at(sample, sample->row_count % sample->capacity);
    *row = (KeptRow){sequence, sample->row_count++, seconds};
    memcpy(row->values, values, sample->column_count * sizeof *values);
}

static int compare_rows(const void *first, const void *second)
{
    const KeptRow *a = first, *b = second;
    if (a->sequence != b->sequence)
        return a->sequence < b->sequence ? -1 : 1;
    return (a->number < b->number) - (a->number > b->number);
}

static size_t kept_rows(const SeasonSample *sample)
{
    return sample->row_count < sample->capacity ? sample->row_count : sample->capacity;
}

void season_sample_finish(SeasonSample *sample)
{
    qsort(sample->rows, kept_rows(sample), row_bytes(sample), compare_rows);
}

static size_t sequence_end(const SeasonSample *sample, size_t first)
{
    size_t end = first;
    while (end < kept_rows(sample) &&
           row_at(sample, end)->sequence == row_at(sample, first)->sequence)
        end++;
    return end;
}

SequenceSizes season_sample_sizes(const SeasonSample *sample)
{
    SequenceSizes sizes = {0};
    double ascending[4 * SEASON_SEQUENCES];
    size_t count = 0;
    for (size_t first = 0, end; first < kept_rows(sample) && count < COUNT_OF(ascending);
         first = end) {
        end = sequence_end(sample, first);
        sizes.longest = max_size(sizes.longest, end - first);
        Moments moments = {0};
        for (size_t i = first; sample->column_count > 0 && i < end; i++)
            if (!isnan(row_at(sample, i)->values[0]))
                moments_add(&moments, row_at(sample, i)->values[0]);
        if (moments.count < SHORTEST_SERIES || moments.squares == 0)
            continue;
        size_t place = count++;
        for (; place > 0 && ascending[place - 1] > moments_deviation(&moments); place--)
            ascending[place] = ascending[place - 1];
        ascending[place] = moments_deviation(&moments);
    }
    sizes.small_deviation = count > 1 ? ascending[(count - 1) / 4] : NAN;
    return sizes;
}

/*
 * Fills `values` backward in time from the rows `first` to `end`, which are the latest first: a
 * period is the same both ways. A row whose time is out of line is left out.
 */
static size_t lay_out(const SeasonSample *sample, size_t first, size_t end, size_t column,
                      double step, double *values)
{
    size_t count = 0;
    double later = NAN;
    for (size_t i = first; i < end && count < LONGEST_SERIES; i++) {
        const KeptRow *row = row_at(sample, i);
        double steps = step > 0 && count > 0 ? round((later - row->seconds) / step) : 1;
        bool fits = steps >= 1 && steps <= (double)(LONGEST_SERIES - count);
        if (!fits && count < SHORTEST_SERIES) { /* then the later rows were the odd ones */
            count = 0;
            steps = 1;
        } else if (!fits) {
            continue;
        }
        for (size_t missed = (size_t)steps - 1; missed > 0; missed--)
            values[count++] = NAN;
        values[count++] = row->values[column];
        later = row->seconds;
    }
    return count;
}

Periods calendar_periods(double step)
{
    static const double days[] = {1, 7, 365.25};
    Periods periods = {0};
    for (size_t i = 0; step > 0 && i < COUNT_OF(days) && periods.count < 2; i++) {
        double rows = round(days[i] * SECONDS_PER_DAY / step);
        if (rows >= 2)
            periods.rows[periods.count++] = (size_t)fmin(rows, LONGEST_SERIES);
    }
    return periods;
}

/* What periods_find takes: rows of lags, and for the longest series its phases and a transform. */
static double search_bytes(size_t values)
{
    size_t bytes = values * (sizeof(double) + sizeof(LaggedRow)) +
                   min_size(values, LONGEST_SERIES) * (sizeof(PhaseSums) / 2 + 13 * sizeof(double));
    return (double)bytes;
}

bool season_sample_find(const SeasonSample *sample, double step, uint64_t max_memory,
                        Periods *found, Error *error)
{
    size_t rows = kept_rows(sample), columns = sample->column_count, count = 0, used = 0;
    Series series[SEASON_SEQUENCES * MOST_SEASON_COLUMNS];
    double *values = allocate(SEARCHED_VALUES + columns * LONGEST_SERIES, sizeof *values, error);
    if (!values)
        return false;
    for (size_t first = 0, end = 0;
         first < rows && used < SEARCHED_VALUES && count + columns <= COUNT_OF(series);
         first = end) {
        end = sequence_end(sample, first);
        for (size_t column = 0; column < columns; column++) {
            series[count] =
                (Series){values + used, lay_out(sample, first, end, column, step, values + used)};
            if (series[count].count >= SHORTEST_SERIES)
                used += series[count++].count;
        }
    }
    Periods expected = calendar_periods(step);
    bool ok = memory_allows(max_memory, season_sample_bytes(sample) + search_bytes(used),
                            "name the seasons with --season", error) &&
              periods_find(series, count, &expected, found, error);
    free(values);
    return ok;
}
