/* Echoes each record with its forecast appended, under one header. */
#ifndef ESN_FLOW_ANSWER_WRITER_H
#define ESN_FLOW_ANSWER_WRITER_H

#include "base/output.h"
#include "flow/sink.h"
#include "online/forecaster.h"
#include "text/echo.h"

/* The columns beyond the predictions. */
typedef struct {
    bool intervals, alarms, range, age;
} AnswerColumns;

typedef struct {
    const Forecast *forecast; /* NULL for a foreign record */
    bool shown;               /* false during the washout */
    uint32_t reach;           /* the furthest horizon that is shown */
    double out_of_range;      /* 0, 1, or NaN if unknown */
} Answer;

/* The caller sets the first group, and the rest start from {0}. */
typedef struct {
    Output *output;
    AnswerColumns columns;
    unsigned digits; /* of predictions; 0 is all */

    const Segment *segment;
    Echo *echo;
    Layout first_layout;
    TextList names;
    Value *values;
} AnswerWriter;

/* `target_slots` say what this text calls the targets. */
bool answer_writer_begin(AnswerWriter *writer, const Segment *segment, const Goal *goal,
                         const size_t *target_slots, Error *error);
bool answer_writer_add(AnswerWriter *writer, const Readout *readout, const Row *row,
                       const Answer *answer, Error *error);
/* Are the predictions all that it adds? */
bool answer_writer_is_bare(const AnswerWriter *writer);
/* Then this takes a run's, [row][output], which are finite and shown. */
bool answer_writer_add_run(AnswerWriter *writer, const RowRun *run, const double *predictions,
                           Error *error);
void answer_writer_close(AnswerWriter *writer);

#endif
