/* The formats whose records name their own fields. */
#include "text_cases.h"

static const Case cases[] = {
    {READS("{\"a\":1,\"b\":2}\n { \"b\" : 4 , \"a\":3 } \n{}\n", "a,b", "1,2 3,4 NA,NA"),
     .echo = "{\"a\":1,\"b\":2,\"y_pred\":null}\n { \"b\" : 4 , \"a\":3,\"y_pred\":0.5 } "
             "\n{\"y_pred\":0.5}\n"},
    {READS("{\"m\":{\"t\":1.5,\"v\":[7,{\"w\":8}]},\"t\":2}\n{\"m.t\":3}\n", "m.t,m.v.0,m.v.1.w,t",
           "1.5,7,8,2 3,NA,NA,NA")},
    {READS("{\"a\":true}\n{\"a\":null}\n{\"a\":\"2.5\"}\n{\"a\":NaN}\n{\"a\":-9}\n{\"a\":1E+2}\n",
           "a", "1 NA 2.5 NA NA 100"),
     .marker = "-9"},
    {READS("{\"s\":\"}\\\"\\\\\",\"\\u00e9\\ud83d\\ude00\":1}\n", "\xc3\xa9\xf0\x9f\x98\x80", "1")},
    {READS("{\"Temp\":1,\"x\":2}\n{\"x\":3,\"Temp\":4}\n", "temp,2", "1,2 4,3")},
    {READS("{\"hello\":1}\n\n# a note\n{\"a\":2}\n", "a", "NA 2")},
    {READS("2,\"a\":3}\n{\"a\":1}\n{\"a\":2\n{\"a\":3}{\"a\":4}\n{\"a\":[1]}\n{\"a\":1,\"a\":2}\n{"
           "\"a\":5}\n",
           "a", "!1 1 !3 !4 !5 !6 5"),
     .message = "two fields"},
    {READS("{\"a\":\"x\n{\"a\":1}\n", "a", "!1 1")},
    {READS("{\"a\":1}\n{\"a\":1,\"y_pred\":2}\n", "a", "1 !2"), .message = "already has"},
    {READS("[\n{\"a\":1,\n\"b\":2}\n]\n", "a", "!1 !2 !3 !4"), .message = "jq -c"},
    {READS("a,b\n", "a", "!1"), .options.format = "jsonl", .message = "JSON"},
    {READS("key,val\n1,\"{\"\"a\"\": 1}\"\n", "key", "1")},

    {READS("air,at=roof t=1.5,n=2i 1700000000123456789\nair n=3u,t=-1e2\n", "t,n", "1.5,2 -100,3"),
     .echo = "air,at=roof t=1.5,n=2i 1700000000123456789\nair n=3u,t=-1e2,y_pred=0.5\n"},
    {READS("cpu,host=a idle=9 1\nair t=2 1700000000123456789\n", "t,time",
           "NA,1 2,1.7000000001234568e18"),
     .echo = "cpu,host=a idle=9 1\nair t=2,y_pred=0.5 1700000000123456789\n"},
    {READS("my\\ air\\,x,a\\=b=7,c=d\\ e f\\ g=t,h\\,=F 1\n", "a=b,f g,\"h,\"", "7,1,0")},
    {READS("m s=\"a, b=1 \\\"\nc\\\\\",v=1\nm v=2,s=\"\n\"\n", "v", "1 2"),
     .echo = "m s=\"a, b=1 \\\"\nc\\\\\",v=1\nm v=2,s=\"\n\",y_pred=0.5\n"},
    {READS("m,v=1 v=2,time=3 4\n", "v,time", "2,3")},
    {READS("other x=1\n# a note\nm v=2\n", "v", "NA 2")},
    {READS("=1 5\nm v=1 5\nm v=\nm v=NaN\nm v=1 5x\nm s=\"open\nm v=2 6\nm,t\n", "v",
           "!1 1 !3 !4 !5 !6 2 !8"),
     .message = "line protocol"},

    {READS("temp:21.5,hum:40\nhum:41,temp:22\n", "temp,hum", "21.5,40 22,41"),
     .echo = "temp:21.5,hum:40,y_pred:nan\nhum:41,temp:22,y_pred:0.5\n"},
    {READS("a:1 b:2\na:3 b:nan\n", "b", "2 NA"),
     .echo = "a:1 b:2 y_pred:nan\na:3 b:nan y_pred:0.5\n"},
    {READS("a=1 b=2 site=\"north mast\"\na=3 b=4\n", "b", "2 4"),
     .echo = "a=1 b=2 site=\"north mast\" y_pred=nan\na=3 b=4 y_pred=0.5\n"},
    {READS("Air temp: 21.5\tHumidity: 40 \nAir temp: 22\tHumidity: 41\n", "Air temp", "21.5 22")},
    {READS("Booting\ntemp: 21.5\n.5\ntemp: 22\n", "temp", "21.5 !3 22")},
    {READS("Humidity: 40.00 %\tTemperature: 21.50 *C\n", "temperature,humidity", "21.5,40")},
    {READS("temp: degC\nt,temp\n1,2\n", "temp", "2")},
    {READS("temp:21,5\ntemp:22\ntemp:22,5\n", "temp", "!1 22 !3"), .options.format = "labelled"},
    {READS("rate=10\nt,v\n1,2\n", "v", "2")},
};

