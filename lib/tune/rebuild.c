#include "tune/rebuild.h"

#include <inttypes.h>

#include "cli/model_options.h"
#include "clock/duration.h"
#include "text/layout.h"
#include "text/number.h"

static bool is_control(char byte)
{
    return (unsigned char)byte < ' ' || byte == 0x7f;
}

/* Control bytes are spelled out, as $'\n', so that a command is one line and safe on a terminal. */
static void add_quoted(Buffer *out, Span word)
{
    static const char plain[] =
        "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+.,:/@%";
    bool bare = word.length > 0;
    for (size_t i = 0; i < word.length; i++)
        bare &= strchr(plain, word.text[i]) != NULL;
    buffer_add_text(out, bare ? "" : "'");
    for (const char *at = word.text; at < word.text + word.length; at++) {
        if (*at == '\'')
            buffer_add_text(out, "'\\''");
        else if (is_control(*at))
            buffer_printf(out, "'$'\\%03o''", (unsigned)*at);
        else
            buffer_add_char(out, *at);
    }
    buffer_add_text(out, bare ? "" : "'");
}

/* Nothing if `value` is NULL. */
static void add_text(Buffer *out, const char *option, const char *value)
{
    if (!value)
        return;
    buffer_printf(out, " --%s ", option);
    add_quoted(out, span_of(value));
}

static void add_number(Buffer *out, const char *option, double value)
{
    buffer_printf(out, " --%s ", option);
    number_add_double(out, value);
}

/* One name of a list that follows its option. */
static void add_column(Buffer *out, const char *name, size_t index)
{
    Buffer cell = {0};
    names_add_quoted(&cell, name);
    buffer_add_text(out, index > 0 ? "," : " ");
    out->failed |= cell.failed;
    if (cell.data)
        add_quoted(out, buffer_span(&cell));
    buffer_free(&cell);
}

static void add_optional_column(Buffer *out, const char *option, const Column *column)
{
    if (!column->name)
        return;
    buffer_printf(out, " --%s", option);
    add_column(out, column->name, 0);
}

static void add_time(Buffer *out, const TimeColumn *time)
{
    add_optional_column(out, "time", &time->column);
    if (time->clock.name)
        add_column(out, time->clock.name, 1);
    add_text(out, "date-order", date_order_name(time->order));
    add_text(out, "time-format", time->format);
    add_text(out, "time-unit", epoch_unit_name(time->unit));
    add_text(out, "zone", time->zone.name);
}

/* What came through a pipe is gone, so it gets a name for the user to save it under. */
static void add_file(Buffer *out, const Corpus *corpus, const Rereadable *text)
{
    if (text->copied) {
        buffer_printf(out, " piped%zu.txt", (size_t)(text - corpus->texts) + 1);
        return;
    }
    buffer_add_text(out, text->path[0] == '-' ? " ./" : " ");
    add_quoted(out, span_of(text->path));
}

static void add_reading(Buffer *out, const TextOptions *text)
{
    add_text(out, "format", text->reader.format);
    add_text(out, "separator", text->reader.separator);
    add_text(out, "decimal", text->reader.decimal);
    add_text(out, "header", text->reader.header);
    buffer_add_text(out, text->keep_going ? " --keep-going" : "");
}

static void add_key(Buffer *out, const KeyOptions *keys)
{
    if (!keys->column.name)
        return;
    Buffer typed = {0};
    key_name_add_typed(&typed, keys->column.name);
    out->failed |= typed.failed;
    buffer_add_text(out, " --key ");
    add_quoted(out, buffer_span(&typed));
    buffer_free(&typed);
}

static void add_key_memory(Buffer *out, const KeyOptions *keys)
{
    if (keys->cap > 0)
        buffer_printf(out, " --key-memory %" PRIu64, keys->cap);
}

void recipe_add_options(Buffer *out, const Recipe *recipe)
{
    const Setting *setting;
    for (unsigned place = 1; (setting = setting_listed(LISTED_IN_COMMAND, place)); place++) {
        bool usual = setting->choices == precision_names && recipe->precision == PRECISION_F32;
        if (!usual && setting_is_given(setting, recipe)) {
            buffer_printf(out, " --%s ", setting->option);
            setting_add_text(out, setting, recipe);
        }
    }
}

void outlook_add_options(Buffer *out, const OutlookSettings *outlook)
{
    for (size_t i = 0; i < outlook->season_count; i++)
        buffer_printf(out, "%s%u", i > 0 ? "," : " --season ", outlook->periods[i]);
    add_text(out, "scale", outlook->scale == SCALE_RUNNING ? "running" : NULL);
    if (outlook->mixers > 0)
        buffer_printf(out, " --mixers %u", outlook->mixers);
}

