#include "info/describe.h"

#include "clock/duration.h"
#include <math.h>

#include "cli/model_options.h"
#include "cli/summary.h"
#include "outlook/outlook.h"
#include "record/key_reader.h"

enum { SHOWN_DIGITS = 7 };

/* Takes the text that was built in `text`, and frees it. */
static void add_built(Summary *summary, const char *key, const char *label, Buffer *text)
{
    buffer_add_char(text, '\0');
    summary->out->failed |= text->failed;
    summary_text(summary, key, label, text->length > 1 ? text->data : NULL);
    buffer_free(text);
}

static void add_key(Summary *summary, const char *name)
{
    Buffer shown = {0};
    if (name)
        key_name_add_shown(&shown, name);
    add_built(summary, "key", "key column", &shown);
}

static void add_recipe(Summary *summary, const Recipe *recipe)
{
    summary_heading(summary, "Reservoir");
    const Setting *setting;
    for (unsigned place = 1; (setting = setting_listed(LISTED_IN_INFO, place)); place++) {
        const char *key = setting->json_name, *label = setting->label;
        const void *value = setting_in(setting, recipe);
        if (setting->type == SETTING_SEED) {
            summary_whole(summary, key, label, *(const uint64_t *)value);
        } else if (setting->type == SETTING_NUMBER) {
            summary_number(summary, key, label, *(const double *)value);
        } else if (setting->type == SETTING_COUNT && setting_is_given(setting, recipe)) {
            summary_count(summary, key, label, *(const unsigned *)value);
        } else {
            Buffer text = {0};
            setting_add_text(&text, setting, recipe);
            add_built(summary, key, label, &text);
        }
    }
}

static void add_inputs(Summary *summary, const Spec *spec)
{
    summary_heading(summary, "Rules");
    summary_count(summary, "default_washout", "default washout", spec->washout);
    summary_text(summary, "missing", "a missing input", missing_rule_names[spec->missing]);
    summary_texts(summary, "na", "more markers of one", &spec->markers);
    summary_text(summary, "time", "time column", spec->time.column.name);
    summary_text(summary, "clock", "clock column", spec->time.clock.name);
    summary_text(summary, "date_order", "date order", date_order_name(spec->time.order));
    summary_text(summary, "time_format", "time format", spec->time.format);
    summary_text(summary, "time_unit", "unit of epoch times", epoch_unit_name(spec->time.unit));
    summary_text(summary, "zone", "time zone", spec->time.zone.name);
    summary_number(summary, "every", "step, in seconds", spec->every > 0 ? spec->every : NAN);
    summary_number(summary, "max_gap", "longest gap, in seconds",
                   spec->max_gap > 0 ? spec->max_gap : NAN);
    const OutlookSettings *outlook = &spec->outlook;
    summary_counts(summary, "seasons", "seasons, in rows", outlook->periods, outlook->season_count);
    summary_text(summary, "scaling", "scale of the inputs", scale_rule_names[outlook->scale]);
    summary_list_begin(summary, "inputs");
    for (const SpecInput *input = spec->inputs; input < spec->inputs + spec->input_count; input++) {
        bool seen = input->seen.count > 0 && input->form != INPUT_CATEGORICAL;
        summary_item(summary, "Input");
        summary_text(summary, "name", "name", input->column.name);
        summary_count(summary, "position", "position",
                      input->column.lookup == COLUMN_BY_POSITION ? (double)input->column.position
                                                                 : NAN);
        if (input->known)
            summary_flag(summary, "known", "known in advance", true);
        if (input->form != INPUT_NUMBER)
            summary_text(summary, "form", "form", input_form_names[input->form]);
        if (input->form == INPUT_CATEGORICAL)
            summary_texts(summary, "modes", "modes", &input->modes);
        summary_whole(summary, "count", "values in calibration", input->seen.count);
        summary_number(summary, "mean", "mean", seen ? input->seen.mean : NAN);
        summary_number(summary, "min", "least", seen ? input->seen.low : NAN);
        summary_number(summary, "max", "greatest", seen ? input->seen.high : NAN);
        if (input->glitchy && isfinite(input->believed.low))
            summary_number(summary, "glitch_below", "a glitch if below", input->believed.low);
        if (input->glitchy && isfinite(input->believed.high))
            summary_number(summary, "glitch_above", "a glitch if above", input->believed.high);
        summary_number(summary, "offset", "offset, subtracted", input->offset);
        summary_number(summary, "scale", "scale, then divided by", input->scale);
    }
    summary_list_end(summary);
}

