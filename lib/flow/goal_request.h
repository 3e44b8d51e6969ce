/* From the targets that a user asks for to a goal whose columns are found in a text. */
#ifndef ESN_FLOW_GOAL_REQUEST_H
#define ESN_FLOW_GOAL_REQUEST_H

#include "base/limits.h"
#include "fit/goal.h"
#include "reservoir/spec.h"
#include "text/fields.h"

typedef struct {
    TextList targets;
    uint32_t horizons[MAX_OUTPUTS]; /* ascending; none means 0 alone */
    size_t horizon_count;
    unsigned washout; /* UNSET takes the spec's */
    bool classify;
} GoalRequest;

/* What can be refused before any input is read. */
bool goal_request_check(const GoalRequest *request, Error *error);
/* `goal` starts from {0}. Its columns stay as typed until goal_bind. */
bool goal_from_request(Goal *goal, const GoalRequest *request, const Spec *spec, Error *error);

/*
 * Gives each target's slot. The first text settles the columns and shows which are inputs; one
 * that is an input at horizon 0 is refused. The caller names the file.
 */
bool goal_bind(Goal *goal, const Spec *spec, Fields *fields, size_t *slots, Error *error);

#endif
