#include "plot/select.h"

#include <inttypes.h>
#include <math.h>

#include "base/memory.h"
#include "plot/history.h"

/* The history that is drawn unasked: so many times the furthest horizon, and at least so many rows.
 */
enum { HISTORY_HORIZONS = 4, LEAST_HISTORY = 48 };

static bool wants_panel(void *context, Span target, uint32_t horizon)
{
    Selection *selection = context;
    const SelectOptions *choice = selection->choice;
    const TextList *targets = &choice->targets;
    return (choice->horizon == ANY_HORIZON || selection->aligner.is_table ||
            choice->horizon == horizon) &&
           (targets->count == 0 || text_list_find(targets, target) < targets->count) &&
           ++selection->matches <= MAX_PANELS;
}

static bool find_watched(void *context, bool predicted, TextList *alone, Error *error)
{
    Selection *selection = context;
    const SelectOptions *choice = selection->choice;
    return watched_open(&selection->watch, &selection->aligner.records, error) &&
           (predicted || selection->watch.alarm == NO_SLOT ||
            watched_columns(&selection->aligner, &choice->targets, &choice->time, alone, error));
}

static bool start_panel(Selection *selection, Panel *panel, Error *error)
{
    const SelectOptions *choice = selection->choice;
    double bytes = (double)selection->aligner.output_count *
                   ((double)sizeof(Downsampler) + (double)choice->last * (double)sizeof(PlotRow));
    if (!memory_allows(selection->aligner.options->max_memory, bytes,
                       "lower --last, or draw less with --target and --horizon", error))
        return false;
    panel->curves = allocate(1, sizeof(Downsampler), error);
    return panel->curves && panel_keep_last(panel, choice->last, error);
}

/* The rows after the last have no time. */
static bool read_time(Selection *selection, double *seconds, Error *error)
{
    Records *records = &selection->aligner.records;
    *seconds = NAN;
    if (selection->aligner.at_end)
        return true;
    bool ok =
        selection->stamp_line == records->record.line ||
        time_reader_read(&selection->time, selection->stamp.seconds, &selection->stamp, error) ||
        records_tolerate(records, error);
    selection->stamp_line = records->record.line;
    *seconds = axis_time(&selection->stamp, &selection->choice->time.zone);
    return ok;
}

static bool counts_as_chosen(const SelectOptions *choice, Panel *panel)
{
    return ++panel->rows >= choice->from && panel->rows <= choice->to;
}

/* Adds the rows of the first origin from the index `first` on. */
static void add_forecast(const SelectOptions *choice, Panel *panel, size_t first)
{
    const PlotRow *rows = (const PlotRow *)panel->forecast.data;
    for (size_t i = first; i < panel->forecast.length / sizeof *rows; i++)
        if (counts_as_chosen(choice, panel))
            panel_add(panel, &rows[i]);
    panel->forecast.length = 0;
}

static bool take_table_row(Selection *selection, size_t output, PlotRow row, Error *error)
{
    const SelectOptions *choice = selection->choice;
    const Aligner *aligner = &selection->aligner;
    const Place *place = &aligner->place;
    Panel *panel = &selection->panels[output];
    if (output == 0 && place->new_origin && selection->origins++ == 0) {
        selection->origin = place->origin;
        selection->origin_text =
            quoted(fields_text(aligner->records.fields, aligner->table.origin.slot));
        selection->timed = place->origin.form != STAMP_EPOCH;
        selection->horizon = choice->horizon;
    }
    row.x = selection->timed ? axis_time(&place->time, &choice->time.zone) : place->time.seconds;
    if (isnan(row.x) || (choice->horizon != ANY_HORIZON && place->horizon != choice->horizon))
        return true;
    if (selection->origins == 1) {
        selection->horizon = place->horizon;
        buffer_add(&panel->forecast, &row, sizeof row);
        return buffer_check(&panel->forecast, error);
    }
    if (panel->forecast.length > 0)
        add_forecast(choice, panel, panel->forecast.length / sizeof row - 1);
    if (place->horizon == selection->horizon && counts_as_chosen(choice, panel))
        panel_add(panel, &row);
    return true;
}

static bool take_pair(void *context, size_t output, const Pair *pair, Error *error)
{
    Selection *selection = context;
    const SelectOptions *choice = selection->choice;
    const Prediction *prediction = &selection->aligner.outputs[output];
    if (prediction->kind == PREDICTS_CLASSES)
        return FAIL(error,
                    "%s: column %s holds classes, which make no curve; esn-score prints their "
                    "confusion matrix",
                    selection->aligner.records.name, QUOTED(prediction->name));
    Panel *panel = &selection->panels[output];
    if (!panel->curves && !start_panel(selection, panel, error))
        return false;
    PlotRow row = {
        (double)panel->rows + 1,
        {pair->actual, pair->predicted, pair->low, pair->high, pair->alarm > 0 ? pair->actual : NAN,
         NAN},
    };
    if (!isnan(pair->actual))
        panel->last_actual = pair->actual;
    if (!selection->aligner.at_end) {
        WatchMarks marks =
            watched_marks(&selection->watch, selection->aligner.records.fields, prediction->target);
        row.y[SERIES_ALARM] = marks.alarm ? panel->last_actual : row.y[SERIES_ALARM];
        row.y[SERIES_FAULT] = marks.fault ? panel->last_actual : NAN;
    }
    if (selection->aligner.is_table)
        return take_table_row(selection, output, row, error);
    if (!counts_as_chosen(choice, panel))
        return true;
    if (selection->timed && !read_time(selection, &row.x, error))
        return false;
    if (isnan(row.x))
        return true;
    if (selection->aligner.at_end)
        panel_empty_ring(panel);
    panel_add(panel, &row);
    return true;
}