static void add_gen(Buffer *out, const Tuner *tuner, const Spec *inputs)
{
    const Corpus *corpus = &tuner->options.corpus;
    buffer_add_text(out, "esn-gen --inputs");
    for (size_t i = 0; i < inputs->input_count; i++)
        add_column(out, inputs->inputs[i].column.name, i);
    for (const SpecInput *input = inputs->inputs; input < inputs->inputs + inputs->input_count;
         input++)
        if (input->form != INPUT_NUMBER)
            add_optional_column(out, input_form_names[input->form], &input->column);
    for (size_t i = 0; i < inputs->input_count; i++)
        if (inputs->inputs[i].known)
            add_optional_column(out, "known", &inputs->inputs[i].column);
    for (size_t i = 0; i < tuner->calibrated_count; i++) {
        buffer_add_text(out, " --calibrate");
        add_file(out, corpus, tuner->calibrated[i]);
    }
    for (size_t i = 0; i < inputs->markers.count; i++)
        add_text(out, "na", inputs->markers.items[i]);
    if (inputs->missing != MISSING_HOLD)
        add_text(out, "missing", missing_rule_names[inputs->missing]);
    add_time(out, &inputs->time);
    const Spec *spec = &tuner->spec;
    bool step_implied = spec->outlook.season_count > 0 && spec->time.column.name;
    add_text(out, "every", spec->every > 0 ? DURATION(spec->every) : step_implied ? "none" : NULL);
    if (inputs->max_gap > 0 && !inputs->gap_defaulted)
        add_number(out, "max-gap", inputs->max_gap);
    buffer_add_text(out, tuner->request.keeps_glitches ? " --keep-glitches" : "");
    outlook_add_options(out, &spec->outlook);
    add_reading(out, corpus->options);
    recipe_add_options(out, &tuner->spec.recipe);
}

/* What follows the name of the tool that steps the reservoir. */
static void add_run(Buffer *out, const Tuner *tuner)
{
    const Corpus *corpus = &tuner->options.corpus;
    const Candidate *candidate = &tuner->candidate;
    if (candidate->noise > 0) {
        add_number(out, "noise", candidate->noise);
        buffer_printf(out, " --seed %" PRIu64, candidate->recipe.seed);
    }
    add_key(out, corpus->keys);
    add_key_memory(out, corpus->keys);
    add_reading(out, corpus->options);
    buffer_add_text(out, tuner->plain.loop_choice ? " --spec tuned.spec" : " tuned.spec");
    for (size_t i = 0; i < corpus->count; i++)
        add_file(out, corpus, &corpus->texts[i]);
}

static void add_horizons(Buffer *out, const GoalRequest *request)
{
    const uint32_t *horizons = request->horizons;
    for (size_t first = 0, last = 0; first < request->horizon_count; first = ++last) {
        while (last + 1 < request->horizon_count && horizons[last + 1] == horizons[last] + 1)
            last++;
        buffer_printf(out, "%s%u", first > 0 ? "," : " --horizon ", horizons[first]);
        if (last > first)
            buffer_printf(out, "-%u", horizons[last]);
    }
}

static void add_fit(Buffer *out, const Tuner *tuner)
{
    const Corpus *corpus = &tuner->options.corpus;
    const GoalRequest *request = &tuner->request;
    buffer_printf(out, "esn-fit%s --target", request->classify ? " --classify" : "");
    for (size_t i = 0; i < request->targets.count; i++)
        add_column(out, request->targets.items[i], i);
    add_horizons(out, request);
    buffer_add_text(out, request->per_row ? " --per-row" : "");
    if (request->limits.has_min)
        add_number(out, "min", request->limits.min);
    if (request->limits.has_max)
        add_number(out, "max", request->limits.max);
    add_text(out, "loss", request->loss != LOSS_SQUARED ? loss_names[request->loss] : NULL);
    buffer_add_text(out, request->keeps_glitches ? " --keep-glitches" : "");
    buffer_printf(out, " --washout %u", tuner->trainer.goal.washout);
    if (tuner->readout.for_closed_loop && !tuner->plain.loop_choice)
        add_number(out, "noise", tuner->readout.noise);
    if (!tuner->readout.bands) { /* the bands' own search is quick, and gives the same again */
        buffer_add_char(out, ' ');
        penalties_add_text(out, &tuner->readout);
    }
    if (tuner->plain.loop_choice) {
        add_run(out, tuner);
        return;
    }
    add_key_memory(out, corpus->keys);
    buffer_add_text(out, corpus->options->keep_going ? " --keep-going" : "");
}

void rebuild_add_commands(Buffer *out, const Tuner *tuner, const Spec *inputs)
{
    buffer_add_text(out, "  ");
    add_gen(out, tuner, inputs);
    buffer_add_text(out, " > tuned.spec\n  ");
    if (!tuner->plain.loop_choice) {
        buffer_add_text(out, "esn-run");
        add_run(out, tuner);
        buffer_add_text(out, " | ");
    }
    add_fit(out, tuner);
    buffer_add_text(out, " > tuned.readout\n");
}
