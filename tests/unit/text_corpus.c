/* Real loggers' files and csv-spectrum, if ESN_CORPUS names their folder. */
#include "text_cases.h"

static Buffer load(const char *folder, const char *name, const char *ending)
{
    Error error;
    Input input;
    Buffer path = {0};
    Buffer bytes = {0};
    buffer_printf(&path, "%s/%s/%s%s", getenv("ESN_CORPUS"), folder, name, ending);
    REQUIRE(input_open(&input, path.data, &error) &&
            input_need(&input, SIZE_MAX, &error) == READ_END);
    buffer_add_span(&bytes, input_unread(&input));
    buffer_add_char(&bytes, '\0');
    bytes.length--;
    input_close(&input);
    buffer_free(&path);
    return bytes;
}

/* A line of expected.tsv: file, column, marker, count and mean. */
static void check_logger(char *line)
{
    char *cells[5];
    for (size_t i = 0; i < COUNT_OF(cells); i++)
        REQUIRE((cells[i] = strsep(&line, "\t")) != NULL);
    Buffer text = load("loggers", cells[0], "");
    Transcript got =
        transcribe(buffer_span(&text), (Setup){.columns = cells[1], .marker = cells[2]});
    CHECK(!got.stopped && got.bad_rows == 0 && holds_through_frames(&got) &&
          reads_back(&got, cells[2]));
    buffer_add_char(&got.values, '\0');
    double count = 0;
    double sum = 0;
    for (char *rest = got.values.data; rest;) {
        const char *value = strsep(&rest, " ");
        count += strcmp(value, "NA") != 0;
        sum += strtod(value, NULL);
    }
    if (!CHECK(count == strtod(cells[3], NULL) &&
               fabs(sum / count / strtod(cells[4], NULL) - 1) < 1e-8))
        printf("  %s\n", cells[0]);
    transcript_free(&got);
    buffer_free(&text);
}

/* The expected records become one JSON line, in which the cell of row 0 and column a is r.0.a. */
static Buffer expected_line(const char *name)
{
    Buffer json = load("csv-spectrum/json", name, ".json");
    Buffer line = {0};
    buffer_add_text(&line, "{\"r\":");
    for (size_t i = 0; i < json.length; i++)
        if (json.data[i] != '\n' && json.data[i] != '\r')
            buffer_add_char(&line, json.data[i]);
    buffer_add_char(&line, '}');
    buffer_free(&json);
    return line;
}

static Span text_of(Fields *fields, char *name, Span record)
{
    Error error;
    size_t slot;
    REQUIRE(fields_want(fields, &(Column){.name = name}, COLUMN_REQUIRED, &slot, &error) &&
            fields_split(fields, record, &error));
    return fields_present(fields, slot) ? fields_text(fields, slot) : span_of("(absent)");
}

/* Copies of csv-spectrum often have lost their carriage returns to version control. */
static Buffer load_spectrum(const char *name)
{
    Buffer stored = load("csv-spectrum/csvs", name, ".csv");
    if (!strstr(name, "crlf") || strchr(stored.data, '\r'))
        return stored;
    Buffer text = {0};
    for (size_t i = 0; i < stored.length; i++) {
        if (stored.data[i] == '\n')
            buffer_add_char(&text, '\r');
        buffer_add_char(&text, stored.data[i]);
    }
    buffer_free(&stored);
    return text;
}

static void check_spectrum(const char *name)
{
    Error error;
    Input input;
    Record record;
    Buffer text = load_spectrum(name);
    Buffer line = expected_line(name);
    const Layout json = {.format = FORMAT_JSON_LINES};
    Fields *expected = fields_open(&json, NULL, &error);
    input_open_memory(&input, name, buffer_span(&text));
    Reader *reader = reader_open(&input, &(ReaderOptions){0}, NULL, &error);
    char path[64];
    size_t row = 0;
    for (; reader_next(reader, &record, &error) == READ_OK; row++) {
        const Layout *layout = reader_layout(reader);
        Fields *fields = fields_open(layout, NULL, &error);
        for (size_t i = 0; i < layout->names.count; i++) {
            (void)snprintf(path, sizeof path, "r.%zu.%s", row, layout->names.items[i]);
            if (!CHECK(span_equal(text_of(fields, layout->names.items[i], record.text),
                                  text_of(expected, path, buffer_span(&line)))))
                printf("  %s: %s\n", name, path);
        }
        fields_close(fields);
    }
    (void)snprintf(path, sizeof path, "r.%zu", row);
    CHECK(span_equal(text_of(expected, path, buffer_span(&line)), span_of("(absent)")));
    fields_close(expected);
    reader_close(reader);
    input_close(&input);
    buffer_free(&line);
    buffer_free(&text);
}

int main(void)
{
    if (!checks_have(getenv("ESN_CORPUS") != NULL, "ESN_CORPUS"))
        return checks_finish();
    Buffer table = load("loggers", "expected", ".tsv");
    char *rest = table.data;
    strsep(&rest, "\n");
    while (rest && *rest)
        check_logger(strsep(&rest, "\n"));
    buffer_free(&table);
    const char *names[] = {"comma_in_quotes",
                           "empty",
                           "empty_crlf",
                           "escaped_quotes",
                           "json",
                           "newlines",
                           "newlines_crlf",
                           "quotes_and_newlines",
                           "simple",
                           "simple_crlf",
                           "utf8"};
    for (size_t i = 0; i < COUNT_OF(names); i++)
        check_spectrum(names[i]);
    return checks_finish();
}