/* `errors` is NULL where there are none to show. */
static void add_outputs(Summary *summary, const Goal *goal, const OutputErrors *errors)
{
    summary_count(summary, "washout", "washout", goal->washout);
    summary_number(summary, "trained_step", "usual step in training, in seconds",
                   goal->step > 0 ? goal->step : NAN);
    Buffer key = {0};
    if (goal->key.name)
        key_name_add_shown(&key, goal->key.name);
    add_built(summary, "trained_key", "key in training", &key);
    const Limits *limits = &goal->limits;
    summary_number(summary, "min", "least prediction", limits->has_min ? limits->min : NAN);
    summary_number(summary, "max", "greatest prediction", limits->has_max ? limits->max : NAN);
    summary_flag(summary, "classify", "classes", goal->classify);
    if (goal->per_row)
        summary_flag(summary, "per_row", "each row is labelled alone", true);
    summary_text(summary, "loss", "loss", loss_names[goal->loss]);
    summary_flag(summary, "banded", "banded", goal->banded);
    summary_list_begin(summary, "outputs");
    /* A band's horizons have the same figures, so people are shown the bands alone. */
    bool listed = summary->json || !goal->banded || !errors;
    for (size_t i = 0; listed && i < goal_output_count(goal); i++) {
        summary_item(summary, "Output");
        summary_text(summary, "target", "target",
                     goal->targets[i / goal->horizon_count].column.name);
        summary_count(summary, "horizon", "horizon", goal->horizons[i % goal->horizon_count]);
        if (!errors)
            continue;
        summary_number(summary, "deviation", "standard deviation", errors[i].deviation);
        summary_number(summary, "training_rmse", "RMSE on the fitted rows", errors[i].training);
        summary_number(summary, "held_out_rmse", "RMSE held out", errors[i].held_out);
        summary_number(summary, "linear_rmse", "RMSE held out, of the linear model",
                       errors[i].linear);
        summary_number(summary, "persistence_rmse", "RMSE of persistence", errors[i].persistence);
    }
    summary_list_end(summary);
}

static double ratio_of(double ours, double rival, bool applies)
{
    return applies && rival > 0 ? ours / rival : NAN;
}

static void add_band(Summary *summary, const Spec *spec, const Readout *readout, size_t index)
{
    Bands bands = goal_bands(&readout->goal);
    const Band *band = &bands.at[index % bands.count];
    const Target *target = &readout->goal.targets[index / bands.count];
    const Readout *own = &readout->bands[index];
    const BandRecord *record = &own->record;
    bool is_input = target->input != NOT_AN_INPUT;
    summary_item(summary, "Band");
    summary_text(summary, "target", "target", target->column.name);
    summary_count(summary, "nearest", "nearest horizon", band->nearest);
    summary_count(summary, "furthest", "furthest horizon", band->furthest);
    summary_whole(summary, "rows", "rows fitted", own->rows);
    summary_number(summary, "held_out_rmse", "RMSE held out",
                   sqrt(ratio_of(record->squares, record->rows, true)));
    summary_number(summary, "of_persistence", "absolute error, of persistence's",
                   ratio_of(record->absolute, record->persistence_absolute, is_input));
    summary_number(summary, "of_seasonal_naive", "absolute error, of the last season's",
                   ratio_of(record->absolute, record->naive_absolute,
                            is_input && spec->outlook.season_count > 0));
    static const char *const penalties[GROUP_COUNT][2] = {
        [GROUP_TAPS] = {"linear_penalty", "penalty on the taps and the outlook"},
        [GROUP_UNITS] = {"units_penalty", "penalty on the units"},
        [GROUP_MIXERS] = {"mixers_penalty", "penalty on the mixers"}};
    for (size_t i = 0; i < GROUP_COUNT; i++)
        summary_number(summary, penalties[i][0], penalties[i][1],
                       isinf(own->penalty.on[i]) ? NAN : own->penalty.on[i]);
}

