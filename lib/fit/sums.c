#include "fit/sums.h"

#include <math.h>

#include "base/limits.h"
#include "base/memory.h"
#include "fit/angle_targets.h"

enum {
    SHORTEST_FOLD = 4,
    SPARE_ROWS = 32, /* that a fold of classes may take beyond twice its share */
};

static size_t most_folds(Folding folding)
{
    return folding == FOLDS_MANY ? MAX_FOLDS : 1;
}

static size_t most_outputs(const Goal *goal)
{
    if (!goal->classify)
        return goal_output_count(goal);
    return goal->most_classes > 0 ? min_size(goal->most_classes, MAX_CLASSES) : MAX_CLASSES;
}

static Slots slots_of(Blocks blocks)
{
    Slots slots = {0};
    size_t end = 0;
    for (PenaltyGroup group = 0; group < GROUP_COUNT; slots.group_end[group++] = end) {
        for (size_t i = 0; i < MAX_BLOCKS; i++) {
            if (blocks.at[i].size.width > 0 && blocks.at[i].type->group == group) {
                slots.first[i] = round_up(end, PANEL);
                end = slots.first[i] + blocks.at[i].size.width;
            }
        }
    }
    return slots;
}

static GramShape gram_shape(const Spec *spec, const Blocks *blocks, const Goal *goal,
                            Folding folding)
{
    return (GramShape){.size = slots_of(*blocks).group_end[GROUP_COUNT - 1],
                       .extra = most_outputs(goal) + 1,
                       .queues = goal->classify ? most_folds(folding) : 1,
                       .precision = spec->recipe.precision};
}

double sums_held_bytes(const Spec *spec, const Blocks *blocks, const Goal *goal, Folding folding)
{
    GramShape shape = gram_shape(spec, blocks, goal, folding);
    return (double)(most_folds(folding) + (folding == FOLDS_MANY)) *
               triangle_bytes(shape.size, shape.extra) +
           gram_bytes(shape);
}

double sums_solving_bytes(const Spec *spec, const Blocks *blocks, const Goal *goal, Folding folding,
                          unsigned threads)
{
    GramShape shape = gram_shape(spec, blocks, goal, folding);
    /* The folds' total, and one for each thread that scores them. A downdate is a fifth at most. */
    double downdate = shape.size > FEWEST_DOWNDATED_SLOTS ? 0.2 : 0;
    double triangles = folding == FOLDS_MANY ? 1 + fmin(threads, MAX_FOLDS) + downdate : 1;
    double weights = (double)shape.size * (double)shape.extra * sizeof(double);
    return triangles * triangle_bytes(shape.size, shape.extra) + weights;
}

double sums_memory_bytes(const Spec *spec, const Goal *goal, Folding folding, unsigned threads)
{
    Blocks blocks = spec_blocks(spec);
    folding = folding_of(spec, folding);
    return sums_held_bytes(spec, &blocks, goal, folding) +
           sums_solving_bytes(spec, &blocks, goal, folding, threads);
}

static bool check_limits(size_t features, const Goal *goal, Folding folding, Error *error)
{
    if (features > MAX_FITTED_FEATURES)
        return FAIL(error, "%zu units and taps are more than the %d that can be fitted; use fewer",
                    features, MAX_FITTED_FEATURES);
    if (folding == FOLDS_MANY && features > MAX_SEARCHED_FEATURES)
        return FAIL(error,
                    "%zu units and taps are more than the %d that can be cross-validated; use "
                    "fewer, or give --ridge",
                    features, MAX_SEARCHED_FEATURES);
    if (most_outputs(goal) > MAX_OUTPUTS)
        return FAIL_USAGE(error, "%zu outputs are more than %d; use fewer targets or horizons",
                          most_outputs(goal), MAX_OUTPUTS);
    return true;
}

static void set_output_count(Sums *sums, size_t count)
{
    sums->output_count = count;
    for (size_t i = 0; i <= most_folds(sums->folding); i++)
        fold_set_output_count(&sums->folds[i], count);
}

