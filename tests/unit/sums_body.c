/* Stored sums follow their description, solve to the same bytes, and are refused when wrong. */
#include "format/sums_file.h"

#include "fitting.h"
#include "memory_input.h"

static Buffer written(Sums *sums)
{
    Output output = {0};
    REQUIRE(sums_write_rest(&(FrameWriter){.output = &output}, sums, &error));
    return output.buffer;
}

static Sums *read_back(const Table *table, Span bytes)
{
    Input input;
    input_open_memory(&input, "sums", bytes);
    Sums *sums =
        sums_read_rest(&(FrameReader){.input = &input}, &table->spec, &table->goal, &error);
    input_close(&input);
    return sums;
}

static void test_round_trip(const Table *table, Sums *sums)
{
    Buffer bytes = written(sums);
    Sums *copy = read_back(table, buffer_span(&bytes));
    REQUIRE(copy != NULL);
    CHECK(copy->rows == sums->rows);
    if (sums->rows > 0) {
        Readout readout = solved(sums, search);
        CHECK(distance(&readout, solved(copy, search)) == 0);
        readout_free(&readout);
    }
    Buffer again = written(copy);
    CHECK(span_equal(buffer_span(&bytes), buffer_span(&again)));
    for (size_t length = 0; length < bytes.length; length += 1 + length / 16)
        CHECK(!read_back(table, (Span){bytes.data, length}));
    buffer_free(&again);
    buffer_free(&bytes);
    sums_close(copy);
    sums_close(sums);
}

typedef struct {
    FrameType type;
    size_t count;
    double values[9];
} Frame;

/* The rows (unit, tap; outputs; current) are (1, 2; 10, 20; 7) and (3, 5; 11, 18; 9). */
static const Frame described[] = {
    {"ORIG", 4, {0, 0, 10, 20}}, {"FOLD", 9, {2, 1, 1, 2, 13, -2, 4, 2, 250}},
    {"PROD", 1, {10}},           {"PROD", 2, {17, 29}},
    {"PROD", 2, {4, 7}},         {"PROD", 2, {3, 5}},
    {"PROD", 2, {-6, -10}},
};

/* With one value replaced, unless `frame` is past the end. */
static Buffer by_the_description(uint32_t folds, uint32_t outputs, size_t frame, size_t index,
                                 double replacement)
{
    Output output = {0};
    FrameWriter writer = {.output = &output};
    Buffer *payload = frame_begin(&writer, "SUMS");
    put_u32(payload, folds);
    put_u32(payload, outputs);
    REQUIRE(frame_end(&writer, &error));
    for (size_t i = 0; i < COUNT_OF(described); i++) {
        payload = frame_begin(&writer, described[i].type);
        for (size_t j = 0; j < described[i].count; j++) {
            double value = i == frame && j == index ? replacement : described[i].values[j];
            if (i == 1 && (j == 0 || j % 4 == 3))
                put_u64(payload, (uint64_t)value);
            else
                put_f64(payload, value);
        }
        REQUIRE(frame_end(&writer, &error));
    }
    REQUIRE(container_write_end(&writer, &error));
    return output.buffer;
}

static void check_damaged(const Table *table, Buffer bytes)
{
    CHECK(!read_back(table, buffer_span(&bytes)) && strstr(error.text, "damaged"));
    buffer_free(&bytes);
}

static void test_description(void)
{
    Table table = table_make(PRECISION_F32, 1, 1, 1, 0);
    Sums *sums = table_sums(&table, 0, 0, FOLDS_MANY, 1);
    sums_add(sums, (float[]){1, 2}, (double[]){10, 20}, (double[]){7});
    sums_add(sums, (float[]){3, 5}, (double[]){11, 18}, (double[]){9});
    Buffer ours = written(sums), expected = by_the_description(1, 2, SIZE_MAX, 0, 0);
    CHECK(span_equal(buffer_span(&ours), buffer_span(&expected)));
    check_damaged(&table, by_the_description(65, 2, SIZE_MAX, 0, 0));
    check_damaged(&table, by_the_description(1, 3, SIZE_MAX, 0, 0));
    check_damaged(&table, by_the_description(1, 2, 0, 1, 0.5));
    check_damaged(&table, by_the_description(1, 2, 0, 2, INFINITY));
    check_damaged(&table, by_the_description(1, 2, 1, 0, 0));
    check_damaged(&table, by_the_description(1, 2, 1, 0, 1e17));
    check_damaged(&table, by_the_description(1, 2, 1, 2, -1));
    check_damaged(&table, by_the_description(1, 2, 1, 3, 3));
    check_damaged(&table, by_the_description(1, 2, 3, 1, -1));
    check_damaged(&table, by_the_description(1, 2, 6, 0, NAN));
    buffer_free(&ours);
    buffer_free(&expected);
    sums_close(sums);
    table_free(&table);
}

int main(void)
{
    test_description();
    for (Precision precision = PRECISION_F32; precision <= PRECISION_F64; precision++) {
        Table table = table_make(precision, 14, 5, 500, 0.1);
        test_round_trip(&table, table_sums(&table, 0, table.rows, FOLDS_MANY, 1));
        test_round_trip(&table, table_sums(&table, 0, 0, FOLDS_MANY, 1));
        table_make_classes(&table, 11, 10);
        test_round_trip(&table, table_class_sums(&table, 0, table.rows, 10));
        test_round_trip(&table, table_class_sums(&table, 0, 50, 10));
        test_round_trip(&table, table_class_sums(&table, 0, 0, 10));
        table_free(&table);
    }
    return checks_finish();
}
