/* Where a model's rows lie: in seconds since 1970 or, without a time column, at row numbers. */
#ifndef ESN_FORECAST_TIMELINE_H
#define ESN_FORECAST_TIMELINE_H

#include "clock/stamp.h"
#include "fit/goal.h"
#include "reservoir/spec.h"

typedef struct {
    const TimeColumn *time; /* NULL where rows are counted */
    double step;
} Timeline;

/* Fails if the model has times, but never learned how far apart they are. */
bool timeline_open(Timeline *timeline, const Spec *spec, const Goal *goal, Error *error);

/*
 * Whole days are those of the local calendar, where a zone makes some longer. From a month's first
 * or last day, steps of about a month, or up to twelve, are its months.
 */
double timeline_after(const Timeline *timeline, double time, StampForm form, size_t steps);

/* An option's value: a time as the rows or ISO 8601 write it, or a row number. */
bool timeline_parse(const Timeline *timeline, const char *text, double *time, Error *error);

/* One layout for a whole column, since readers such as pandas take no other. */
typedef struct {
    StampForm form;
    bool fractions;
} TimeStyle;

TimeStyle timeline_style(const Timeline *timeline, double time, StampForm form);
/* ISO 8601: on the local clock if the rows are, and otherwise in UTC. Nothing for NaN. */
void timeline_add(Buffer *out, const Timeline *timeline, TimeStyle style, double time);
/* For a message. */
Quoted timeline_name(const Timeline *timeline, double time, StampForm form);

#endif
