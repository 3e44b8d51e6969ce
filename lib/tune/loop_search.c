#include "tune/loop_search.h"

#include <math.h>

#include "base/memory.h"
#include "reservoir/input_stage.h"
#include "reservoir/kind.h"

/* A short record has too few rows to halve, and gets more members in about the same time. */
enum {
    SHORT_RECORD = 2048,
    MOST_FITTED_ROWS = 8000, /* in a trial */
    WORK_PER_FOLD = 1100000, /* rows times weights, over its members */
    WEIGHTS_OF_OVERHEAD = 40,
    MOST_TRIED_MEMBERS = 8,
    ROWS_IN_FINAL = 32768, /* over its members */
    MOST_FINAL_MEMBERS = 32,
    TRIALS_PER_SHAPE = 10, /* of reservoirs, which take about as long */
    ROWS_PER_WEIGHT = 8,
    STARTS_PER_WEIGHT = 2, /* fewer, since a run goes on through blanks where none can start */
    MOST_WEIGHTS = 400,
};

/*
 * A plant is taken to integrate if a shape that does misses at most this share of the variance,
 * unless another does far better: the drift of a long run is largely luck.
 */
#define CONVINCING 0.05
#define DRIFTS_LUCK 4.
/* A sensor saturates at an extreme that has this share of the rows, and far more than its
 * neighbour. */
#define SATURATED_SHARE 0.01
#define SATURATED_PILE 4

/* The units are those of one member. */
static const LoopShape shapes[LOOP_SHAPES] = {
    {8, 4, 4, false},  {4, 2, 2, true},  {4, 2, 2, false},
    {4, 16, 3, false}, {8, 8, 6, false}, {6, 32, 6, false},
};

static double target_of(const Sample *sample, size_t row)
{
    return sample_row(sample, row)->values[sample->input_count];
}

/* Does the only target come back to its extreme, and stay? `sign` is -1 for the lowest. */
static bool saturates(const Sample *sample, double sign, double *extreme)
{
    double top = -INFINITY, next = -INFINITY;
    size_t at_top = 0, at_next = 0, visits = 0;
    for (size_t i = 0; i < sample->count; i++)
        top = fmax(top, sign * target_of(sample, i));
    for (size_t i = 0; i < sample->count; i++) {
        double value = sign * target_of(sample, i);
        if (value < top && value > next) {
            next = value;
            at_next = 0;
        }
        at_next += value == next;
        at_top += value == top;
        visits += value == top && i > 0 && sign * target_of(sample, i - 1) < top;
    }
    if (visits < 2 || at_top < SATURATED_PILE * at_next ||
        (double)at_top < SATURATED_SHARE * (double)sample->count)
        return false;
    *extreme = sign * top;
    return true;
}

typedef struct {
    bool fitted;
    double rows, squares;
    Error error;
} FoldResult;

typedef struct {
    const LoopQuest *quest;
    LoopSearch *search;
    Spec spec; /* the inputs, scaled as for a window */
    LoopRows rows;
    Pool *pool;
    LoopShape shape;
    unsigned members;
    FoldResult results[MAX_FOLDS];
} Searcher;

static void try_fold(void *context, size_t fold, unsigned worker)
{
    (void)worker;
    Searcher *searcher = context;
    const LoopQuest *quest = searcher->quest;
    const Goal *goal = searcher->rows.goal;
    FoldResult *result = &searcher->results[fold];
    size_t count = searcher->rows.count, size = count / searcher->search->folds;
    LoopPlan plan = {{(fold + 1) * size, min_size(count - size, MOST_FITTED_ROWS)},
                     quest->fitted_run,
                     searcher->members,
                     quest->asked->seed};
    LoopNet net = {&searcher->rows, .shape = searcher->shape};
    net.shape.units *= searcher->members;
    result->fitted =
        loop_net_open(&net, &result->error) && loop_fit(&net, &plan, NULL, &result->error);
    result->squares = 0;
    if (result->fitted)
        result->rows =
            loop_net_run(&net, (Stretch){fold * size, size}, quest->scored_run, NULL, NULL).count;
    for (size_t i = 0; result->fitted && result->rows > 0 && i < goal->target_count; i++) {
        const SpecInput *input = &searcher->spec.inputs[goal->targets[i].input];
        double deviation = moments_deviation(&input->seen) / input->scale;
        result->squares +=
            result->rows / (double)goal->target_count * net.squares[i] / (deviation * deviation);
    }
    loop_net_close(&net);
}

