#include "tune/sample.h"

#include <math.h>

#include "base/memory.h"
#include "fit/alignment.h"

enum {
    USUAL_ROWS = 25000,
    ROWS_PER_UNIT = 20,
    SHORTEST_PIECE = 2000,
    FEWEST_PIECES = 8,
    PIECE_OVER_WASTE = 4, /* a piece's length over the rows of it that cannot be fitted */
};

/* The share of the pieces that stays when the sample is full. */
#define THINNING 0.9

/* The size does not depend on the stream, so neither do the time and memory of a search. */
void sample_plan(Sample *sample, const Spec *spec, const Goal *goal)
{
    size_t waste = (size_t)goal->washout + goal_reach(goal);
    size_t piece = max_size(SHORTEST_PIECE, PIECE_OVER_WASTE * waste);
    size_t rows = max_size(USUAL_ROWS, (size_t)ROWS_PER_UNIT * spec->recipe.units);
    *sample = (Sample){
        .goal = goal,
        .input_count = spec->input_count,
        .row_bytes = sizeof(SampleRow) + (spec->input_count + goal->target_count) * sizeof(double),
        .piece_rows = piece,
        .capacity = max_size(rows, FEWEST_PIECES * piece),
        .rank_limit = 1,
    };
}

bool sample_allocate(Sample *sample, Error *error)
{
    sample->rows = allocate(sample->capacity, sample->row_bytes, error);
    return sample->rows != NULL;
}

void sample_free(Sample *sample)
{
    free(sample->rows);
    text_list_free(&sample->labels);
    *sample = (Sample){0};
}

bool sample_widen(Sample *sample)
{
    enum { GROWTH = 4, NARROW_ROW_BYTES = 256 };
    Sample old = *sample;
    if (old.rank_limit == 1 || old.row_bytes > NARROW_ROW_BYTES)
        return false;
    sample_free(sample);
    *sample = (Sample){old.goal,
                       old.input_count,
                       old.row_bytes,
                       GROWTH * old.piece_rows,
                       GROWTH * old.capacity,
                       .rank_limit = 1};
    return true;
}

/* Multiples of the golden ratio: those below any limit are evenly spread, yet have no period. */
static double rank_of(uint64_t piece)
{
    return (double)(piece * UINT64_C(0x9e3779b97f4a7c15) >> 11) * 0x1p-53;
}

static void thin(Sample *sample)
{
    sample->rank_limit *= THINNING;
    size_t kept = 0;
    for (size_t i = 0; i < sample->count; i++)
        if (sample_row(sample, i)->rank < sample->rank_limit)
            memmove(sample_row(sample, kept++), sample_row(sample, i), sample->row_bytes);
    sample->count = kept;
}

SampleRow *sample_offer(Sample *sample, SamplePlace *key_state, uint64_t age)
{
    sample->offered++;
    if (age == 0)
        key_state->sequence = sample->sequence_count++;
    if (age % sample->piece_rows == 0)
        key_state->rank = rank_of(sample->piece_count++);
    while (sample->count == sample->capacity && key_state->rank < sample->rank_limit)
        thin(sample);
    if (key_state->rank >= sample->rank_limit)
        return NULL;
    SampleRow *row = sample_row(sample, sample->count++);
    *row = (SampleRow){key_state->sequence, age, .rank = key_state->rank};
    return row;
}

void sample_note_label(Sample *sample, SamplePlace *key_state, double label)
{
    if (isnan(label) || key_state->mixed)
        return;
    if (!key_state->labelled) {
        key_state->labelled = true;
        key_state->label = label;
        sample->labelled_count++;
    }
    key_state->mixed = label != key_state->label;
    sample->mixed_count += key_state->mixed;
}

static int compare_rows(const void *first, const void *second)
{
    const SampleRow *a = first, *b = second;
    if (a->sequence != b->sequence)
        return a->sequence < b->sequence ? -1 : 1;
    return (a->age > b->age) - (a->age < b->age);
}

void sample_finish(Sample *sample)
{
    qsort(sample->rows, sample->count, sample->row_bytes, compare_rows);
    uint64_t sequence = 0, next_age = 0, first_age = 0;
    for (size_t i = 0; i < sample->count; i++) {
        SampleRow *row = sample_row(sample, i);
        if (row->sequence != sequence || row->age != next_age)
            first_age = row->age;
        sequence = row->sequence;
        next_age = row->age + 1;
        row->age -= first_age;
    }
}

bool sample_wanted(const Sample *sample, size_t index, double *wanted)
{
    const Goal *goal = sample->goal;
    const SampleRow *row = sample_row(sample, index);
    size_t reach = goal_reach(goal);
    if (!row->stepped || row->age < goal->washout || index + reach >= sample->count ||
        sample_row(sample, index + reach)->age != row->age + reach)
        return false;
    TargetRows rows = {sample_row(sample, 0)->values + sample->input_count, sample->row_bytes,
                       sample->count};
    return goal_align(goal, rows, index, wanted) != ALIGNED_NOT;
}
