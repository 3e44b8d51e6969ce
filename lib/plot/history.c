#include "plot/history.h"

#include <math.h>

#include "flow/frame_source.h"

typedef struct {
    const Aligner *aligner;
    Records records;
    KeyReader keys;
    TimeColumn column; /* a shallow copy */
    TimeReader time;
    size_t slots[MAX_PANELS];
    Stamp stamp;
    uint64_t rows;
} HistoryText;

/* Unless it is named, the time is in the column of that name, or else in the first. */
static bool open_time(HistoryText *text, const TimeColumn *time, Error *error)
{
    const Layout *layout = text->records.layout;
    Column named = {.name = TABLE_TIME, .lookup = COLUMN_BY_NAME};
    text->column = *time;
    if (!time->column.name)
        text->column.column = layout->format != FORMAT_DELIMITED || key_is_in(&named, layout)
                                  ? named
                                  : (Column){layout->names.items[0], COLUMN_BY_POSITION, 1};
    return time_reader_open(&text->time, &text->column, &text->records, error);
}

static bool open_text(HistoryText *text, Input *input, const TimeColumn *time, bool timed,
                      Error *error)
{
    const Aligner *aligner = text->aligner;
    const AlignOptions *options = aligner->options;
    Records *records = &text->records;
    TextList wanted = {0};
    bool ok = expect_plain_text(input, error);
    for (size_t i = 0; ok && i < aligner->output_count; i++)
        ok = text_list_add(&wanted, span_of(aligner->outputs[i].target), error);
    ok = ok && records_open(records, input, &options->text, &wanted, &options->markers, error);
    text_list_free(&wanted);
    for (size_t i = 0; ok && i < aligner->output_count; i++)
        ok = records_want(records,
                          &(Column){.name = aligner->outputs[i].target, .lookup = COLUMN_BY_NAME},
                          COLUMN_REQUIRED, &text->slots[i], error);
    return ok &&
           (key_reader_open(&text->keys, records->fields, &aligner->keys.name, error) ||
            FAIL_AT(error, "%s: ", records->name)) &&
           (!timed || open_time(text, time, error));
}

static void fill_truth(Panel *panel, double x, double value)
{
    PlotRow *rows = (PlotRow *)panel->forecast.data;
    size_t count = panel->forecast.length / sizeof *rows;
    for (size_t i = 0; i < count && x >= rows[i].x && x <= rows[count - 1].x; i++)
        if (rows[i].x == x && !isnan(value))
            rows[i].y[SERIES_ACTUAL] = value;
}

static bool take_record(HistoryText *text, double origin, Panel *panels, Error *error)
{
    Span key;
    if (!key_reader_read(&text->keys, &key, error))
        return false;
    if (!span_equal(key, span_of(text->aligner->chosen_key)))
        return true;
    double x = (double)++text->rows;
    if (text->time.time) {
        if (!time_reader_read(&text->time, text->stamp.seconds, &text->stamp, error))
            return false;
        x = axis_time(&text->stamp, &text->column.zone);
    }
    for (size_t i = 0; i < text->aligner->output_count; i++) {
        PlotRow row = {x, {NAN, NAN, NAN, NAN, NAN, NAN}};
        if (!fields_number(text->records.fields, text->slots[i], &row.y[SERIES_ACTUAL], error))
            return false;
        if (x <= origin)
            panel_add(&panels[i], &row);
        else
            fill_truth(&panels[i], x, row.y[SERIES_ACTUAL]);
    }
    return true;
}

bool history_read(const char *path, const Aligner *aligner, const TimeColumn *time,
                  const Stamp *origin, size_t count, Panel *panels, Error *error)
{
    Input input = {0};
    HistoryText text = {aligner, .stamp.seconds = NAN};
    bool timed = origin->form != STAMP_EPOCH;
    double end = timed ? axis_time(origin, &time->zone) : origin->seconds;
    bool ok = input_open(&input, path, error) && open_text(&text, &input, time, timed, error);
    for (size_t i = 0; ok && i < aligner->output_count; i++)
        ok = panel_keep_last(&panels[i], count, error);
    ReadStatus status = READ_FAILED;
    while (ok && (status = records_next(&text.records, error)) == READ_OK)
        ok = take_record(&text, end, panels, error) || records_tolerate(&text.records, error);
    ok = ok && status == READ_END &&
         (panels[0].kept > 0 ||
          FAIL(error,
               "%s: has no row up to the forecast's origin; give the text that it was made from, "
               "and the --time and --zone of the model",
               text.records.name));
    key_reader_close(&text.keys);
    records_close(&text.records);
    input_close(&input);
    return ok;
}
