/* From the targets that a user asks for to a goal whose columns are found in a text. */
#ifndef ESN_FLOW_GOAL_REQUEST_H
#define ESN_FLOW_GOAL_REQUEST_H

#include "base/limits.h"
#include "clock/duration.h"
#include "fit/goal.h"
#include "reservoir/spec.h"
#include "text/fields.h"

typedef struct {
    Extent from, to;
} ExtentRange;

enum { MAX_TIMED_HORIZONS = 256 };

typedef struct {
    TextList targets;
    uint32_t horizons[MAX_OUTPUTS]; /* ascending; none means 0 alone */
    size_t horizon_count;
    unsigned washout; /* UNSET takes the spec's */
    bool classify, per_row, keeps_glitches;
    Loss loss;
    bool loss_said; /* if not, sums may have any */
    Limits limits;
    ExtentRange timed_horizons[MAX_TIMED_HORIZONS];
    size_t timed_count;
    Extent timed_washout;
} GoalRequest;

/* Keeps a range with a time in it for later. */
bool goal_request_add_horizons(GoalRequest *request, ExtentRange range, Error *error);
/* Turns the times into rows, which needs a spec with a step. */
bool goal_request_in_rows(GoalRequest *request, const Spec *spec, Error *error);

/* Is every horizon above 0? */
bool goal_request_is_ahead(const GoalRequest *request);
/* What can be refused before any input is read. */
bool goal_request_check(const GoalRequest *request, Error *error);
/* `goal` starts from {0}. Its columns stay as typed until goal_bind. */
bool goal_from_request(Goal *goal, GoalRequest *request, const Spec *spec, Error *error);
/* The limits that sums hold become the goal's, unless others are asked for. The caller names the
 * file. */
bool goal_take_limits(Goal *goal, const GoalRequest *request, Limits summed, Error *error);

/* Refuses a target that is an input at horizon 0. */
bool target_check_horizon(const Target *target, const Goal *goal, Error *error);
/*
 * Gives each target's slot. The first text settles the columns and shows which are inputs; one
 * that is an input at horizon 0 is refused. The caller names the file.
 */
bool goal_bind(Goal *goal, const Spec *spec, Fields *fields, size_t *slots, Error *error);

#endif
