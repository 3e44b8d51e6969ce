#include "tune/loop_fit.h"

#include <math.h>

#include "base/memory.h"
#include "num/cholesky.h"
#include "num/random.h"

enum {
    LINEAR_STEPS = 2,
    RUN_GROWTH = 6, /* from stage to stage; a long run from a poor start has no useful slope */
    STAGE_STEPS = 8,
    /* At the full length. On a short record, more steps learn only that record. */
    ROWS_PER_STEP = 400,
    FEWEST_STEPS = 3,
    MOST_STEPS = 40,
    MOST_TRIES = 12,         /* of one step, each more damped */
    MOST_SLOW_STEPS = 3,     /* in a row */
    FEWEST_INDEPENDENT = 30, /* misses */
};

/* In penalties. */
#define FIRST_DAMPING 100
#define LINEAR_DAMPING 1e-6
/* Keeps the normal equations definite in spite of rounding. */
#define DIAGONAL_MARGIN 1e-13
/* A step that gains a smaller share of the squared error is slow. */
#define SLOW_GAIN 1e-3
#define LEAST_STEP 1e-12
/* A member with so many times the best one's squared error is stuck, and is left out. */
#define STUCK 4

typedef struct {
    LoopNet net;
    double squares;
    bool fitted;
    Error error;
} Member;

typedef struct {
    LoopNet *net;
    Stretch stretch;
    Gram *gram;
    Triangle sums, system;
    double *before;
} Fitter;

/* The linear model goes free. */
static bool is_penalised(const LoopNet *net, size_t weight)
{
    return weight < net->first_output ||
           (weight - net->first_output) % (net->term_count + net->shape.units) >= net->term_count;
}

static double cost_of(const LoopNet *net, RunMisses misses, double penalty)
{
    double sum = 0;
    for (size_t i = 0; i < net->weight_count; i++)
        sum += is_penalised(net, i) ? net->weights[i] * net->weights[i] : 0;
    return misses.squares + penalty * sum;
}

/*
 * That of a standard normal prior on the weights. A run's misses come in long swells, and each
 * swell counts as one piece of evidence; its length follows from how little they change.
 */
static double penalty_for(RunMisses misses)
{
    double swell = fmin(4 * misses.squares / misses.changes, misses.count / FEWEST_INDEPENDENT);
    return fmax(swell, 1) * misses.squares / misses.count;
}

static bool move(Fitter *fitter, double penalty, double damping)
{
    LoopNet *net = fitter->net;
    Triangle *system = &fitter->system;
    triangle_clear(system);
    triangle_add(system, &fitter->sums);
    for (size_t i = 0; i < net->weight_count; i++) {
        double *diagonal = triangle_at(system, i, i), own = is_penalised(net, i) ? penalty : 0;
        *diagonal += DIAGONAL_MARGIN * *diagonal + own + penalty * damping;
        *triangle_extra_at(system, 0, i) -= own * fitter->before[i];
    }
    if (!cholesky_factor(system, NULL, NULL))
        return false;
    cholesky_substitute(system);
    for (size_t i = 0; i < net->weight_count; i++)
        net->weights[i] = fitter->before[i] + *triangle_extra_at(system, 0, i);
    return true;
}

/* Gives the misses that it ends with. */
static RunMisses descend(Fitter *fitter, size_t length, size_t steps, double damping)
{
    LoopNet *net = fitter->net;
    size_t bytes = net->weight_count * sizeof(double);
    RunMisses after = {0};
    for (unsigned slow = 0; steps > 0 && slow < MOST_SLOW_STEPS; steps--) {
        triangle_clear(&fitter->sums);
        RunMisses now = loop_net_run(net, fitter->stretch, length, fitter->gram, &fitter->sums);
        double penalty = penalty_for(now), cost = cost_of(net, now, penalty), gain = 0;
        memcpy(fitter->before, net->weights, bytes);
        for (int tries = 0; tries < MOST_TRIES && !(gain > 0); tries++) {
            if (move(fitter, penalty, damping)) {
                after = loop_net_run(net, fitter->stretch, length, NULL, NULL);
                gain = cost - cost_of(net, after, penalty);
            }
            damping *= gain > 0 ? 1. / 3 : 4;
        }
        if (!(gain > 0)) {
            memcpy(net->weights, fitter->before, bytes);
            return now;
        }
        slow = gain < SLOW_GAIN * now.squares ? slow + 1 : 0;
    }
    return after;
}

