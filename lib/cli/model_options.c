#include "cli/model_options.h"

#include <math.h>

#include "base/parallel.h"
#include "cli/time_options.h"
#include "clock/duration.h"
#include "reservoir/input_clock.h"
#include "text/number.h"
#include "text/scan.h"

static bool option_every(const Option *option, const char *text, Error *error)
{
    double *every = option->target.number;
    *every = strcmp(text, "auto") == 0 ? EVERY_AUTO : strcmp(text, "none") == 0 ? EVERY_NONE : 0;
    return *every < 0 || duration_parse_step(span_of(text), every) ||
           FAIL_USAGE(error, "%s will not do; " STEP_ADVICE ", or auto, or none", QUOTED(text));
}

/* A bare number counts rows. */
static bool parse_extent(Span text, double most_rows, Extent *extent)
{
    uint64_t rows;
    *extent = (Extent){.in_seconds = text.length > 0 && is_letter(text.text[text.length - 1])};
    if (extent->in_seconds)
        return duration_parse(text, &extent->amount);
    return number_parse_integer(text, &rows) && (extent->amount = (double)rows) <= most_rows;
}

static bool option_seasons(const Option *option, const char *text, Error *error)
{
    OutlookSettings *outlook = option->target.other;
    outlook->seasons_said = true;
    outlook->find_seasons = strcmp(text, "auto") == 0;
    if (outlook->find_seasons || strcmp(text, "none") == 0) {
        outlook->asked_count = 0;
        return true;
    }
    Span rest = span_of(text);
    for (Span item; split_next(&rest, ',', &item);)
        if (outlook->asked_count == MAX_SEASONS ||
            !parse_extent(item, MAX_PERIOD, &outlook->asked[outlook->asked_count++]))
            return FAIL_USAGE(
                error,
                "%s will not do; give up to %d periods, such as 24,168 or 1d,1w, or auto, or none",
                QUOTED(text), MAX_SEASONS);
    return true;
}

void input_options_add(Tool *tool, InputNames *names, Spec *spec)
{
    const Option options[] = {
        {"inputs", 'i', "COLS", "the columns that drive the reservoir: names or numbers",
         AS_COLUMNS(&names->all)},
        {"angle", 0, "COLS", "inputs that are directions, in degrees", AS_COLUMNS(&names->angles)},
        {"categorical", 0, "COLS", "inputs that name a mode, such as heat, cool or idle",
         AS_COLUMNS(&names->categorical)},
        {"known", 0, "COLS", "inputs whose future is known, such as a weather forecast",
         AS_COLUMNS(&names->known)},
        {"season", 0, "LIST", "periods in rows or time, such as 1d,1w, or auto",
         AS_CUSTOM(option_seasons, &spec->outlook)},
        {"scale", 0, "RULE", "running follows each key's own level and spread",
         AS_CHOICE(&spec->outlook.scale, scale_rule_names)},
        {"mixers", 0, "N", "random features of the seasons and known inputs (192)",
         AS_COUNT(&spec->outlook.mixers, 1, MAX_MIXERS)},
        {"na", 0, "TEXT", "one more marker of a missing value; may be repeated",
         AS_REPEATED(&spec->markers)},
        {"missing", 0, "RULE", "what a missing input does (hold)",
         AS_CHOICE(&spec->missing, missing_rule_names)},
        {"every", 0, "TIME", "the rows' step, or auto: bridge gaps, and pass over repeated times",
         AS_CUSTOM(option_every, &spec->every)},
        {"max-gap", 0, "TIME", "a longer gap starts a new sequence, such as 10m",
         AS_SECONDS(&spec->max_gap)},
        {0},
    };
    tool_add_options(tool, options);
    time_options_add(tool, &spec->time);
}

static size_t find_name(const TextList *names, const char *name)
{
    return text_list_find(names, span_of(name));
}

static bool add_absent(TextList *all, const TextList *more, Error *error)
{
    for (size_t i = 0; i < more->count; i++)
        if (find_name(all, more->items[i]) == all->count &&
            !text_list_add(all, span_of(more->items[i]), error))
            return false;
    return true;
}

static bool set_form(Spec *spec, const TextList *all, const TextList *some, InputForm form,
                     Error *error)
{
    for (size_t i = 0; i < some->count; i++) {
        SpecInput *input = &spec->inputs[find_name(all, some->items[i])];
        if (input->form != INPUT_NUMBER && input->form != form)
            return FAIL_USAGE(error, "%s is in both --angle and --categorical; choose one",
                              QUOTED(some->items[i]));
        input->form = form;
    }
    spec_number_channels(spec);
    return true;
}

