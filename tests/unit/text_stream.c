/* Live feeds, limits, layouts and text frames. */
#include <unistd.h>

#include "text_cases.h"

static bool stop_when_dry(void *context, int fd, bool may_block, Error *error)
{
    (void)fd;
    (void)may_block;
    size_t *reads_left = context;
    if ((*reads_left)-- > 0)
        return true;
    error_set(error, ERROR_INTERRUPTED, "interrupted");
    return false;
}

/* The rows are answered from just these bytes, on a feed that stays open. */
static void check_live(Span sent, const char *columns, const char *values)
{
    int ends[2];
    REQUIRE(pipe(ends) == 0 && write(ends[1], sent.text, sent.length) == (ssize_t)sent.length);
    size_t reads_left = sent.length;
    Input input = {.name = "text",
                   .fd = ends[0],
                   .read_size = 1,
                   .may_block = true,
                   .hook = {stop_when_dry, &reads_left}};
    Transcript got = transcribe_input(&input, (Setup){.columns = columns});
    if (!CHECK(is_text(&got.values, values) && got.error.kind == ERROR_INTERRUPTED))
        printf("  %s\n", quoted(sent).text);
    transcript_free(&got);
    input_close(&input);
    CHECK(close(ends[1]) == 0);
}

static void check_feeds(void)
{
    const char *feeds[][3] = {
        {"1\n", "1", "1"},
        {"1\r", "1", "1"},
        {"1,2\r", "2", "2"},
        {"a,b\r\n1,2\r", "b", "2"},
        {"north,2\n", "2", "2"},
        {"title\nt;v\ns;m\n1;2\n", "v", "2"},
        {"a,b\nNA,NA\n", "b", "NA"},
        {"a,b\n1,2\n3,4", "b", "2"},
        {"a,b\n1,", "b", ""},
        {"a,b\n1,2\n3,\"4\n5,6\n", "b", "2 !3 6"},
        {"a,b\n1,2\n3,\"4\n", "b", "2"},
        {"{\"a\":1}\n", "b", "NA"},
        {"m v=1\n", "v", "1"},
        {"m,at=x w=1\n", "v", "NA"},
        {"v:1\n", "v", "1"},
    };
    for (size_t i = 0; i < COUNT_OF(feeds); i++)
        check_live(span_of(feeds[i][0]), feeds[i][1], feeds[i][2]);
    check_live((Span){"\xff\xfe"
                      "1\0\r\0",
                      6},
               "1", "1");
}

static void add_repeated(Buffer *text, const char *piece, size_t count)
{
    for (size_t i = 0; i < count; i++)
        buffer_add_text(text, piece);
}

/* `piece` repeated between `before` and `after`. */
static void check_large(const char *before, const char *piece, size_t count, const char *after,
                        const char *values, const char *message)
{
    Buffer text = {0};
    buffer_add_text(&text, before);
    add_repeated(&text, piece, count);
    buffer_add_text(&text, after);
    Input input;
    input_open_memory(&input, "text", buffer_span(&text));
    Transcript got = transcribe_input(&input, (Setup){.columns = "a"});
    if (!CHECK(is_text(&got.values, values) && strstr(got.error.text, message)))
        printf("  %s: %s\n", quoted(buffer_span(&got.values)).text, got.error.text);
    CHECK(input.capacity <= 2 * MAX_RECORD_BYTES);
    CHECK(holds_through_frames(&got));
    transcript_free(&got);
    input_close(&input);
    buffer_free(&text);
}

static void check_limits(void)
{
    check_large("a,b\n1,", "x", MAX_RECORD_BYTES - 2, "\n2,y\n", "1 2", "");
    check_large("a,b\n1,", "x", MAX_RECORD_BYTES - 1, "\n2,y\n", "!2 2", "longer than");
    check_large("a,b\n0,x\n1,", "xxxxxxxx", MAX_RECORD_BYTES, "\r\n2,y\nz\n", "0 !3 2 !5", "");
    check_large("a", ",b", MAX_COLUMNS - 1, "\n1\n", "1", "");
    check_large("a", ",b", MAX_COLUMNS, "\n1\n", "", "more than 4096 columns");
    check_large("a,", "b", MAX_NAME_BYTES + 1, "\n1,2\n", "", "longer than 4096");
    check_large("", "# a remark\n", 5000, "a,b\n1,2\n", "1", "");
    check_large("{\"a\":1}\n{\"b\":", "[", 100000, "\n{\"a\":2}\n", "1 !2 2", "nested");
}

static bool frames_fail(Span frames, const char *message)
{
    bool intact;
    Transcript got = transcribe_frames(frames, &intact);
    bool failed = got.stopped && got.error.kind == ERROR_DATA && strstr(got.error.text, message);
    transcript_free(&got);
    return failed;
}

#define OPENING "#esn states 1 d1\na,esn_age,esn_s1,esn_s2,esn_tap1\n"

