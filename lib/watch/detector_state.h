/* All that a detector keeps, and what it is told beside each value. */
#ifndef ESN_WATCH_DETECTOR_STATE_H
#define ESN_WATCH_DETECTOR_STATE_H

#include <string.h>

#include "watch/evidence.h"
#include "watch/onset.h"
#include "watch/regression.h"
#include "watch/rhythm.h"

/* A row is learned this much later, so that the start of a fault is not taken for normal. */
enum { LESSON_DELAY = 32 };

typedef struct {
    double terms[TERMS], wanted, clues[CLUE_COUNT];
} Lesson;

/* Start from {0}. */
typedef struct {
    uint64_t age;          /* values so far */
    uint64_t healthy_from; /* the age from which lessons are worth learning */
    uint64_t settled_at;   /* the age up to which even faults are learned */
    uint64_t shifted_rows; /* of the strong lean under way */
    double held_shifts;    /* the leans of late that went on for long */
    uint32_t fault_rows, leaning_rows;
    uint64_t event_rows; /* since its event began, */
    int64_t event_tick;  /* and when that was */
    double taps[TAPS], mean_terms[TERMS];
    double bias, lean, size; /* of the last errors; in the last two, each is clipped */
    double usual;            /* by the rhythm, when it last knew */
    Onset onset;
    Regression regression;
    Evidence evidence;
    Lesson lessons[LESSON_DELAY];
    Rhythm rhythm;
} Detector;

typedef struct {
    Moment moment;
    Bar bar;
    bool in_event; /* an earlier alarm's event is still open */
    bool resumes;  /* after a gap, so the last values say nothing of this one */
    bool stepped;  /* it dwells on its values, as a switch or a setpoint does */
} Scene;

/* After one change has become normal, more may well be, as when a machine goes on and off. */
static inline bool is_settling(const Detector *detector)
{
    return detector->age < detector->settled_at;
}

/* The last rows were faulty, and are not to be learned. */
static inline void detector_distrust(Detector *detector)
{
    detector->healthy_from = detector->age + 1;
}

/* The last errors say nothing of the rows to come. */
static inline void detector_forget_errors(Detector *detector)
{
    detector->bias = detector->lean = 0;
    detector->size = detector->evidence.usual[CLUE_ERROR].distance;
    memset(detector->mean_terms, 0, sizeof detector->mean_terms);
}

#endif
