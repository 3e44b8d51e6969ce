#include "export/banded.h"

#include "base/memory.h"

const char banded_prototype[] =
    "/*\n"
    " * Takes one row of raw inputs, with NaN for a missing one, and returns 1 if the outputs\n"
    " * are predictions. Otherwise it returns 0, and state->status says why.\n"
    " * local_time is the row's, in seconds since 1970 on the local clock; NaN is one step on.\n"
    " * ahead has the next @_REACH rows of inputs, of which only the known ones are read.\n"
    " * With NULL for outputs it only takes the row in, which is much quicker.\n"
    " */\n"
    "static inline int @_forecast(@_state *state, const double *inputs, double local_time,\n"
    "    const double *ahead, double *outputs);\n\n";

bool banded_needs_more(const Spec *spec)
{
    return spec->every > 0 || spec_has_known_inputs(spec);
}

static bool gather_weights(BandedExport *banded, const Readout *readout, Error *error)
{
    size_t features = readout->bands->feature_count;
    if (!(banded->intercepts = allocate(readout->band_count, sizeof(double), error)) ||
        !(banded->weights = allocate(readout->band_count, features * sizeof(double), error)))
        return false;
    for (size_t i = 0; i < readout->band_count; i++) {
        banded->intercepts[i] = readout->bands[i].intercepts[0];
        memcpy(banded->weights + i * features, readout->bands[i].weights,
               features * sizeof(double));
    }
    return true;
}

static void define_plan(Buffer *model, const OutlookPlan *plan)
{
    buffer_printf(model, "static const OutlookPlan outlook_plan[] = {{%zu, {", plan->season_count);
    for (size_t i = 0; i < COUNT_OF(plan->periods); i++)
        buffer_printf(model, "%s%zu", i > 0 ? ", " : "", plan->periods[i]);
    buffer_printf(model, "}, %zu, %a, %a, %zu, %zu}};\n\n", plan->history, plan->running_rows,
                  plan->step, plan->known_count, plan->past_count);
}

static void define_rules(Buffer *model, const OutlookRules *rules)
{
    define_plan(model, rules->plan);
    buffer_add_text(model, "static const InputUse input_uses[] = {\n");
    for (size_t i = 0; i < rules->input_count; i++)
        buffer_printf(model, "    (InputUse)%d,\n", rules->uses[i]);
    buffer_add_text(model, "};\n\nstatic const TargetRule target_rules[] = {\n");
    for (const TargetRule *rule = rules->targets; rule < rules->targets + rules->target_count;
         rule++)
        buffer_printf(model, "    {%a, %zu, %d, %d, %d},\n", rule->turn_start,
                      rule->is_input ? rule->input : 0, rule->is_input, rule->angle, rule->runs);
    const Layer *mixers = &rules->mixers;
    buffer_printf(model,
                  "};\n\nstatic const OutlookRules outlook_rules[] = {{\n"
                  "    outlook_plan, %zu, %zu, input_rules, input_uses, target_rules, %zu, %zu,\n"
                  "    {%zu, %zu, (Activation)%d, @_mixers, %zu, @_mixers + %zu,\n"
                  "     WIRING_NONE, 0, 0, 0, 0, 0, 0}}};\n\n",
                  rules->input_count, rules->target_count, rules->first_feature, rules->first_mixer,
                  mixers->units, mixers->units, mixers->activation, mixers->inputs, mixers->units);
}

static void define_horizons(Buffer *model, const Goal *goal, const Bands *bands)
{
    buffer_printf(model, "#define TARGETS %zu\n#define HORIZONS %zu\n#define BANDS %zu\n\n",
                  goal->target_count, goal->horizon_count, bands->count);
    buffer_add_text(model, "static const unsigned rows_ahead[] = {");
    for (size_t i = 0; i < goal->horizon_count; i++)
        buffer_printf(model, "%s%u,", i % 12 == 0 ? "\n    " : " ", goal->horizons[i]);
    buffer_add_text(model, "\n};\n\nstatic const unsigned band_ends[] = {");
    for (size_t i = 0; i < bands->count; i++)
        buffer_printf(model, "%s%zu", i > 0 ? ", " : "", bands->at[i].first + bands->at[i].count);
    buffer_add_text(model, "};\n\n");
}

/* Gives their bytes. The unions make those the same for any size of pointer. */
static size_t define_members(Buffer *model, const Outlook *outlook)
{
    const Goal *goal = outlook->goal;
    size_t element_bytes = precision_bytes(outlook->spec->recipe.precision);
    size_t kept = target_series_at(&outlook->plan, goal->target_count),
           path = max_size(goal_reach(goal) * outlook->plan.known_count, 1),
           scratch = outlook_scratch_size(&outlook->plan),
           origin = round_up(sizeof(Origin), sizeof(double)) / sizeof(double),
           work = round_up(sizeof(OutlookWork), sizeof(double)) / sizeof(double),
           vector = round_up(outlook->blocks.features + outlook->rules.mixers.inputs, 2);
    buffer_printf(model,
                  "#define OUTLOOK_MEMBERS double outlook[%zu], path[%zu], scratch[%zu]; \\\n"
                  "    union { Origin own; double room[%zu]; } origin; \\\n"
                  "    union { OutlookWork own; double room[%zu]; } work; \\\n"
                  "    Real vector[%zu];\n\n"
                  "#define RESET_OUTLOOK clear_doubles(state->outlook, %zu)\n\n",
                  kept, path, scratch, origin, work, vector, kept);
    return (kept + path + scratch + origin + work) * sizeof(double) + vector * element_bytes;
}

bool banded_export_open(BandedExport *banded, const Spec *spec, const Readout *readout,
                        Buffer *model, Error *error)
{
    const Goal *goal = &readout->goal;
    const Outlook *outlook = &banded->outlook;
    if (!outlook_open(&banded->outlook, spec, goal, error) ||
        !gather_weights(banded, readout, error))
        return false;
    const Layer *mixers = &outlook->rules.mixers;
    banded->mixers = (Array){1 + mixers->inputs, mixers->units, mixers->stride,
                             precision_bytes(spec->recipe.precision), outlook->mixer_weights};
    banded->activations = 1U << mixers->activation;
    define_rules(model, &outlook->rules);
    define_horizons(model, goal, &outlook->bands);
    banded->state_bytes = define_members(model, outlook);
    banded->constant_bytes = (goal->horizon_count + spec->input_count) * sizeof(unsigned) +
                             goal->target_count * sizeof(TargetRule);
    buffer_add_text(model,
                    "INLINE int @_step(@_state *state, const double *inputs, double *outputs)\n"
                    "{\n    return @_forecast(state, inputs, 0, NULL, outputs);\n}\n\n");
    return true;
}

void banded_export_close(BandedExport *banded)
{
    outlook_close(&banded->outlook);
    free(banded->intercepts);
    free(banded->weights);
}