static bool allocate_parts(Sums *sums, Error *error)
{
    const Goal *goal = sums->goal;
    GramShape shape = gram_shape(sums->spec, &sums->blocks, goal, sums->folding);
    sums->slots = slots_of(sums->blocks);
    sums->slot_count = shape.size;
    sums->fold_count = goal->classify ? most_folds(sums->folding) : 0;
    for (size_t i = 0; i <= most_folds(sums->folding); i++)
        if (!fold_allocate(&sums->folds[i], shape.size, most_outputs(goal), error))
            return false;
    set_output_count(sums, goal->classify ? 0 : goal_output_count(goal));
    sums->origins = allocate(shape.size + shape.extra, sizeof(double), error);
    sums->scratch = allocate(shape.size + shape.extra, sizeof(double), error);
    sums->zeros = allocate(shape.extra, sizeof(double), error);

    sums->gram = gram_open(shape, sums->pool, error);
    return sums->origins && sums->scratch && sums->zeros && sums->gram;
}

Sums *sums_open_on(const Spec *spec, const Blocks *blocks, const Goal *goal, Folding folding,
                   Pool *pool, Error *error)
{
    Sums *sums = check_limits(blocks->features, goal, folding, error)
                     ? allocate(1, sizeof *sums, error)
                     : NULL;
    if (!sums)
        return NULL;
    *sums = (Sums){.spec = spec, .goal = goal, .folding = folding, .pool = pool, .blocks = *blocks};
    if (allocate_parts(sums, error))
        return sums;
    sums_close(sums);
    return NULL;
}

Sums *sums_open(const Spec *spec, const Goal *goal, Folding folding, unsigned threads, Error *error)
{
    Blocks blocks = spec_blocks(spec);
    Pool *pool = pool_open(threads, error);
    Sums *sums =
        pool ? sums_open_on(spec, &blocks, goal, folding_of(spec, folding), pool, error) : NULL;
    if (sums)
        sums->owns_pool = true;
    else
        pool_close(pool);
    return sums;
}

void sums_close(Sums *sums)
{
    if (!sums)
        return;
    gram_close(sums->gram);
    if (sums->owns_pool)
        pool_close(sums->pool);
    for (size_t i = 0; i < COUNT_OF(sums->folds); i++)
        fold_free(&sums->folds[i]);
    text_list_free(&sums->labels);
    free(sums->origins);
    free(sums->scratch);
    free(sums->zeros);
    free(sums);
}

/* Where the outputs take most of the memory, half of the folds stay unused, and so take none. */
static size_t kept_folds(const Sums *sums)
{
    bool many_outputs = sums->output_count > max_size(MAX_CLASSES, sums->slot_count);
    return min_size(most_folds(sums->folding), many_outputs ? MAX_FOLDS / 2 : MAX_FOLDS);
}

/* If there is a fold too many, joins the two neighbours that together are the shortest. */
static void trim_folds(Sums *sums, size_t kept)
{
    if (sums->fold_count <= kept)
        return;
    Fold *folds = sums->folds;
    size_t best = 0;
    for (size_t i = 1; i + 1 < sums->fold_count; i++)
        if (folds[i].rows + folds[i + 1].rows < folds[best].rows + folds[best + 1].rows)
            best = i;
    if (folds[sums->fold_count - 1].rows < sums->room) /* not half full: too short to judge by */
        best = sums->fold_count - 2;
    Fold emptied = folds[best + 1];
    fold_add(&folds[best], &emptied);
    fold_clear(&emptied);
    sums->fold_count--;
    for (size_t i = best + 1; i < sums->fold_count; i++)
        folds[i] = folds[i + 1];
    folds[sums->fold_count] = emptied;
}

static void close_folds(Sums *sums)
{
    if (sums->goal->classify)
        for (size_t i = 0; i < sums->fold_count; i++)
            gram_flush(sums->gram, i, &sums->folds[i].products);
    else if (sums->fold_count > 0)
        gram_flush(sums->gram, 0, &sums->folds[sums->fold_count - 1].products);
    trim_folds(sums, kept_folds(sums));
    sums->room = 0;
}

void sums_join_folds(Sums *sums, size_t kept)
{
    close_folds(sums);
    while (sums->fold_count > kept)
        trim_folds(sums, kept);
}

bool sums_settle(Sums *sums, Error *error)
{
    close_folds(sums);
    for (size_t i = 0; i < sums->fold_count; i++)
        if (!fold_is_finite(&sums->folds[i]))
            return FAIL(error, "the targets or states are too large to square; rescale the target, "
                               "and scale the inputs with esn-gen --calibrate");
    return true;
}

