/* Where rows go. Text that we step ourselves, binary frames and text frames all end in one. */
#ifndef ESN_FLOW_SINK_H
#define ESN_FLOW_SINK_H

#include "format/row.h"
#include "record/faults.h"
#include "record/key_reader.h"
#include "record/time_reader.h"
#include "reservoir/spec.h"
#include "text/fields.h"

/* The rows that came from one text. Valid until the next segment begins. */
typedef struct {
    const char *name;
    const Layout *layout;
    Fields *fields; /* split on the row at hand */
    Faults *faults;
    bool keyed;
    const char *key_name; /* NULL where that is not known */
    KeyReader *keys;      /* NULL unless we step the text ourselves */
    const Spec *spec;
    const TimeReader *time; /* as `keys` */
    const Stamp *stamp;     /* shows how the text writes its times */
} Segment;

enum { MOST_RUN_ROWS = 32 };

/* Rows that follow each other in one sequence, with no key or time, and nothing odd about them. */
typedef struct {
    size_t count;
    uint64_t age, line;  /* of the first */
    const Span *records; /* delimited, and each just as wide as the header */
    const char *features;
    size_t stride; /* in bytes, from one row's features to the next's */
    double *next_inputs;
} RowRun;

typedef struct {
    bool (*begin)(void *context, const Segment *segment, Error *error);
    bool (*row)(void *context, const Row *row, Error *error);
    void *context;
    /* A source of frames reads these after each `begin`, and a stepper when it opens. */
    size_t key_state_bytes;
    uint64_t key_cap;
    bool wants_values; /* Row.values and local_time, which frames must read from the record again */
    /*
     * A quicker way to do just what `row` would, or NULL. It may lower the count, even to 0, and
     * the rows that it leaves come again. The segment's fields are split on none of them.
     */
    bool (*run)(void *context, RowRun *run, Error *error);
} RowSink;

/* For an error about a cell of `row`: names the place, and says if we can go on. */
static inline bool segment_tolerate(const Segment *segment, const Row *row, Error *error)
{
    return faults_tolerate_at(segment->faults, segment->name, row->line, error);
}

#endif
