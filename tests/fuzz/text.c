/* libFuzzer target for the reader, the fields, the echo and text frames. */
#include "../unit/text_rig.h"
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

    bool intact;
    Transcript framed = transcribe_frames(text, &intact);
    transcript_free(&framed);
    try_layout(text);
    return 0;
}
