/* Where rows go. Text that we step ourselves, binary frames and text frames all end in one. */
#ifndef ESN_FLOW_SINK_H
#define ESN_FLOW_SINK_H

#include "flow/faults.h"
#include "flow/key_reader.h"
#include "flow/time_reader.h"
#include "format/row.h"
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

typedef struct {
    bool (*begin)(void *context, const Segment *segment, Error *error);
    bool (*row)(void *context, const Row *row, Error *error);
    void *context;
    /* A source of frames reads these after each `begin`, and a stepper when it opens. */
    size_t key_state_bytes;
    uint64_t key_cap;
    bool wants_values; /* Row.values and local_time, which frames must read from the record again */
} RowSink;

/* For an error about a cell of `row`: names the place, and says if we can go on. */
static inline bool segment_tolerate(const Segment *segment, const Row *row, Error *error)
{
    return faults_tolerate_at(segment->faults, segment->name, row->line, error);
}

#endif