/* The linear model comes first, and what it misses sets the scale of the units' part. */
static double fit_in_stages(Fitter *fitter, const LoopPlan *plan, size_t member)
{
    LoopNet *net = fitter->net;
    RunMisses linear = descend(fitter, 1, LINEAR_STEPS, LINEAR_DAMPING);
    net->step = fmax(sqrt(linear.squares / linear.count), LEAST_STEP);
    Random random;
    random_start(&random, plan->seed * MOST_MEMBERS + member, "loop fit");
    for (size_t i = 0; i < net->weight_count; i++)
        net->weights[i] =
            i < net->first_output ? random_uniform(&random, -1, 1) : net->weights[i] / net->step;
    for (size_t length = 1; length < min_size(plan->run_length, plan->stretch.count);
         length *= RUN_GROWTH)
        (void)descend(fitter, length, STAGE_STEPS, FIRST_DAMPING);
    size_t steps =
        min_size(max_size(plan->stretch.count / ROWS_PER_STEP, FEWEST_STEPS), MOST_STEPS);
    return descend(fitter, plan->run_length, steps, FIRST_DAMPING).squares;
}

static GramShape gram_shape(size_t weight_count)
{
    return (GramShape){weight_count, 1, 1, PRECISION_F64};
}

double loop_fit_bytes(size_t weight_count)
{
    return gram_bytes(gram_shape(weight_count)) + 2 * triangle_bytes(weight_count, 1);
}

typedef struct {
    const LoopPlan *plan;
    Member *members;
} Team;

static void fit_member(void *context, size_t index, unsigned worker)
{
    (void)worker;
    const Team *team = context;
    Member *member = &team->members[index];
    LoopNet *net = &member->net;
    Error *error = &member->error;
    Fitter fitter = {net, .stretch = team->plan->stretch};
    member->fitted = loop_net_open(net, error) &&
                     (fitter.gram = gram_open(gram_shape(net->weight_count), NULL, error)) &&
                     triangle_allocate(&fitter.sums, net->weight_count, 1, error) &&
                     triangle_allocate(&fitter.system, net->weight_count, 1, error) &&
                     (fitter.before = allocate(net->weight_count, sizeof(double), error));
    if (member->fitted)
        member->squares = fit_in_stages(&fitter, team->plan, index);
    free(fitter.before);
    triangle_free(&fitter.system);
    triangle_free(&fitter.sums);
    gram_close(fitter.gram);
}

static void add_member(LoopNet *net, const LoopNet *member, size_t index)
{
    size_t terms = net->term_count, units = member->shape.units;
    memcpy(net->weights + index * member->first_output, member->weights,
           member->first_output * sizeof(double));
    const double *from = member->weights + member->first_output;
    for (double *to = net->weights + net->first_output; to < net->weights + net->weight_count;
         to += terms + net->shape.units)
        for (size_t i = 0; i < terms + units; i++)
            to[i < terms ? i : i + index * units] += member->step * *from++;
}

bool loop_fit(LoopNet *net, const LoopPlan *plan, Pool *pool, Error *error)
{
    Member *members = allocate(plan->members, sizeof *members, error);
    if (!members)
        return false;
    for (size_t i = 0; i < plan->members; i++) {
        members[i].net = (LoopNet){net->rows, .shape = net->shape};
        members[i].net.shape.units /= plan->members;
    }
    pool_run(pool, fit_member, &(Team){plan, members}, plan->members);
    bool ok = true;
    double least = INFINITY, kept = 0;
    for (size_t i = 0; ok && i < plan->members; i++) {
        if (!(ok = members[i].fitted))
            *error = members[i].error;
        least = fmin(least, members[i].squares);
    }
    for (size_t i = 0; i < plan->members; i++) {
        if (ok && members[i].squares <= STUCK * least) {
            add_member(net, &members[i].net, i);
            net->step = 1 / ++kept;
        }
        loop_net_close(&members[i].net);
    }
    free(members);
    return ok;
}