bool input_options_finish(InputNames *names, Spec *spec, Error *error)
{
    TextList *all = &names->all;
    bool ok = add_absent(all, &names->angles, error) &&
              add_absent(all, &names->categorical, error) &&
              add_absent(all, &names->known, error) && spec_name_inputs(spec, all, error) &&
              set_form(spec, all, &names->angles, INPUT_ANGLE, error) &&
              set_form(spec, all, &names->categorical, INPUT_CATEGORICAL, error);
    for (size_t i = 0; ok && i < names->known.count; i++)
        spec->inputs[find_name(all, names->known.items[i])].known = true;
    text_list_free(&names->known);
    text_list_free(all);
    text_list_free(&names->angles);
    text_list_free(&names->categorical);
    if (ok && spec->max_gap > 0 && !spec->time.column.name)
        return FAIL_USAGE(error, "--max-gap needs times to measure; give --time too");
    if (spec->every == 0 && spec->time.column.name) /* seasons on a clock need its step */
        spec->every = spec->outlook.asked_count > 0 ? EVERY_AUTO
                      : spec->outlook.find_seasons  ? EVERY_IF_REGULAR
                                                    : 0;
    if (spec->every == EVERY_NONE || (spec->every == EVERY_IF_REGULAR &&
                                      (!spec->time.column.name || spec->missing == MISSING_FAIL)))
        spec->every = 0;
    if (ok && spec->every != 0 && !spec->time.column.name)
        return FAIL_USAGE(error, "--every needs times to measure; give --time too");
    return ok && time_options_check(&spec->time, error) &&
           (spec->every < 0 || spec_settle_seasons(spec, error));
}

static Option setting_option(const Setting *setting, Recipe *recipe)
{
    void *value = (char *)recipe + setting->offset;
    const Option by_type[] = {
        [SETTING_SEED] = {AS_U64(value)},
        [SETTING_CHOICE] = {AS_CHOICE(value, setting->choices)},
        [SETTING_COUNT] = {AS_COUNT(value, setting->least, MAX_FEATURES)},
        [SETTING_RANGE] = {AS_RANGE(value)},
        [SETTING_NUMBER] = {AS_NUMBER(value, 0, INFINITY)},
    };
    Option option = by_type[setting->type];
    option.name = setting->option;
    option.letter = (unsigned char)setting->letter;
    option.value_name = setting->value_name;
    option.help = setting->help;
    return option;
}

void recipe_options_add(Tool *tool, Recipe *recipe, bool all)
{
    enum { BASIC_SETTINGS = 3 };
    *recipe = recipe_blank();
    for (unsigned place = 1; place <= RECIPE_SETTINGS; place++) {
        const Setting *setting = setting_listed(LISTED_IN_HELP, place);
        if (all || place <= BASIC_SETTINGS || setting->choices == pooling_names)
            tool_add_options(tool, (Option[]){setting_option(setting, recipe), {0}});
    }
}

void setting_add_text(Buffer *out, const Setting *setting, const Recipe *recipe)
{
    const void *value = setting_in(setting, recipe);
    const Range *range = value;
    if (!setting_is_given(setting, recipe))
        return;
    if (setting->type == SETTING_SEED)
        number_add_integer(out, *(const uint64_t *)value);
    else if (setting->type == SETTING_CHOICE)
        buffer_add_text(out, setting->choices[*(const unsigned *)value]);
    else if (setting->type == SETTING_COUNT)
        number_add_integer(out, *(const unsigned *)value);
    else
        number_add_double(out, *(const double *)value);
    if (setting->type == SETTING_RANGE && range->high != range->low) {
        buffer_add_char(out, ':');
        number_add_double(out, range->high);
    }
}

static bool option_horizons(const Option *option, const char *text, Error *error)
{
    Span rest = span_of(text);
    for (Span last; split_next(&rest, ',', &last);) {
        Span first = last;
        split_next(&last, '-', &first);
        ExtentRange range;
        if (!parse_extent(first, MAX_HORIZON, &range.from) ||
            !parse_extent(last.text ? last : first, MAX_HORIZON, &range.to) ||
            (range.from.in_seconds == range.to.in_seconds && range.from.amount > range.to.amount))
            return FAIL_USAGE(error,
                              "%s will not do; give counts of rows up to %d, such as 1,2,24 or "
                              "1-24, or times such as 15m-1d",
                              QUOTED(text), MAX_HORIZON);
        if (!goal_request_add_horizons(option->target.other, range, error))
            return false;
    }
    return true;
}

static bool option_washout(const Option *option, const char *text, Error *error)
{
    GoalRequest *request = option->target.other;
    Extent *washout = &request->timed_washout;
    if (!parse_extent(span_of(text), INT_MAX, washout))
        return FAIL_USAGE(error,
                          "%s will not do; give a whole number from 0 to %d, or a time such as 2d",
                          QUOTED(text), INT_MAX);
    request->washout = washout->in_seconds ? UNSET : (unsigned)washout->amount;
    return true;
}

static bool option_limit(const Option *option, const char *text, Error *error)
{
    Limits *limits = option->target.other;
    bool min = strcmp(option->name, "min") == 0;
    double *value = min ? &limits->min : &limits->max;
    *(min ? &limits->has_min : &limits->has_max) = true;
    return (number_parse(span_of(text), value) && isfinite(*value)) ||
           FAIL_USAGE(error, "%s will not do; give a number", QUOTED(text));
}

static bool option_loss(const Option *option, const char *text, Error *error)
{
    GoalRequest *request = option->target.other;
    request->loss_said = true;
    return option_choice(&(Option){AS_CHOICE(&request->loss, loss_names)}, text, error);
}

