/* What happens to a malformed row: it ends the run or, with --keep-going, is reported. */
#ifndef ESN_RECORD_FAULTS_H
#define ESN_RECORD_FAULTS_H

#include <stdint.h>

#include "base/error.h"

typedef struct {
    bool keep_going;
    const Reporter *reporter;
    uint64_t count;
} Faults;

/* True if the run can go on after `error`, which already names its place. */
bool faults_tolerate(Faults *faults, Error *error);
/* The same, with the place put in front. */
bool faults_tolerate_at(Faults *faults, const char *name, uint64_t line, Error *error);
/* States the total, if there were any. */
void faults_report(const Faults *faults, const char *name);

/* The limited rate of a repeated warning: the first ten, then 20, 30... 100, 200... */
bool worth_reporting(uint64_t count);
/* Trouble that comes in runs of rows, of which only the first is news. Start from {0}. */
typedef struct {
    uint64_t rows, count, last_row;
} Episodes;

/* Counts trouble at `row`. True if it ends a lull of `quiet_rows`, and that is worth reporting. */
bool episodes_add(Episodes *episodes, uint64_t row, uint64_t quiet_rows);
/* Warns "what: count", unless it is 0. */
void report_count(const Reporter *reporter, const char *what, uint64_t count);

#endif