static void open_fold(Sums *sums)
{
    close_folds(sums);
    if (sums->folding == FOLDS_ONE) {
        sums->fold_count = 1;
        sums->room = UINT64_MAX;
        return;
    }
    sums->fold_count++;
    uint64_t share = sums->rows / kept_folds(sums);
    sums->room = share > SHORTEST_FOLD ? share : SHORTEST_FOLD;
}

/* `scratch` holds the outputs from its second element on, less their origins. */
static void add_row(Sums *sums, Fold *fold, size_t queue, const void *features, double root_weight)
{
    Precision precision = sums->spec->recipe.precision;

    /* Float32 features keep their origin of 0, so that their products stay exact. */
    if (sums->rows == 0 && precision == PRECISION_F64 && !sums->goal->banded)
        for (size_t i = 0; i < sums->blocks.features; i++)
            sums->origins[sums_slot(sums, i)] = element_get(precision, features, i);
    for (size_t i = 0; i < MAX_BLOCKS; i++) {
        const Block *block = &sums->blocks.at[i];
        size_t first = sums->slots.first[i];
        gram_put(sums->gram, queue, first, precision,
                 (const char *)features + block->first * precision_bytes(precision),
                 sums->origins + first, block->size.width);
    }
    sums->scratch[0] = root_weight;
    gram_put(sums->gram, queue, round_up(sums->slot_count, PANEL), PRECISION_F64, sums->scratch,
             sums->zeros, sums->output_count + 1);
    gram_end_row(sums->gram, queue, &fold->products);
    fold->weight += root_weight * root_weight;
    fold->rows++;
    sums->rows++;
}

void sums_add(Sums *sums, const void *features, const double *wanted, const double *current)
{
    if (sums->room == 0)
        open_fold(sums);
    sums->room--;
    Fold *fold = &sums->folds[sums->fold_count - 1];
    double *origins = sums->origins + sums->slot_count, *turned = sums->scratch + 1;
    wanted = memcpy(turned, wanted, sums->output_count * sizeof *wanted);
    angle_targets_to_turns(sums->goal, sums->spec->recipe.precision, features, turned);
    if (sums->rows == 0)
        memcpy(origins, wanted, sums->output_count * sizeof *wanted);
    for (size_t target = 0, i = 0; target < sums->goal->target_count; target++) {
        for (size_t horizon = 0; horizon < sums->goal->horizon_count; horizon++, i++) {
            OutputSums *output = &fold->outputs[i];
            double value = wanted[i] - origins[i];
            double change = wanted[i] - (sums->goal->targets[target].angle ? 0 : current[target]);
            sums->scratch[i + 1] = value;
            output->sum += value;
            output->squares += value * value;
            if (!isnan(change)) {
                output->persistence_rows++;
                output->persistence_squares += change * change;
            }
        }
    }
    add_row(sums, fold, 0, features, 1);
}

/* All origins stay 0, so that the root of the weight can simply multiply the row. */
void sums_add_weighted(Sums *sums, void *features, double wanted, double weight)
{
    if (sums->room == 0)
        open_fold(sums);
    sums->room--;
    Fold *fold = &sums->folds[sums->fold_count - 1];
    float root = (float)sqrt(weight);
    if (sums->spec->recipe.precision == PRECISION_F32)
        for (size_t i = 0; i < sums->blocks.features; i++)
            ((float *)features)[i] *= root;
    else
        for (size_t i = 0; i < sums->blocks.features; i++)
            ((double *)features)[i] *= root;
    double value = sums->scratch[1] = root * wanted;
    fold->outputs[0].sum += root * value;
    fold->outputs[0].squares += value * value;
    add_row(sums, fold, 0, features, root);
}