void goal_options_add(Tool *tool, GoalRequest *request)
{
    request->washout = UNSET;
    const Option options[] = {
        {"target", 't', "COLS", "the columns to predict: names or numbers",
         AS_COLUMNS(&request->targets)},
        {"horizon", 'H', "LIST", "rows or time ahead, such as 1,2,24 or 15m-1d (0)",
         AS_CUSTOM(option_horizons, request)},
        {"washout", 'w', "N", "rows or time left out at each sequence's start (from the spec)",
         AS_CUSTOM(option_washout, request)},
        {"loss", 0, "NAME", "the error to keep small (squared); absolute aims at the median",
         AS_CUSTOM(option_loss, request), .choices = loss_names},
        {"min", 0, "X", "no prediction or bound is below this, such as 0",
         AS_CUSTOM(option_limit, &request->limits)},
        {"max", 0, "X", "no prediction or bound is above this",
         AS_CUSTOM(option_limit, &request->limits)},
        {"classify", 0, NULL, "the target holds labels, not numbers", AS_FLAG(&request->classify)},
        {"per-row", 0, NULL, "and they change within a sequence, so label each row alone",
         AS_FLAG(&request->per_row)},
        {"keep-glitches", 0, NULL, "fit lone, wild values such as 65535 too",
         AS_FLAG(&request->keeps_glitches)},
        {0},
    };
    tool_add_options(tool, options);
}

void threads_option_add(Tool *tool, unsigned *threads)
{
    *threads = available_cores();
    const Option options[] = {
        {"threads", 'j', "N", "threads to use, which never changes the result (all cores)",
         AS_COUNT(threads, 1, MAX_THREADS)},
        {0},
    };
    tool_add_options(tool, options);
}

static bool parse_penalty(Span text, double *value)
{
    *value = INFINITY;
    return span_equal(text, span_of("inf")) || (number_parse(text, value) && *value >= 0);
}

static bool parse_pair(Span text, Penalty *penalty)
{
    Span taps = text;
    if (penalty->mode == PENALTY_PAIR)
        split_next(&text, ',', &taps);
    return text.text && parse_penalty(taps, &penalty->on[GROUP_TAPS]) &&
           parse_penalty(text, &penalty->on[GROUP_UNITS]);
}

static bool option_penalty(const Option *option, const char *text, Error *error)
{
    BandPenalties *penalties = option->target.other;
    bool ridge = strcmp(option->name, "ridge") == 0, ok = *text != '\0';
    PenaltyMode mode = ridge ? PENALTY_RIDGE : PENALTY_PAIR;
    if (penalties->count > 0 && penalties->at[0].mode != mode)
        return FAIL_USAGE(error, "--ridge and --penalty both set the penalties; give one");
    *penalties = (BandPenalties){0};
    for (Span rest = span_of(text), pair; ok && split_next(&rest, '/', &pair);) {
        Penalty penalty = {.mode = mode};
        ok = penalties->count < (ridge ? 1 : MAX_BANDS) && parse_pair(pair, &penalty) &&
             !(ridge && isinf(penalty.on[GROUP_TAPS]));
        if (ok)
            penalties->at[penalties->count++] = penalty;
    }
    return ok || FAIL_USAGE(error, "%s will not do; give %s", QUOTED(text),
                            ridge ? "a number of at least 0"
                                  : "TAPS,UNITS, each at least 0 or inf, or such a pair for each "
                                    "band with / between them");
}

void penalty_options_add(Tool *tool, BandPenalties *penalty)
{
    const Option options[] = {
        {"ridge", 'r', "X", "plain ridge regression with this penalty, and no search",
         AS_CUSTOM(option_penalty, penalty)},
        {"penalty", 0, "TAPS,UNITS", "restate the penalties that a search chose",
         AS_CUSTOM(option_penalty, penalty)},
        {0},
    };
    tool_add_options(tool, options);
}

static void add_penalty_value(Buffer *out, double value)
{
    if (isinf(value))
        buffer_add_text(out, "inf");
    else
        number_add_double(out, value);
}

static void add_pair(Buffer *out, Penalty penalty)
{
    add_penalty_value(out, penalty.on[GROUP_TAPS]);
    if (penalty.mode == PENALTY_RIDGE)
        return;
    buffer_add_char(out, ',');
    add_penalty_value(out, penalty.on[GROUP_UNITS]);
}

void penalty_add_text(Buffer *out, Penalty penalty)
{
    buffer_add_text(out, penalty.mode == PENALTY_RIDGE ? "--ridge " : "--penalty ");
    add_pair(out, penalty);
}

void penalties_add_text(Buffer *out, const Readout *readout)
{
    const LoopSettings *loop = &readout->loop;
    if (loop->order > 0) {
        buffer_printf(out, "--feedback %u%s --average %u --run-length %u", loop->order,
                      loop->integrates ? " --integrate" : "", loop->members, loop->run_length);
        return;
    }
    penalty_add_text(out, readout->penalty);
    for (size_t i = 1; i < readout->by_band.count; i++) {
        buffer_add_char(out, '/');
        add_pair(out, readout->by_band.at[i]);
    }
}