/* A lone forecast comes after its history. */
static bool finish_panels(Selection *selection, Error *error)
{
    const SelectOptions *choice = selection->choice;
    bool lone = selection->origins == 1 && selection->panels[0].forecast.length > 0;
    if (choice->history && selection->origins > 1)
        report_warning(selection->aligner.options->text.reporter,
                       "a back-test has its own true values, so %s is not read", choice->history);
    size_t count = choice->last
                       ? choice->last
                       : max_size(LEAST_HISTORY, HISTORY_HORIZONS * (size_t)selection->horizon);
    if (choice->history && lone &&
        !history_read(choice->history, &selection->aligner, &choice->time, &selection->origin,
                      count, selection->panels, error))
        return false;
    for (size_t i = 0; i < selection->count; i++) {
        Panel *panel = &selection->panels[i];
        if (choice->history)
            panel_empty_ring(panel);
        add_forecast(choice, panel, 0);
        panel_empty_ring(panel);
    }
    return true;
}

static bool check_targets(const Selection *selection, Error *error)
{
    const Aligner *aligner = &selection->aligner;
    const TextList *targets = &selection->choice->targets;
    const char *unmatched = NULL;
    for (size_t i = 0; selection->matches <= MAX_PANELS && i < targets->count; i++) {
        size_t j = 0;
        while (j < selection->count && strcmp(aligner->outputs[j].target, targets->items[i]) != 0)
            j++;
        if (j == selection->count)
            unmatched = targets->items[i];
    }
    if (selection->count > 0 && !unmatched)
        return true;
    return FAIL(error,
                "%s: there is no prediction%s%s%s; give --target and --horizon as in the names "
                "of the columns, such as %s",
                aligner->records.name, unmatched ? " of " : "", unmatched ? QUOTED(unmatched) : "",
                selection->choice->horizon == ANY_HORIZON ? "" : " at that horizon",
                QUOTED(aligner->names_met.items[0]));
}

static bool check_rows(const Selection *selection, Error *error)
{
    const Aligner *aligner = &selection->aligner;
    for (size_t i = 0; i < selection->count; i++) {
        const Panel *panel = &selection->panels[i];
        if (!panel->curves && aligner->options->only_key)
            return FAIL(error, "%s: no row has the key %s; give --only one that occurs",
                        aligner->records.name, QUOTED(aligner->options->only_key));
        if (selection->origins > 0 && panel->rows == 0)
            return FAIL(error, "%s: no row has that horizon; give --horizon one that occurs",
                        aligner->records.name);
        if (!panel->curves || (!downsample_has(panel->curves, SERIES_ACTUAL) &&
                               !downsample_has(panel->curves, SERIES_PREDICTED)))
            return FAIL(error,
                        "%s: nothing to draw for %s in the chosen rows, of %" PRIu64
                        " in all; choose rows that have values",
                        aligner->records.name, QUOTED(aligner->outputs[i].name), panel->rows);
    }
    return true;
}

static void warn_of_omissions(const Selection *selection)
{
    const Aligner *aligner = &selection->aligner;
    const Reporter *reporter = aligner->options->text.reporter;
    if (selection->matches > MAX_PANELS)
        report_warning(reporter, "drew the first %d of %zu %s", MAX_PANELS, selection->matches,
                       selection->watch.alarm == NO_SLOT
                           ? "predictions; choose with --target and --horizon"
                           : "columns, and only their alarms; choose with --target from those "
                             "that esn-watch --events names");
    if (aligner->other_keys && !aligner->options->only_key)
        report_warning(reporter, "drew the first key, %s; choose another with --only",
                       QUOTED(aligner->chosen_key));
}

bool selection_read(Selection *selection, Input *input, const AlignOptions *options,
                    const SelectOptions *choice, Error *error)
{
    *selection = (Selection){.choice = choice, .stamp.seconds = NAN};
    Aligner *aligner = &selection->aligner;
    PairSink sink = {wants_panel,         take_pair,    selection,
                     sizeof(Downsampler), find_watched, .takes_future = true};
    if (!aligner_open(aligner, input, options, sink, error))
        return false;
    if (options->only_key && aligner->keys.count == 0)
        return FAIL_USAGE(error, "--only picks a key; name its column with --key");
    if (choice->history && !aligner->is_table)
        return FAIL_USAGE(error, "--history goes before a table of esn-forecast, and %s is none",
                          aligner->records.name);
    selection->timed = choice->time.column.name && !aligner->is_table;
    if ((selection->timed &&
         !time_reader_open(&selection->time, &choice->time, &aligner->records, error)) ||
        !aligner_run(aligner, error))
        return false;
    selection->count = aligner->output_count;
    if (!check_targets(selection, error) || !finish_panels(selection, error) ||
        !check_rows(selection, error))
        return false;
    warn_of_omissions(selection);
    return true;
}

void selection_free(Selection *selection)
{
    for (size_t i = 0; i < MAX_PANELS; i++)
        panel_free(&selection->panels[i]);
    aligner_close(&selection->aligner);
}
