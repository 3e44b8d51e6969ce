#include "record/faults.h"

#include <inttypes.h>

bool worth_reporting(uint64_t count)
{
    while (count >= 10 && count % 10 == 0)
        count /= 10;
    return count < 10;
}

bool episodes_add(Episodes *episodes, uint64_t row, uint64_t quiet_rows)
{
    bool begins = episodes->rows++ == 0 || row - episodes->last_row > quiet_rows;
    episodes->last_row = row;
    return begins && worth_reporting(++episodes->count);
}

void report_count(const Reporter *reporter, const char *what, uint64_t count)
{
    if (count > 0)
        report_warning(reporter, "%s: %" PRIu64, what, count);
}

bool faults_tolerate(Faults *faults, Error *error)
{
    if (error->kind != ERROR_ROW)
        return false;
    if (!faults->keep_going) {
        Error reason = *error;
        return FAIL(error, "%s (--keep-going passes over such rows)", reason.text);
    }
    if (worth_reporting(++faults->count))
        report_warning(faults->reporter, "%s (bad row %" PRIu64 "; going on)", error->text,
                       faults->count);
    return true;
}

bool faults_tolerate_at(Faults *faults, const char *name, uint64_t line, Error *error)
{
    error_prefix(error, "%s:%" PRIu64 ": ", name, line);
    return faults_tolerate(faults, error);
}

void faults_report(const Faults *faults, const char *name)
{
    if (faults->count > 0)
        report_warning(faults->reporter, "%s: malformed rows passed over: %" PRIu64, name,
                       faults->count);
}