bool sums_find_label(Sums *sums, Span label, size_t *output, Error *error)
{
    TextList *labels = &sums->labels;
    if (labels->count == 0 || !span_equal(span_of(labels->items[sums->last_label]), label)) {
        size_t found = text_list_find(labels, label);
        if (found == most_outputs(sums->goal))
            return FAIL(error,
                        "the label %s makes more than %d classes; merge some, or leave out "
                        "--classify if the column holds numbers",
                        quoted(label).text, MAX_CLASSES);
        if (label.length > MAX_NAME_BYTES || memchr(label.text, 0, label.length))
            return FAIL(error, "the label %s has a NUL byte or more than %d bytes; rename it",
                        quoted(label).text, MAX_NAME_BYTES);
        if (found == labels->count && !text_list_add(labels, label, error))
            return false;
        sums->last_label = found;
        set_output_count(sums, labels->count);
    }
    *output = sums->last_label;
    return true;
}

/*
 * Labels come in runs, so contiguous folds would hold out whole classes. Sequences are dealt
 * instead, each round from a new start in case the classes come in rotation. A fold that is
 * overfull is passed over, which splits the sequences when there are only a few.
 */
static size_t deal(Sums *sums, uint64_t sequence)
{
    uint64_t start = (sequence / sums->fold_count * UINT64_C(0x9e3779b97f4a7c15)) >> 61;
    for (;; sums->turn++) {
        size_t fold = (size_t)((start + sequence + sums->turn) % sums->fold_count);
        if (sums->folds[fold].rows < 2 * sums->rows / sums->fold_count + SPARE_ROWS)
            return fold;
    }
}

bool sums_add_labelled(Sums *sums, const void *features, Span label, uint64_t sequence,
                       Error *error)
{
    size_t output;
    if (!sums_find_label(sums, label, &output, error))
        return false;
    size_t queue = deal(sums, sequence);
    Fold *fold = &sums->folds[queue];
    for (size_t i = 0; i < sums->output_count; i++)
        sums->scratch[i + 1] = i == output;
    fold->outputs[output].sum++;
    fold->outputs[output].squares++;
    add_row(sums, fold, queue, features, 1);
    return true;
}

void sums_take_spare(Sums *sums)
{
    Fold *spare = &sums->folds[sums->fold_count];
    sums->rows += spare->rows;
    if (!sums->goal->classify) {
        sums->fold_count++;
        trim_folds(sums, kept_folds(sums));
        return;
    }
    Fold *shortest = sums->folds;
    for (size_t i = 1; i < sums->fold_count; i++)
        if (sums->folds[i].rows < shortest->rows)
            shortest = &sums->folds[i];
    fold_add(shortest, spare);
    fold_clear(spare);
}

/* Copies a fold of `later` to the spare, with the outputs in the order that these sums have. */
static bool copy_to_spare(Sums *sums, const Sums *later, const Fold *fold, Error *error)
{
    Fold *spare = &sums->folds[sums->fold_count];
    spare->rows = fold->rows;
    spare->weight = fold->weight;
    memcpy(spare->products.cells, fold->products.cells,
           (size_t)triangle_bytes(sums->slot_count, 0));
    for (size_t slot = 0; slot < sums->slot_count; slot++)
        *fold_sum_at(spare, slot) = *fold_sum_at(fold, slot);
    for (size_t from = 0; from < later->output_count; from++) {
        size_t to = from;
        if (sums->goal->classify &&
            !sums_find_label(sums, span_of(later->labels.items[from]), &to, error))
            return false;
        spare->outputs[to] = fold->outputs[from];
        for (size_t slot = 0; slot < sums->slot_count; slot++)
            *fold_cross_at(spare, to, slot) = *fold_cross_at(fold, from, slot);
    }
    return true;
}

bool sums_merge(Sums *sums, Sums *later, Error *error)
{
    if (!sums_settle(sums, error) || !sums_settle(later, error))
        return false;
    if (sums->rows + later->rows > MAX_SUMMED_ROWS)
        return FAIL(error, "the sums hold more than 2^53 rows; merge fewer");
    size_t count = sums->slot_count + most_outputs(sums->goal);
    if (sums->rows == 0)
        memcpy(sums->origins, later->origins, count * sizeof(double));
    for (size_t i = 0; i < count; i++)
        sums->scratch[i] = later->origins[i] - sums->origins[i];
    for (size_t i = 0; i < later->fold_count; i++) {
        if (later->folds[i].rows == 0)
            continue;
        if (!copy_to_spare(sums, later, &later->folds[i], error))
            return false;
        fold_shift(&sums->folds[sums->fold_count], sums->scratch);
        sums_take_spare(sums);
    }
    return true;
}