static void add_readout(Summary *summary, const Spec *spec, const Readout *readout)
{
    summary_heading(summary, "Fit");
    summary_whole(summary, "rows", "rows fitted", readout->rows);
    Buffer penalty = {0};
    if (readout->penalty.mode == PENALTY_IMPORTED)
        buffer_add_text(&penalty, "unknown, since it was imported");
    else if (!readout->bands)
        penalties_add_text(&penalty, readout);
    add_built(summary, "penalty", readout->loop.order > 0 ? "fitted to free runs" : "penalties",
              &penalty);
    summary_texts(summary, "labels", "labels", &readout->labels);
    if (readout->bands) {
        const Block *blocks = readout->bands->blocks.at;
        summary_whole(summary, "outlook_features", "features of the outlook",
                      blocks[BLOCK_OUTLOOK].size.width);
        summary_whole(summary, "fitted_mixers", "mixers", blocks[BLOCK_MIXERS].size.width);
    }
    add_outputs(summary, &readout->goal, readout->goal.classify ? NULL : readout->errors);
    if (!readout->bands)
        return;
    summary_list_begin(summary, "bands");
    for (size_t i = 0; i < readout->band_count; i++)
        add_band(summary, spec, readout, i);
    summary_list_end(summary);
}

static void add_contents(Summary *summary, const AnyFile *file)
{
    switch (file->kind) {
    case FILE_SPEC:
        break;
    case FILE_STREAM:
        summary_heading(summary, "Stream");
        summary_whole(summary, "rows", "rows", file->rows);
        summary_whole(summary, "sequences", "sequences begun", file->sequences);
        summary_flag(summary, "interrupted", "interrupted", file->interrupted);
        break;
    case FILE_READOUT:
        add_readout(summary, &file->spec, &file->readout);
        break;
    case FILE_SUMS:
        summary_heading(summary, "Sums");
        summary_whole(summary, "rows", "rows summed", file->rows);
        summary_whole(summary, "shards", "shards", file->shards);
        add_outputs(summary, &file->sums_goal, NULL);
        break;
    case FILE_CHECKPOINT:
        summary_heading(summary, "Checkpoint");
        add_key(summary, file->checkpoint.key.name);
        summary_whole(summary, "sequences", "sequences under way", file->checkpoint.key_count);
        summary_whole(summary, "rows", "rows in them", file->rows);
        summary_flag(summary, "adapted", "holds what --adapt learned",
                     state_layout_find(&file->checkpoint.shared, TAG_LEARNED) != NULL);
        break;
    case FILE_GRID:
        summary_heading(summary, "Checkpoint of esn-resample");
        summary_text(summary, "every", "step", duration_text(file->grid.every).text);
        summary_whole(summary, "sequences", "sequences under way", file->grid.key_count);
        summary_texts(summary, "columns", "columns met", &file->grid.columns);
        break;
    case FILE_WATCH:
        summary_heading(summary, "Checkpoint of esn-watch");
        add_key(summary, file->watch.key.name);
        summary_whole(summary, "sequences", "sequences under way", file->watch.key_count);
        summary_texts(summary, "columns", "columns met", &file->watch.columns);
        break;
    }
}

void describe_file(Buffer *out, const AnyFile *file, bool json)
{
    Summary summary = {out, json, .digits = SHOWN_DIGITS};
    summary_heading(&summary, "File");
    summary_text(&summary, "kind", "kind", file_kind_name(file->kind));
    if (any_file_has_spec(file)) {
        summary_text(&summary, "digest", "digest of the spec", digest_hex(&file->spec.digest).text);
        add_recipe(&summary, &file->spec.recipe);
        add_inputs(&summary, &file->spec);
    }
    add_contents(&summary, file);
    summary_end(&summary);
}