/* Our values of every kind, with names and texts that need escaping, and a generated row. */
static void check_added(const char *text, const char *expected)
{
    Error error;
    Input input;
    Record record;
    size_t slot;
    Buffer out = {0};
    char *names[] = {"p, q", "n", "label"};
    char *wanted[] = {"k", "v"};
    Value values[] = {{VALUE_NUMBER, .number = -1.5},
                      {VALUE_INTEGER, .integer = 7},
                      {VALUE_TEXT, .text = span_of("a \"b\"\\")}};
    input_open_memory(&input, "text", span_of(text));
    Reader *reader =
        reader_open(&input, &(ReaderOptions){0}, &(TextList){wanted, .count = 2}, &error);
    REQUIRE(reader && reader_next(reader, &record, &error) == READ_OK);
    Fields *fields = fields_open(reader_layout(reader), NULL, &error);
    REQUIRE(fields &&
            fields_want(fields, &(Column){.name = wanted[0]}, COLUMN_REQUIRED, &slot, &error));
    REQUIRE(fields_split(fields, record.text, &error));
    Echo *echo = echo_open(fields, &(TextList){names, .count = COUNT_OF(names)}, &error);
    REQUIRE(echo != NULL);
    echo_header(echo, &out);
    CHECK(echo_record(echo, values, &out, &error));
    CHECK(span_equal(fields_text(fields, slot), span_of("x y")));
    values[1].kind = values[2].kind = VALUE_NONE;
    MadeCell key = {slot, fields_text(fields, slot), true};
    echo_generated(echo, (MadeCells){&key, 1}, values, &out);
    if (!CHECK(is_text(&out, expected)))
        printf("%.*s", (int)out.length, out.data);
    buffer_free(&out);
    echo_close(echo);
    fields_close(fields);
    reader_close(reader);
    input_close(&input);
}

int main(void)
{
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        check_case(&cases[i]);
    check_added("v,k\n1,x y\n",
                "v,k,\"p, q\",n,label\n1,x y,-1.5,7,\"a \"\"b\"\"\\\"\n,x y,-1.5,,\n");
    check_added(
        "v k\n1 \"x y\"\n",
        "v k \"p, q\" n label\n1 \"x y\" -1.5 7 \"a \"\"b\"\"\\\"\nNA \"x y\" -1.5 NA NA\n");
    check_added("{\"k\":\"x\\u0020y\"}\n",
                "{\"k\":\"x\\u0020y\",\"p, q\":-1.5,\"n\":7,\"label\":\"a \\\"b\\\"\\\\\"}\n"
                "{\"k\":\"x y\",\"p, q\":-1.5,\"n\":null,\"label\":null}\n");
    check_added("m,k=x\\ y v=1 5\n", "m,k=x\\ y v=1,p\\,\\ q=-1.5,n=7i,label=\"a \\\"b\\\"\\\\\" "
                                     "5\nesn,k=x\\ y p\\,\\ q=-1.5\n");
    check_added(
        "v=1 k=\"x y\"\n",
        "v=1 k=\"x y\" p_ q=-1.5 n=7 label=\"a _b_\\\"\nk=\"x y\" p_ q=-1.5 n=nan label=nan\n");
    return checks_finish();
}
