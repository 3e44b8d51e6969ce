/* The normal equations of a stream, kept in a few folds whose size never grows. */
#ifndef ESN_FIT_SUMS_H
#define ESN_FIT_SUMS_H

#include "fit/fold.h"
#include "fit/goal.h"
#include "num/gram.h"
#include "reservoir/block.h"

/* The most that FOLDS_MANY keeps. Where they are cut depends only on the number of rows. */
enum { MAX_FOLDS = 8 };
/* No smaller system gains from downdate.h, or needs the memory for it. */
enum { FEWEST_DOWNDATED_SLOTS = 1024 };

/* With one fold there is no held-out error, so the penalties must be given. */
typedef enum { FOLDS_ONE, FOLDS_MANY } Folding;

/* Pooled features are too many to be kept and solved fold by fold. */
static inline Folding folding_of(const Spec *spec, Folding wanted)
{
    return recipe_pools(&spec->recipe) ? FOLDS_ONE : wanted;
}

/* Row counts stay exact as doubles. */
#define MAX_SUMMED_ROWS (UINT64_C(1) << 53)

/*
 * Features are kept in slots, group by group, so that the linear model is a corner of the whole.
 * Each block begins a panel, and the slots between blocks hold zeros.
 */
typedef struct {
    size_t first[MAX_BLOCKS];
    size_t group_end[GROUP_COUNT];
} Slots;

typedef struct {
    const Spec *spec;
    const Goal *goal;
    Folding folding;
    Pool *pool;
    bool owns_pool;
    bool allows_cancelling; /* a search of penalties then asks no toll of weights that do */
    Gram *gram;
    Blocks blocks;
    Slots slots;
    size_t slot_count;
    size_t output_count;
    TextList labels; /* one for each output, in the order in which they came */
    double *origins; /* [slot, then output]; 0 for float32 features and for classes */
    double *scratch; /* as long as that, and one more */
    double *zeros;   /* one for each output, and one more */
    uint64_t rows;
    size_t fold_count;         /* when classifying, some may be empty */
    Fold folds[MAX_FOLDS + 1]; /* once settled, the one after the last is an empty spare */
    uint64_t room;             /* rows that the last fold will still take */
    uint64_t turn;             /* moves a long sequence on to another fold */
    size_t last_label;
} Sums;

/* About the most that accumulating and then solving will take. */
double sums_memory_bytes(const Spec *spec, const Goal *goal, Folding folding, unsigned threads);

/* Its two parts. */
double sums_held_bytes(const Spec *spec, const Blocks *blocks, const Goal *goal, Folding folding);
double sums_solving_bytes(const Spec *spec, const Blocks *blocks, const Goal *goal, Folding folding,
                          unsigned threads);

/* `spec` and `goal` must outlive the sums. `threads` is at least 1, and never changes a result. */
Sums *sums_open(const Spec *spec, const Goal *goal, Folding folding, unsigned threads,
                Error *error);
/* The same for other features than the spec's, on a pool that the caller keeps. */
Sums *sums_open_on(const Spec *spec, const Blocks *blocks, const Goal *goal, Folding folding,
                   Pool *pool, Error *error);
void sums_close(Sums *sums);

/*
 * Adds one fitted row. `wanted` has a finite value for each output. `current` has each target's
 * last known value when the features were made, or NaN, and serves only to score persistence.
 */
void sums_add(Sums *sums, const void *features, const double *wanted, const double *current);

/* The same for one output, in a row that counts `weight` times. It spoils `features`. */
void sums_add_weighted(Sums *sums, void *features, double wanted, double weight);
/* The same when classifying. `sequence` numbers the sequences in the order in which they began. */
bool sums_add_labelled(Sums *sums, const void *features, Span label, uint64_t sequence,
                       Error *error);

/* Adds `later`, of the same spec and goal, as rows that follow these. More rows may follow it. */
bool sums_merge(Sums *sums, Sums *later, Error *error);

/* The rest is for the code that solves and stores them. */

static inline size_t sums_slot(const Sums *sums, size_t feature)
{
    const Block *block = block_of(&sums->blocks, feature);
    return sums->slots.first[block - sums->blocks.at] + feature - block->first;
}

/* GROUP_COUNT for a slot between blocks. */
static inline PenaltyGroup sums_slot_group(const Sums *sums, size_t slot)
{
    for (size_t i = 0; i < MAX_BLOCKS; i++)
        if (slot - sums->slots.first[i] < sums->blocks.at[i].size.width)
            return sums->blocks.at[i].type->group;
    return GROUP_COUNT;
}

/* Brings every row into the folds, and refuses sums that have overflowed. */
bool sums_settle(Sums *sums, Error *error);
/* Leaves at most so many folds. Not for classes, and only once all the rows are in. */
void sums_join_folds(Sums *sums, size_t kept);
/* The output for this label, which is added if it is new. */
bool sums_find_label(Sums *sums, Span label, size_t *output, Error *error);
/* Settled sums take in what the caller has put in the spare fold, as rows that follow theirs. */
void sums_take_spare(Sums *sums);

#endif
