/* Times, against libc's calendar. */
#include <math.h>
#include <time.h>

#include "base/memory.h"
#include "check.h"
#include "record/time_reader.h"

static bool read_column(char *name, const char *text, double *seconds)
{
    Error error;
    Layout layout = {.separator = '\t'};
    TimeColumn time = {.column.name = name};
    TimeReader reader;
    Stamp stamp = {0};
    REQUIRE(layout_set_header(&layout, span_of(name), &error));
    Fields *fields = fields_open(&layout, NULL, &error);
    REQUIRE(fields && time_reader_bind(&reader, &time, fields, &error));
    bool read = fields_split(fields, span_of(text), &error) &&
                time_reader_read(&reader, NAN, &stamp, &error);
    *seconds = stamp.seconds;
    CHECK(read || error.kind == ERROR_ROW);
    fields_close(fields);
    layout_free(&layout);
    return read;
}

static bool read_time(const char *text, double *seconds)
{
    return read_column("t", text, seconds);
}

static void check_time(const char *text, double expected)
{
    double seconds;
    if (!CHECK(read_time(text, &seconds) && fabs(seconds - expected) < 1e-6))
        printf("  %s\n", text);
}

static void check_calendar(void)
{
    for (time_t at = -2208988800; at < 4102444799; at += 3999971) {
        struct tm parts;
        char text[64];
        REQUIRE(gmtime_r(&at, &parts) != NULL);
        CHECK(strftime(text, sizeof text, "%Y-%m-%dT%H:%M:%SZ", &parts) > 0);
        check_time(text, (double)at);
        CHECK(strftime(text, sizeof text, "%d.%m.%Y %H:%M:%S", &parts) > 0);
        check_time(text, (double)at);
        CHECK(strftime(text, sizeof text, "%d-%b-%Y %I:%M:%S %p", &parts) > 0);
        check_time(text, (double)at);
        CHECK(strftime(text, sizeof text, "%B %d, %Y %H:%M:%S", &parts) > 0);
        check_time(text, (double)at);
        CHECK(strftime(text, sizeof text, "%Y%m%d%H%M%S", &parts) > 0);
        check_time(text, (double)at);
    }
}

int main(void)
{
    check_calendar();
    const double noon = 1709208000; /* date -ud '2024-02-29 12:00' +%s */
    const char *noons[] = {"2024-02-29 12:00",
                           "\"2024-02-29T12\"",
                           "2024/2/29 12:00:00 UTC",
                           "20240229T120000Z",
                           "2024-02-29T13:00:00+01:00",
                           "2024-02-29 06:30:00 -0530",
                           "2024-02-29T14:00+02",
                           "202402291200",
                           "2024.02.29 12:00",
                           "February 29, 2024 12:00 pm",
                           "1709208000",
                           "1709208000000",
                           "1709208000000000",
                           "1709208000000000000",
                           "1.709208e9"};
    for (size_t i = 0; i < COUNT_OF(noons); i++)
        check_time(noons[i], noon);
    check_time("2024-02-29", noon - 43200);
    check_time("2024-02-28T24:00:00", noon - 43200);
    check_time("2024-02-29T12:00:00.250000001Z", noon + 0.25);
    check_time("2024-02-29T12:00:00,5", noon + 0.5);
    check_time("1709208000250", noon + 0.25);
    check_time("12.5", 12.5);
    double seconds;
    CHECK(read_column("MESS_DATUM", "2024022912", &seconds) && seconds == noon);
    CHECK(read_column("Date", "20240229", &seconds) && seconds == noon - 43200);
    CHECK(read_column("date", "1709208000", &seconds) && seconds == noon);
    CHECK(read_column("last_update", "20240229", &seconds) && seconds == 20240229);
    CHECK(read_time("NA", &seconds) && isnan(seconds));
    const char *others[] = {"2023-02-29",
                            "2024-13-01",
                            "2024-02-29T25:00",
                            "2024-02-29T12:60",
                            "2024-02-29T",
                            "01/02/2024",
                            "12:00:00",
                            "2024-02-29 13:00 PM",
                            "2024-02-29 12:00 CST",
                            "noon",
                            "31 Feb 2024",
                            "1 Janu 2024",
                            "inf"};
    for (size_t i = 0; i < COUNT_OF(others); i++)
        CHECK(!read_time(others[i], &seconds));
    return checks_finish();
}