static unsigned within(size_t value, size_t least, size_t most)
{
    return (unsigned)min_size(max_size(value, least), most);
}

/* Passes over a shape that the rows, the washout or the units asked for do not allow. */
static bool try_shape(Searcher *searcher, LoopShape shape, Error *error)
{
    const LoopQuest *quest = searcher->quest;
    const LoopRows *rows = &searcher->rows;
    LoopSearch *search = searcher->search;
    shape.memory = (unsigned)min_size(shape.memory, rows->goal->washout);
    size_t weights = loop_weight_count(shape, rows->channel_count, rows->goal->target_count);
    size_t affordable = quest->asked->units / shape.units, fitted = 0, starts = 0;
    for (size_t i = 0; i < rows->count; i++) {
        fitted += isnan(rows->wanted[i * rows->goal->target_count]) ? 0U : 1U;
        starts += loop_can_start(rows, shape, i);
    }
    if (shape.memory < shape.order || weights > MOST_WEIGHTS || affordable == 0 ||
        fitted < ROWS_PER_WEIGHT * weights || starts < STARTS_PER_WEIGHT * weights)
        return true;
    size_t work = max_size(rows->count * (weights + WEIGHTS_OF_OVERHEAD), 1);
    size_t members = search->folds > 2 ? WORK_PER_FOLD / work : 1;
    searcher->shape = shape;
    searcher->members = within(members, 1, min_size(affordable, MOST_TRIED_MEMBERS));
    pool_run(searcher->pool, try_fold, searcher, search->folds);
    double scored = 0, squares = 0;
    for (const FoldResult *result = searcher->results; result < searcher->results + search->folds;
         result++) {
        if (!result->fitted) {
            *error = result->error;
            return false;
        }
        scored += result->rows;
        squares += result->squares;
    }
    LoopTrial *trial = &search->trials[search->count++];
    *trial = (LoopTrial){searcher->spec.recipe,
                         {shape.order,
                          within(ROWS_IN_FINAL / max_size(rows->count, 1), 2,
                                 min_size(affordable, MOST_FINAL_MEMBERS)),
                          (unsigned)quest->fitted_run, shape.integrates},
                         squares / scored};
    trial->recipe.units = trial->settings.members * shape.units;
    trial->recipe.taps = trial->recipe.memory = shape.memory;
    bool integrates = shape.integrates && trial->overall < CONVINCING;
    double bar = integrates ? DRIFTS_LUCK : search->integrates ? 1 / DRIFTS_LUCK : CLEARLY_LESS;
    if (trial->overall < (search->best ? bar * search->best->overall : INFINITY)) {
        search->best = trial;
        search->integrates = integrates;
    }
    return recipe_settle(&trial->recipe, rows->channel_count, NULL, error);
}

bool loop_search(LoopSearch *search, const LoopQuest *quest, Error *error)
{
    const Sample *sample = quest->sample;
    Limits *limits = &search->limits;
    *limits = sample->goal->limits;
    if (sample->goal->target_count == 1) { /* since all targets share their limits */
        limits->has_min = limits->has_min || saturates(sample, -1, &limits->min);
        limits->has_max = limits->has_max || saturates(sample, 1, &limits->max);
    }
    Searcher searcher = {quest, search, .spec.recipe = recipe_blank()};
    Recipe *recipe = &searcher.spec.recipe;
    recipe->seed = quest->asked->seed;
    recipe->kind = KIND_WINDOW;
    recipe->precision = PRECISION_F64;
    recipe->activation = ACTIVATION_TANH;
    search->folds = sample->count > SHORT_RECORD ? 2 : MAX_FOLDS;
    size_t room = (size_t)((double)quest->max_memory / 2 / loop_fit_bytes(MOST_WEIGHTS));
    bool ok = (searcher.pool =
                   pool_open(within(room, 1, min_size(quest->threads, search->folds)), error)) &&
              spec_copy_inputs(&searcher.spec, quest->inputs, error) &&
              inputs_set_scaling(&searcher.spec, error) &&
              loop_rows_open(&searcher.rows, &searcher.spec, sample, *limits, error);
    size_t count = min_size(LOOP_SHAPES, (quest->trials - 1) / TRIALS_PER_SHAPE);
    for (size_t i = 0; ok && i < count; i++) {
        report_progress(quest->reporter, "fitting to free runs", (double)i, (double)count);
        ok = try_shape(&searcher, shapes[i], error);
    }
    pool_close(searcher.pool);
    loop_rows_close(&searcher.rows);
    spec_free(&searcher.spec);
    return ok;
}
