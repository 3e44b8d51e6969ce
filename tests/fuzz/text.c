/* libFuzzer target for the reader, the fields, keys, the echo and text frames. */
#include "../unit/text_rig.h"
#include "record/key_reader.h"
#include "text/unicode.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static void require(bool holds)
{
    if (!holds)
        abort();
}

/* The first byte chooses the columns and the options. */
static Setup choose_setup(uint8_t choice)
{
    static const char *const columns[] = {"a", "1", "b,a", NULL};
    static const ReaderOptions options[] = {
        {0},
        {.decimal = "comma"},
        {.decimal = "point", .separator = "blank"},
        {.header = "none"},
        {.header = "2"},
        {.format = "jsonl"},
        {.format = "influx"},
        {.format = "labelled"},
    };
    return (Setup){.columns = columns[choice & 3],
                   .options = options[choice >> 2 & 7],
                   .marker = choice & 32 ? NULL : "-9"};
}

static void try_layout(Span encoded)
{
    Error error;
    Layout layout;
    if (layout_decode(&layout, encoded, &error))
        layout_free(&layout);
}

/* A made-up record is well formed, and has the key that it was made from. */
static void try_key(Records *records, KeyReader *keys, const Echo *echo)
{
    Error error;
    Span key;
    MadeCells cells;
    Buffer kept = {0}, made = {0};
    require(key_reader_read(keys, &key, &error));
    key_reader_watch_series(keys, records, key);
    buffer_add_span(&kept, key);
    key = kept.length ? buffer_span(&kept) : span_of("");
    require(key_reader_cells(keys, key, (MadeCells){0}, &cells, &error));
    echo_generated(echo, cells, &(Value){VALUE_INTEGER, .integer = 1}, &made);
    TextFormat format = records->layout->format;
    if (format == FORMAT_JSON_LINES || format == FORMAT_LINE_PROTOCOL) {
        Span again;
        bool split = fields_split(records->fields, (Span){made.data, made.length - 1}, &error);
        require(split || strstr(error.text, "two fields"));
        require(!split || format != FORMAT_JSON_LINES ||
                (key_reader_read(keys, &again, &error) && span_equal(key, again)));
    }
    buffer_free(&kept);
    buffer_free(&made);
}

static void try_keys(Span text, Setup setup, const char *columns)
{
    Error error;
    Input input;
    Records records = {0};
    KeyReader keys = {0};
    Column key = {0};
    TextList names = {0};
    Echo *echo = NULL;
    char *added = "y_pred";
    require(names_split(columns, &names, &error));
    for (size_t i = 0; i < names.count; i++)
        require(key_name_add(&key, names.items[i], &error));
    input_open_memory(&input, "text", text);
    TextOptions options = {setup.options, .keep_going = true};
    if (records_open(&records, &input, &options, &names, NULL, &error) && records.fields &&
        key_reader_open(&keys, records.fields, &key, &error))
        echo = echo_open(records.fields, &(TextList){&added, .count = 1}, &error);
    while (echo && records_next(&records, &error) == READ_OK)
        try_key(&records, &keys, echo);
    echo_close(echo);
    key_reader_close(&keys);
    records_close(&records);
    input_close(&input);
    text_list_free(&names);
    column_free(&key);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    if (size == 0)
        return 0;
    Span text = {(const char *)data + 1, size - 1};
    Setup setup = choose_setup(data[0]);
    Transcript whole = transcribe(text, setup);
    require(utf8_valid(buffer_span(&whole.echo)));
    require(holds_for_read_size(text, setup, &whole, 1 + (data[0] >> 6)));
    require(holds_through_frames(&whole));
    transcript_free(&whole);

    static const char *const keys[] = {"series", "b,a", "c.d,a,c.e", "measurement,t,s"};
    try_keys(text, setup, keys[data[0] >> 6]);

    bool intact;
    Transcript framed = transcribe_frames(text, &intact);
    transcript_free(&framed);
    try_layout(text);
    return 0;
}