static void check_frames(void)
{
    Transcript direct =
        transcribe(span_of("a;b\n1;\"x\ny\"\n2,5;\n3;z\n"), (Setup){.columns = "a"});
    CHECK(is_text(&direct.frames,
                  "#esn states 1 d1\na;b;esn_key;esn_age;esn_s1;esn_s2;esn_tap1\n"
                  "1;\"x\ny\";\"a \"\"key\"\", of;\tall|sorts\n\";0;0.25;-1.125;3e-9\n"
                  "2,5;;\"a \"\"key\"\", of;\tall|sorts\n\";1;0,25;-1,125;3e-9\n"
                  "3;z;\"a \"\"key\"\", of;\tall|sorts\n\";2;;;\n#esn end\n"));
    for (size_t length = 0; length < direct.frames.length; length++)
        CHECK(frames_fail((Span){direct.frames.data, length}, "stop before"));
    transcript_free(&direct);
    CHECK(frames_fail(span_of("#esn states 1 d2\n"), "from the spec \"d2\""));
    CHECK(frames_fail(span_of("#esn states 2 d1\n"), "version 1"));
    CHECK(frames_fail(span_of("#esn states 1 d1\na,esn_age,esn_s1,esn_tap1\n"), "2 esn_s"));
    CHECK(frames_fail(span_of(OPENING "1,0,1,2\n#esn end\n"), "text:3:"));
    CHECK(frames_fail(span_of(OPENING "1,0,1,2,3,4\n#esn end\n"), "text:3:"));
    CHECK(frames_fail(span_of(OPENING "1,0,1,,3\n#esn end\n"), "text:3:"));
    CHECK(frames_fail(span_of(OPENING "1,0,1,1e39,3\n#esn end\n"), "text:3:"));
}

static void check_joined_streams(void)
{
    Error error;
    Input input;
    TextFramesShape shape = rig_shape;
    shape.precision = PRECISION_F64;
    input_open_memory(&input, "text",
                      span_of(OPENING "7,0,1,2,0.1\n#esn end\r\n" OPENING
                                      "7,0,1,2,0.1\n#esn interrupted\n#esn rest\n"));
    bool ahead;
    for (int stream = 0; stream < 2; stream++) {
        CHECK(text_frames_ahead(&input, &ahead, &error) && ahead);
        TextFramesReader *reader = &(TextFramesReader){0};
        REQUIRE(text_frames_reader_open(reader, &input, &shape, &error));
        TextFrame frame;
        REQUIRE(text_frames_next(reader, &frame, &error) == READ_OK);
        CHECK(span_equal(frame.record.text, span_of("7")) &&
              ((const double *)frame.features)[2] == 0.1);
        CHECK(text_frames_next(reader, &frame, &error) == READ_END);
        CHECK(!reader->shape.keyed && reader->interrupted == (stream == 1));
        text_frames_reader_close(reader);
    }
    CHECK(text_frames_ahead(&input, &ahead, &error) && !ahead);
    CHECK(span_equal(input_unread(&input), span_of("#esn rest\n")));
    input_close(&input);
}

static bool continues(const char *header, char separator)
{
    Error error;
    Layout first = {.separator = ','};
    Layout later = {.separator = separator};
    REQUIRE(layout_set_header(&first, span_of("a,b"), &error) &&
            layout_set_header(&later, span_of(header), &error));
    bool same = layout_continues(&first, &later, &error);
    layout_free(&first);
    layout_free(&later);
    return same;
}

static void check_layouts(void)
{
    CHECK(continues("\"A\", b", ','));
    CHECK(!continues("b,a", ',') && !continues("a,b,c", ',') && !continues("a;b", ';') &&
          !continues("\"\",a,b", ','));
    Error error;
    Layout layout = {.separator = ','};
    Buffer encoded = {0};
    REQUIRE(layout_set_header(&layout, span_of("a,b"), &error));
    layout_encode(&layout, &encoded);
    layout_free(&layout);
    for (size_t length = 0; length < encoded.length; length++)
        CHECK(!layout_decode(&layout, (Span){encoded.data, length}, &error));
    buffer_free(&encoded);
}

static void check_lists(void)
{
    const char *names[] = {"a", "b, \"c\"", " d", "#"};
    Error error;
    Buffer list = {0};
    TextList split = {0};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        names_add_quoted(&list, names[i]);
        buffer_add_char(&list, i + 1 < COUNT_OF(names) ? ',' : '\0');
    }
    REQUIRE(names_split(list.data, &split, &error) && split.count == COUNT_OF(names));
    for (size_t i = 0; i < COUNT_OF(names); i++)
        CHECK(strcmp(split.items[i], names[i]) == 0);
    CHECK(!names_split("a,,b", &split, &error) && error.kind == ERROR_USAGE);
    CHECK(!names_split("\"a", &split, &error));
    text_list_free(&split);
    buffer_free(&list);
}

int main(void)
{
    check_feeds();
    check_limits();
    check_frames();
    check_joined_streams();
    check_layouts();
    check_lists();
    return checks_finish();
}
