/* Reads a spec's inputs, and their time, from the records of a text. */
#ifndef ESN_FLOW_INPUT_READER_H
#define ESN_FLOW_INPUT_READER_H

#include "fit/goal.h"
#include "record/time_reader.h"
#include "reservoir/input_stage.h"

/* Start from {0}. */
typedef struct {
    const Spec *spec;
    Records records; /* without fields if the text is empty */
    size_t *slots;
    TimeReader time;
    double *values; /* of the record at hand; NaN is missing */
} InputReader;

/* `more` are other columns that will be looked for, or NULL. Close it even if this fails. */
bool input_reader_open(InputReader *reader, const Spec *spec, Input *input,
                       const TextOptions *options, const TextList *more, Error *error);
/* Makes it read the inputs of `spec` from `records`, which are open. */
bool input_reader_bind(InputReader *reader, const Spec *spec, Error *error);
/* Opens `time`, for a text that is not empty. */
bool input_reader_want_time(InputReader *reader, Error *error);
void input_reader_close(InputReader *reader);

/* Does this record name none of the inputs, and belong to somebody else? */
bool input_reader_foreign(const InputReader *reader);
/* Sets one of `values`. One that the spec forbids to be missing is an ERROR_ROW if `needed`. */
bool input_reader_value(InputReader *reader, size_t input, bool needed, Error *error);
bool input_reader_values(InputReader *reader, bool needed, Error *error);
/* Is that value missing only because the spec does not believe it? */
bool input_reader_met_glitch(const InputReader *reader, size_t input);

/* Gives each input's slot. Refuses two inputs that are one column. The caller names the file. */
bool inputs_bind(const Spec *spec, Fields *fields, size_t *slots, Error *error);

/*
 * NaN when missing. A mode gives its index, which is past the last if it is unknown. A value too
 * large for the reservoir is an ERROR_ROW.
 */
bool input_read(const SpecInput *input, const Fields *fields, size_t slot, double *value,
                Error *error);
/* NaN when missing. What is too large as an input is no true value either, but an ERROR_ROW. */
bool target_read(const Spec *spec, const Target *target, const Fields *fields, size_t slot,
                 double *value, Error *error);

/* fields_keep_apart for all that a model knows to be different columns. `goal` may be NULL. */
bool columns_keep_apart(const Spec *spec, const Goal *goal, Fields *fields, Error *error);

#endif
