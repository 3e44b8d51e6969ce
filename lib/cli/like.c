#include "cli/like.h"

#include "format/readout_file.h"
#include "reservoir/input_clock.h"

void like_option_add(Tool *tool, Like *like)
{
    const Option options[] = {
        {"like", 0, "READOUT", "retrain: what no option says is as in this readout",
         AS_TEXT(&like->path)},
        {0},
    };
    tool_add_options(tool, options);
}

static void take_limits(Limits *limits, Limits old)
{
    if (!limits->has_min)
        *limits = (Limits){old.has_min, limits->has_max, old.min, limits->max};
    if (!limits->has_max)
        *limits = (Limits){limits->has_min, old.has_max, limits->min, old.max};
}

bool like_open(Like *like, Tool *tool, bool keeps_spec, GoalRequest *request, KeyOptions *keys)
{
    Error *error = &tool->error;
    if (!like->path)
        return true;
    if (!model_load(&like->spec, &like->readout, like->path, tool->max_memory, error))
        return false;
    const Goal *goal = &like->readout.goal;
    if (!tool_was_given(tool, "horizon")) {
        request->horizon_count = goal->horizon_count;
        memcpy(request->horizons, goal->horizons, goal->horizon_count * sizeof *goal->horizons);
    }
    /* Another spec has its own, unless the old one's was set aside, as for short sequences. */
    if (!tool_was_given(tool, "washout") && (keeps_spec || goal->washout < like->spec.washout ||
                                             (goal->banded && goal->washout > like->spec.washout)))
        request->washout = goal->washout;
    if (!request->loss_said)
        request->loss = goal->loss;
    request->loss_said = true;
    request->classify |= goal->classify;
    request->per_row |= goal->per_row;
    take_limits(&request->limits, goal->limits);
    bool ok = keys->column.name || column_copy(&keys->column, &goal->key, error);
    for (size_t i = 0; ok && !tool_was_given(tool, "target") && i < goal->target_count; i++)
        ok = column_add_hint(&goal->targets[i].column, &request->targets, error);
    return ok;
}

void like_close(Like *like)
{
    readout_free(&like->readout);
    spec_free(&like->spec);
}

static bool take_input(const SpecInput *input, Tool *tool, InputNames *names)
{
    const Column *column = &input->column;
    Error *error = &tool->error;
    bool chosen = tool_was_given(tool, "inputs");
    if (chosen && text_list_find(&names->all, span_of(column->name)) == names->all.count)
        return true;
    bool plain = input->form == INPUT_NUMBER || tool_was_given(tool, input_form_names[input->form]);
    return (chosen || column_add_hint(column, &names->all, error)) &&
           (plain || column_add_hint(
                         column, input->form == INPUT_ANGLE ? &names->angles : &names->categorical,
                         error)) &&
           (!input->known || tool_was_given(tool, "known") ||
            column_add_hint(column, &names->known, error));
}

static bool take_time(Spec *spec, const Spec *old, Tool *tool)
{
    TimeColumn said = spec->time, *time = &spec->time;
    if (said.column.name || !old->time.column.name)
        return true;
    *time = (TimeColumn){0};
    bool ok = time_column_copy(time, &old->time, &tool->error);
    TimeColumn unused = {0};
    time->order = said.order ? said.order : time->order;
    time->unit = said.unit ? said.unit : time->unit;
    if (said.format) {
        unused.format = time->format;
        time->format = said.format;
    }
    if (said.zone.name) {
        unused.zone = time->zone;
        time->zone = said.zone;
    }
    time_column_free(&unused);
    if (!tool_was_given(tool, "every"))
        spec->every = old->every > 0 ? old->every : EVERY_NONE;
    if (spec->max_gap == 0 && old->max_gap != spec_usual_gap(old))
        spec->max_gap = old->max_gap;
    return ok;
}

/* What the old one lacks is sought again. */
static void take_outlook(OutlookSettings *outlook, const Spec *old)
{
    for (size_t i = 0; !outlook->seasons_said && i < old->outlook.season_count; i++)
        outlook->asked[outlook->asked_count++] =
            (Extent){.amount = old->outlook.periods[i] * (old->every > 0 ? old->every : 1),
                     .in_seconds = old->every > 0};
    outlook->seasons_said |= old->outlook.season_count > 0;
    if (outlook->scale == SCALE_UNSAID && old->outlook.scale == SCALE_RUNNING)
        outlook->scale = SCALE_RUNNING;
    if (outlook->mixers == 0)
        outlook->mixers = old->outlook.mixers;
}

bool like_take_inputs(const Like *like, Tool *tool, InputNames *names, Spec *spec, Recipe *recipe)
{
    const Spec *old = &like->spec;
    if (!like->path)
        return true;
    if (!tool_was_given(tool, "seed"))
        recipe->seed = old->recipe.seed;
    if (recipe->units == UNSET && old->recipe.memory == UNSET)
        recipe->units = old->recipe.units;
    if (recipe->pool == UNSET && recipe_pools(&old->recipe))
        recipe->pool = old->recipe.pool;
    if (!tool_was_given(tool, "precision"))
        recipe->precision = old->recipe.precision;
    if (!tool_was_given(tool, "missing"))
        spec->missing = old->missing;
    take_outlook(&spec->outlook, old);
    bool ok =
        take_time(spec, old, tool) &&
        (spec->markers.count > 0 || text_list_add_all(&spec->markers, &old->markers, &tool->error));
    for (size_t i = 0; ok && i < old->input_count; i++)
        ok = take_input(&old->inputs[i], tool, names);
    return ok;
}

BandPenalties like_penalties(const Like *like, uint64_t rows)
{
    const Readout *old = &like->readout;
    BandPenalties penalties = {0};
    if (old->penalty.mode == PENALTY_RIDGE)
        return (BandPenalties){1, {old->penalty}};
    /* Free runs chose these, and a search of single steps would undo their work. */
    if (!old->for_closed_loop || old->bands || old->rows == 0)
        return penalties;
    penalties = old->by_band.count > 0 ? old->by_band : (BandPenalties){1, {old->penalty}};
    for (size_t i = 0; i < penalties.count; i++)
        for (PenaltyGroup group = 0; group < GROUP_COUNT; group++)
            penalties.at[i].on[group] *= (double)rows / (double)old->rows;
    return penalties;
}
