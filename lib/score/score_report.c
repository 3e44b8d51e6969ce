#include "score/score_report.h"

#include <inttypes.h>
#include <math.h>

#include "base/memory.h"
#include "cli/printable.h"
#include "text/json.h"
#include "text/number.h"

typedef struct {
    size_t index;
    Span text;
} Label;

/* Numbers by value, and then the others by their bytes. */
static int compare_labels(const void *left, const void *right)
{
    Span a = ((const Label *)left)->text;
    Span b = ((const Label *)right)->text;
    double x, y;
    x = number_parse(a, &x) ? x : INFINITY;
    y = number_parse(b, &y) ? y : INFINITY;
    if (x != y)
        return x < y ? -1 : 1;
    return strcmp(a.text, b.text);
}

static size_t sort_labels(const OutputScore *score, Label labels[MAX_CLASSES])
{
    size_t count = 0;
    for (size_t i = 0; i < score->prediction->labels.count; i++)
        if (score->confusion->mentions[i] > 0)
            labels[count++] = (Label){i, span_of(score->prediction->labels.items[i])};
    qsort(labels, count, sizeof *labels, compare_labels);
    return count;
}

static uint64_t count_of(const OutputScore *score, Label actual, Label predicted)
{
    return score->confusion->counts[actual.index][predicted.index];
}

static void add_figure(Buffer *cells, double value)
{
    if (!isfinite(value))
        buffer_add_text(cells, "\tNA");
    else if (value == 0 || (fabs(value) >= 999.95 && fabs(value) < 1e9))
        buffer_printf(cells, "\t%.0f", value);
    else
        buffer_printf(cells, "\t%#.4g", value);
}

static void add_row_start(Buffer *cells, const OutputScore *score, uint64_t rows)
{
    printable_add(cells, span_of(score->prediction->target));
    if (score->key) {
        buffer_add_char(cells, '\t');
        printable_add(cells, span_of(score->key));
    }
    if (score->horizon == ALL_HORIZONS)
        buffer_printf(cells, "\tall\t%" PRIu64, rows);
    else
        buffer_printf(cells, "\t%" PRIu32 "\t%" PRIu64, score->horizon, rows);
}

static void add_error_cells(Buffer *cells, const Scores *scores)
{
    bool intervals = false;
    bool alarms = false;
    for (size_t i = 0; i < scores->count; i++) {
        intervals |= scores->items[i].sums.width.count > 0;
        alarms |= scores->items[i].sums.alarm_rows > 0;
    }
    bool smape = scores_are_broken_down(scores), seasonal = scores->choice->season > 0;
    buffer_printf(cells,
                  "target%s\thorizon\trows\tRMSE\tMAE\tlargest\tR2\tNRMSE\tpersistence%s%s%s%s\n",
                  scores->choice->by == BY_KEY ? "\tkey" : "", smape ? "\tsMAPE" : "",
                  seasonal ? "\tnaive\trelative\tMASE" : "", intervals ? "\tcoverage\twidth" : "",
                  alarms ? "\talarms" : "");
    for (size_t i = 0; i < scores->count; i++) {
        const OutputScore *score = &scores->items[i];
        if (score->confusion)
            continue;
        ErrorFigures figures = error_figures(&score->sums);
        add_row_start(cells, score, figures.rows);
        const struct {
            double value;
            bool shown;
        } columns[] = {
            {figures.rmse, true},
            {figures.mae, true},
            {figures.max_error, true},
            {figures.r2, true},
            {figures.nrmse, true},
            {figures.persistence_nrmse, true},
            {figures.smape, smape},
            {figures.naive_mae, seasonal},
            {figures.relative_mae, seasonal},
            {figures.mase, seasonal},
            {figures.coverage, intervals},
            {figures.width, intervals},
        };
        for (size_t j = 0; j < COUNT_OF(columns); j++)
            if (columns[j].shown)
                add_figure(cells, columns[j].value);
        if (score->sums.alarm_rows > 0)
            buffer_printf(cells, "\t%" PRIu64, score->sums.alarms);
        else if (alarms)
            add_figure(cells, NAN);
        buffer_add_char(cells, '\n');
    }
}

static void add_class_cells(Buffer *cells, const OutputScore *score, bool by_sequence)
{
    buffer_printf(cells, "target\thorizon\t%s\taccuracy\tmacro F1\n",
                  by_sequence ? "sequences" : "rows");
    add_row_start(cells, score, score->confusion->rows);
    add_figure(cells, confusion_accuracy(score->confusion));
    add_figure(cells, confusion_macro_f1(score->confusion));
    buffer_add_char(cells, '\n');
}

