#include "tune/loop_training.h"

#include <math.h>

#include "base/memory.h"

static bool check_spec(const Spec *spec, LoopSettings settings, Error *error)
{
    const Recipe *recipe = &spec->recipe;
    if (spec->input_count == 0 || recipe->kind != KIND_WINDOW ||
        recipe->precision != PRECISION_F64 || recipe->activation != ACTIVATION_TANH ||
        recipe->memory < settings.order || recipe->taps < recipe->memory ||
        recipe->units % settings.members != 0)
        return FAIL_USAGE(error,
                          "--feedback needs a --spec from esn-gen --kind window --activation tanh "
                          "--precision f64, with a --memory of at least %u, as many --taps, and "
                          "--units that --average divides",
                          settings.order);
    return true;
}

static bool check_goal(const Goal *goal, const Spec *spec, Error *error)
{
    if (goal->banded)
        return FAIL_USAGE(error, "--feedback fits no banded readout; leave out --loss absolute, "
                                 "and esn-gen's --season, --known, --scale and --mixers");
    if (!goal_is_all_fed_back(goal, spec))
        return FAIL_USAGE(error, "--feedback predicts inputs that are numbers; give --target "
                                 "INPUTS --horizon 1");
    /* The first prediction to be fed back is that of the washout's last row. */
    return goal->washout >= spec->recipe.memory ||
           FAIL_USAGE(error,
                      "--feedback starts from a full window; give a --washout of at least %u",
                      spec->recipe.memory);
}

static bool read_rows(const TrainerOptions *options, const Corpus *corpus, Goal *goal,
                      LoopRows *rows, Error *error)
{
    const Spec *spec = options->spec;
    QuietCorpus quiet;
    if (!goal_from_request(goal, options->goal, spec, error))
        return false;
    Sample sample;
    sample_plan(&sample, spec, goal);
    bool ok = sampler_fill(&sample, goal, options->goal, spec, corpus_quieten(corpus, &quiet),
                           options->max_memory, error) &&
              check_goal(goal, spec, error) &&
              loop_rows_open(rows, spec, &sample, goal->limits, error);
    sample_free(&sample);
    return ok;
}

static bool fit_net(const TrainerOptions *options, LoopNet *net, LoopSettings settings,
                    Error *error)
{
    const LoopRows *rows = net->rows;
    LoopShape member = net->shape;
    member.units /= settings.members;
    size_t weights = loop_weight_count(member, rows->channel_count, rows->goal->target_count);
    unsigned threads = (unsigned)min_size(options->threads, settings.members);
    LoopPlan plan = {
        {0, rows->count}, settings.run_length, settings.members, options->spec->recipe.seed};
    Pool *pool = NULL;
    bool ok = memory_allows(options->max_memory, threads * loop_fit_bytes(weights),
                            "use fewer units or threads", error) &&
              loop_net_open(net, error) && (pool = pool_open(threads, error)) &&
              loop_fit(net, &plan, pool, error);
    pool_close(pool);
    return ok &&
           (loop_net_run(net, plan.stretch, 1, NULL, NULL).count >= (double)weights ||
            FAIL(error,
                 "too few rows for --feedback: it takes %zu past the washout, each with a true "
                 "past; give more data, or use fewer units",
                 weights));
}

bool loop_train(Trainer *trainer, const Corpus *corpus, LoopSettings settings, Readout *readout,
                Error *error)
{
    const TrainerOptions *options = &trainer->options;
    Spec *spec = options->spec;
    settings.members += settings.members == 0;
    if (settings.run_length == 0)
        settings.run_length = usual_run_length(options->goal->targets.count, spec);
    Goal goal = {0};
    LoopRows rows = {0};
    LoopNet net = {&rows, .shape = {spec->recipe.units, spec->recipe.memory, settings.order,
                                    settings.integrates}};
    bool ok = check_spec(spec, settings, error) &&
              read_rows(options, corpus, &goal, &rows, error) &&
              fit_net(options, &net, settings, error);
    if (ok)
        loop_net_set_units(&net, spec);
    /* An ordinary fit gives all that a readout knows of its rows, and then loses its weights. */
    ok = ok && corpus_train(corpus, trainer, error) &&
         trainer_solve(trainer, &(BandPenalties){1, {{PENALTY_PAIR, {INFINITY, INFINITY}}}},
                       readout, error);
    if (ok) {
        loop_net_set_readout(&net, spec, readout);
        for (size_t i = 0; i < goal.target_count; i++) {
            OutputErrors *errors = &readout->errors[i];
            errors->training = sqrt(net.squares[i]) * spec->inputs[goal.targets[i].input].scale;
            errors->held_out = errors->linear = NAN;
        }
        readout->penalty = (Penalty){.mode = PENALTY_PAIR};
        readout->for_closed_loop = true;
        readout->loop = settings;
    }
    loop_net_close(&net);
    loop_rows_close(&rows);
    goal_free(&goal);
    return ok;
}
