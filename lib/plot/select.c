#include "plot/select.h"

#include <inttypes.h>
#include <math.h>

#include "base/memory.h"

static bool wants_panel(void *context, Span target, uint32_t horizon)
{
    Selection *selection = context;
    const SelectOptions *choice = selection->choice;
    const TextList *targets = &choice->targets;
    return (choice->horizon == ANY_HORIZON || choice->horizon == horizon) &&
           (targets->count == 0 || text_list_find(targets, target) < targets->count) &&
           ++selection->matches <= MAX_PANELS;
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
    panel->latest = allocate(choice->last, sizeof(PlotRow), error);
    return panel->curves && panel->latest;
}

/* As the clock of --zone shows it. The rows after the last have no time. */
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
    int64_t utc = floor_divide(selection->stamp.micros, MICROS_PER_SECOND);
    *seconds = selection->stamp.seconds + zone_offset(&selection->choice->time.zone, utc);
    return ok;
}

static void empty_ring(Panel *panel, size_t size)
{
    for (uint64_t i = panel->kept > size ? panel->kept - size : 0; i < panel->kept; i++)
        downsample_add(panel->curves, &panel->latest[i % size]);
    panel->kept = 0;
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
    if (++panel->rows < choice->from || panel->rows > choice->to)
        return true;
    PlotRow row = {
        (double)panel->rows,
        {pair->actual, pair->predicted, pair->low, pair->high,
         pair->alarm > 0 ? pair->actual : NAN},
    };
    if (choice->time.column.name && !read_time(selection, &row.x, error))
        return false;
    if (isnan(row.x))
        return true;
    if (choice->last > 0 && !selection->aligner.at_end) {
        panel->latest[panel->kept++ % choice->last] = row;
    } else {
        empty_ring(panel, choice->last);
        downsample_add(panel->curves, &row);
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
        report_warning(reporter,
                       "drew the first %d of %zu predictions; choose with --target and --horizon",
                       MAX_PANELS, selection->matches);
    if (aligner->other_keys && !aligner->options->only_key)
        report_warning(reporter, "drew the first key, %s; choose another with --only",
                       QUOTED(aligner->chosen_key));
}

bool selection_read(Selection *selection, Input *input, const AlignOptions *options,
                    const SelectOptions *choice, Error *error)
{
    *selection = (Selection){.choice = choice, .stamp.seconds = NAN};
    Aligner *aligner = &selection->aligner;
    PairSink sink = {wants_panel, take_pair, selection, sizeof(Downsampler)};
    if (!aligner_open(aligner, input, options, sink, error) ||
        (choice->time.column.name &&
         !time_reader_open(&selection->time, &choice->time, &aligner->records, error)) ||
        !aligner_run(aligner, error))
        return false;
    selection->count = aligner->output_count;
    for (size_t i = 0; i < selection->count; i++)
        empty_ring(&selection->panels[i], choice->last);
    if (!check_targets(selection, error) || !check_rows(selection, error))
        return false;
    warn_of_omissions(selection);
    return true;
}

void selection_free(Selection *selection)
{
    for (size_t i = 0; i < MAX_PANELS; i++) {
        free(selection->panels[i].curves);
        free(selection->panels[i].latest);
    }
    aligner_close(&selection->aligner);
}