static void add_confusion_cells(Buffer *cells, const OutputScore *score)
{
    Label labels[MAX_CLASSES];
    size_t count = sort_labels(score, labels);
    buffer_add_text(cells, "actual \\ predicted");
    for (size_t i = 0; i < count; i++) {
        buffer_add_char(cells, '\t');
        printable_add(cells, labels[i].text);
    }
    buffer_add_char(cells, '\n');
    for (size_t i = 0; i < count; i++) {
        printable_add(cells, labels[i].text);
        for (size_t j = 0; j < count; j++)
            buffer_printf(cells, "\t%" PRIu64, count_of(score, labels[i], labels[j]));
        buffer_add_char(cells, '\n');
    }
}

/* Empties `cells`. */
static bool move_table(Buffer *out, Buffer *cells, Error *error)
{
    if (out->length > 0)
        buffer_add_char(out, '\n');
    bool ok = table_add(out, cells, error);
    cells->length = 0;
    return ok;
}

bool scores_add_tables(Buffer *out, const Scores *scores, Error *error)
{
    Buffer cells = {0};
    bool ok = true;
    if (scores->confusion_count < scores->count) {
        add_error_cells(&cells, scores);
        ok = move_table(out, &cells, error);
    }
    for (size_t i = 0; ok && i < scores->count; i++) {
        if (!scores->items[i].confusion)
            continue;
        add_class_cells(&cells, &scores->items[i],
                        scores->aligner.options->keys.column.name != NULL);
        ok = move_table(out, &cells, error);
        add_confusion_cells(&cells, &scores->items[i]);
        ok = ok && move_table(out, &cells, error);
    }
    buffer_free(&cells);
    return ok;
}

static void add_member(Buffer *out, const char *key, double value)
{
    buffer_printf(out, ", \"%s\": ", key);
    json_add_number(out, value);
}

static void add_class_members(Buffer *out, const OutputScore *score)
{
    Label labels[MAX_CLASSES];
    size_t count = sort_labels(score, labels);
    add_member(out, "accuracy", confusion_accuracy(score->confusion));
    add_member(out, "macro_f1", confusion_macro_f1(score->confusion));
    buffer_add_text(out, ", \"labels\": [");
    for (size_t i = 0; i < count; i++) {
        buffer_add_text(out, i > 0 ? ", " : "");
        json_add_text(out, labels[i].text);
    }
    buffer_add_text(out, "], \"confusion\": [");
    for (size_t i = 0; i < count; i++) {
        buffer_add_text(out, i > 0 ? ", [" : "[");
        for (size_t j = 0; j < count; j++)
            buffer_printf(out, "%s%" PRIu64, j > 0 ? ", " : "",
                          count_of(score, labels[i], labels[j]));
        buffer_add_char(out, ']');
    }
    buffer_add_char(out, ']');
}

static void add_score_json(Buffer *out, const Scores *scores, const OutputScore *score)
{
    ErrorFigures figures = error_figures(&score->sums);
    buffer_add_text(out, "  {\"target\": ");
    json_add_text(out, span_of(score->prediction->target));
    if (score->key) {
        buffer_add_text(out, ", \"key\": ");
        json_add_text(out, span_of(score->key));
    }
    add_member(out, "horizon", score->horizon == ALL_HORIZONS ? NAN : (double)score->horizon);
    buffer_printf(out, ", \"rows\": %" PRIu64,
                  score->confusion ? score->confusion->rows : figures.rows);
    add_member(out, "rmse", figures.rmse);
    add_member(out, "nrmse", figures.nrmse);
    add_member(out, "mae", figures.mae);
    add_member(out, "max_error", figures.max_error);
    add_member(out, "r2", figures.r2);
    add_member(out, "persistence_nrmse", figures.persistence_nrmse);
    if (scores_are_broken_down(scores))
        add_member(out, "smape", figures.smape);
    if (scores->choice->season > 0) {
        buffer_printf(out, ", \"naive_rows\": %" PRIu64, score->sums.naive.count);
        add_member(out, "naive_mae", figures.naive_mae);
        add_member(out, "relative_mae", figures.relative_mae);
        add_member(out, "mase", figures.mase);
    }
    if (score->sums.width.count > 0) {
        add_member(out, "coverage", figures.coverage);
        add_member(out, "width", figures.width);
    }
    if (score->sums.alarm_rows > 0)
        buffer_printf(out, ", \"alarms\": %" PRIu64 ", \"alarm_rows\": %" PRIu64,
                      score->sums.alarms, score->sums.alarm_rows);
    if (score->confusion)
        add_class_members(out, score);
    buffer_add_char(out, '}');
}

void scores_add_json(Buffer *out, const Scores *scores)
{
    buffer_add_text(out, "{\"outputs\": [\n");
    for (size_t i = 0; i < scores->count; i++) {
        add_score_json(out, scores, &scores->items[i]);
        buffer_add_text(out, i + 1 < scores->count ? ",\n" : "\n");
    }
    buffer_add_text(out, "]}\n");
}
