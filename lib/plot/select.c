#include "plot/select.h"

#include <inttypes.h>
#include <math.h>

#include "base/memory.h"

static bool wants_panel(void *context, Span target, uint32_t horizon)
{
    Panels *panels = context;
    const PanelChoice *choice = panels->choice;
    const TextList *targets = &choice->targets;
    return (choice->horizon == ANY_HORIZON || choice->horizon == horizon) &&
           (targets->count == 0 || text_list_find(targets, target) < targets->count) &&
           ++panels->matches <= MAX_PANELS;
}

static bool start_panel(Panels *panels, Panel *panel, Error *error)
{
    const PanelChoice *choice = panels->choice;
    double bytes = (double)panels->aligner.output_count *
                   ((double)sizeof(Trace) + (double)choice->last * (double)sizeof(PlotRow));
    if (!memory_allows(panels->aligner.options->max_memory, bytes,
                       "lower --last, or draw less with --target and --horizon", error))
        return false;
    panel->trace = allocate(1, sizeof(Trace), error);
    panel->latest = allocate(choice->last, sizeof(PlotRow), error);
    return panel->trace && panel->latest;
}

/* The rows after the last have no time. */
static bool read_time(Panels *panels, double *seconds, Error *error)
{
    Records *records = &panels->aligner.records;
    if (!panels->aligner.at_end && fields_time(records->fields, panels->time_slot, seconds, error))
        return true;
    *seconds = NAN;
    return panels->aligner.at_end || records_tolerate(records, error);
}

static void empty_ring(Panel *panel, size_t size)
{
    for (uint64_t i = panel->kept > size ? panel->kept - size : 0; i < panel->kept; i++)
        trace_add(panel->trace, &panel->latest[i % size]);
    panel->kept = 0;
}

static bool take_pair(void *context, size_t output, const Pair *pair, Error *error)
{
    Panels *panels = context;
    const PanelChoice *choice = panels->choice;
    const Prediction *prediction = &panels->aligner.outputs[output];
    if (prediction->kind == PREDICTS_CLASSES)
        return FAIL(error,
                    "%s: column %s holds classes, which make no curve; esn-score prints their "
                    "confusion matrix",
                    panels->aligner.records.name, QUOTED(prediction->name));
    Panel *panel = &panels->items[output];
    if (!panel->trace && !start_panel(panels, panel, error))
        return false;
    if (++panel->rows < choice->from || panel->rows > choice->to)
        return true;
    PlotRow sample = {
        (double)panel->rows,
        {pair->actual, pair->predicted, pair->low, pair->high,
         pair->alarm > 0 ? pair->actual : NAN},
    };
    if (choice->time.name && !read_time(panels, &sample.x, error))
        return false;
    if (isnan(sample.x))
        return true;
    if (choice->last > 0 && !panels->aligner.at_end) {
        panel->latest[panel->kept++ % choice->last] = sample;
    } else {
        empty_ring(panel, choice->last);
        trace_add(panel->trace, &sample);
    }
    return true;
}

static bool check_targets(const Panels *panels, Error *error)
{
    const Aligner *aligner = &panels->aligner;
    const TextList *targets = &panels->choice->targets;
    const char *unmatched = NULL;
    for (size_t i = 0; panels->matches <= MAX_PANELS && i < targets->count; i++) {
        size_t j = 0;
        while (j < panels->count && strcmp(aligner->outputs[j].target, targets->items[i]) != 0)
            j++;
        if (j == panels->count)
            unmatched = targets->items[i];
    }
    if (panels->count > 0 && !unmatched)
        return true;
    return FAIL(error,
                "%s: there is no prediction%s%s%s; give --target and --horizon as in the names "
                "of the columns, such as %s",
                aligner->records.name, unmatched ? " of " : "", unmatched ? QUOTED(unmatched) : "",
                panels->choice->horizon == ANY_HORIZON ? "" : " at that horizon",
                QUOTED(aligner->names_met.items[0]));
}

static bool check_rows(const Panels *panels, Error *error)
{
    const Aligner *aligner = &panels->aligner;
    for (size_t i = 0; i < panels->count; i++) {
        const Panel *panel = &panels->items[i];
        if (!panel->trace && aligner->options->only_key)
            return FAIL(error, "%s: no row has the key %s; give --only one that occurs",
                        aligner->records.name, QUOTED(aligner->chosen_key));
        if (!panel->trace ||
            (!trace_has(panel->trace, SERIES_ACTUAL) && !trace_has(panel->trace, SERIES_PREDICTED)))
            return FAIL(error,
                        "%s: nothing to draw for %s in the chosen rows, of %" PRIu64
                        " in all; choose rows that have values",
                        aligner->records.name, QUOTED(panel->prediction->name), panel->rows);
    }
    return true;
}

static void warn_of_omissions(const Panels *panels)
{
    const Aligner *aligner = &panels->aligner;
    const Reporter *reporter = aligner->options->text.reporter;
    if (panels->matches > MAX_PANELS)
        report_warning(reporter,
                       "drew the first %d of %zu predictions; choose with --target and --horizon",
                       MAX_PANELS, panels->matches);
    if (aligner->other_keys && !aligner->options->only_key)
        report_warning(reporter, "drew the first key, %s; choose another with --only",
                       QUOTED(aligner->chosen_key));
}

bool panels_read(Panels *panels, Input *input, const AlignOptions *options,
                 const PanelChoice *choice, Error *error)
{
    *panels = (Panels){.choice = choice};
    Aligner *aligner = &panels->aligner;
    PairSink sink = {wants_panel, take_pair, panels, sizeof(Trace)};
    if (!aligner_open(aligner, input, options, sink, error) ||
        (choice->time.name && !records_want(&aligner->records, &choice->time, COLUMN_REQUIRED,
                                            &panels->time_slot, error)) ||
        !aligner_run(aligner, error))
        return false;
    panels->count = aligner->output_count;
    for (size_t i = 0; i < panels->count; i++) {
        panels->items[i].prediction = &aligner->outputs[i];
        empty_ring(&panels->items[i], choice->last);
    }
    if (!check_targets(panels, error) || !check_rows(panels, error))
        return false;
    warn_of_omissions(panels);
    return true;
}

void panels_free(Panels *panels)
{
    for (size_t i = 0; i < MAX_PANELS; i++) {
        free(panels->items[i].trace);
        free(panels->items[i].latest);
    }
    aligner_close(&panels->aligner);
}
