/* Judges each value of one series by what it has learned from the earlier ones. */
#ifndef ESN_WATCH_DETECTOR_H
#define ESN_WATCH_DETECTOR_H

#include "watch/diagnosis.h"
#include "watch/evidence.h"
#include "watch/regression.h"
#include "watch/rhythm.h"

/* A row is learned this much later, so that the start of a fault is not taken for normal. */
enum { LESSON_DELAY = 32 };

typedef struct {
    double terms[TERMS], wanted, signals[SIGNAL_COUNT];
} Lesson;

/* Start from {0}. */
typedef struct {
    uint64_t age;          /* values so far */
    uint64_t healthy_from; /* the age from which lessons are worth learning */
    uint64_t settled_at;   /* the age up to which even faults are learned */
    uint64_t shifted_rows;
    double held_shifts; /* of late */
    uint32_t fault_rows, leaning_rows;
    int64_t fault_tick; /* when the fault began */
    double taps[TAPS], mean_terms[TERMS];
    double bias, lean, size; /* of the last errors; in the last two, each is clipped */
    double usual;            /* by the rhythm, when it last knew */
    Diagnosis diagnosis;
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

Verdict detector_step(Detector *detector, double value, Scene scene);
/* The last rows were faulty after all. */
void detector_distrust(Detector *detector);

/* For one that was read from a file. */
bool detector_is_sound(const Detector *detector, bool timed);

#endif
