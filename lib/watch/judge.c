#include "watch/judge.h"

#include "clock/civil.h"

/* In deviations. */
#define LEAN_BEGINS 4.0
#define LEAN_ENDS 3.5
#define LEAN_HOLDS 5.0
#define FAR_VALUE 6.0
#define ODD_VALUE 1.5
#define FAR_ERROR 2.5
#define LARGE_SIZE 3.0

#define HABIT 2.5 /* the third, though the first two have faded a little */

enum { LONGEST_LEAN = 100, SETTLING_ROWS = 3000 };

static Cause first_cause(const Detector *detector, const Observation *row, const Weight *weight)
{
    bool failed_to_move =
        fabs(row->value - detector->taps[0]) < fabs(row->lesson.terms[TERM_RHYTHM]) * row->spread;
    if (detector->shifted_rows > 0)
        return CAUSE_SHIFT;
    if (weight->sudden)
        return failed_to_move ? CAUSE_HOUR : CAUSE_SPIKE;
    if (weight->most_surprising == CLUE_SHAPE)
        return CAUSE_HOUR;
    return weight->most_surprising == CLUE_SIZE && weight->deviations[CLUE_BIAS] < LEAN_HOLDS
               ? CAUSE_NOISE
               : CAUSE_SHIFT;
}

static Onset first_onset(const Detector *detector, const Observation *row, const Weight *weight)
{
    Cause cause = first_cause(detector, row, weight);
    bool returns = fabs(standardised(row, row->forecast)) > USUAL_VALUE &&
                   fabs(row->lesson.wanted) < USUAL_VALUE;
    return (Onset){row->forecast - detector->usual,
                   cause == CAUSE_SPIKE && !returns ? row->value - row->forecast : 0,
                   .cause = (uint16_t)cause};
}

/* A shift that holds is news even if its like is in the books, unless it keeps coming back. */
static bool has_just_held(Detector *detector, double lean, double error)
{
    smooth(&detector->held_shifts, 0, FORGOTTEN_AFTER);
    if (lean <= LEAN_HOLDS)
        detector->shifted_rows = 0;
    /* The wake of a spike leans too, but its errors no longer do. */
    return lean > LEAN_HOLDS && error / detector->lean > 0.5 &&
           ++detector->shifted_rows == TELLING_ROWS && ++detector->held_shifts < HABIT &&
           !is_settling(detector);
}

/* Within an event, much less than an alarm keeps a fault going. */
static bool goes_on(const Detector *detector, const Observation *row, const Weight *weight,
                    Cause cause, double lean)
{
    const Onset *onset = &detector->onset;
    bool scattered = weight->deviations[CLUE_SIZE] > LARGE_SIZE;
    if ((cause == CAUSE_NOISE && scattered) ||
        (cause == CAUSE_HOUR &&
         (weight->deviations[CLUE_SHAPE] > LEAN_ENDS ||
          (detector->fault_rows > 0 && fabs(row->value - row->usual) > row->spread))))
        return true;
    if (detector->fault_rows == 0)
        return lean > LEAN_BEGINS;
    return lean > LEAN_ENDS || fabs(row->lesson.wanted) > FAR_VALUE ||
           (cause != CAUSE_SPIKE && scattered) ||
           (onset->cause == CAUSE_SHIFT && onset_is_away(onset, row->value - detector->usual));
}

/* A fault cannot outlast what was learned before it, for then it has the better claim. */
static bool has_lasted(const Detector *detector, Moment moment)
{
    uint64_t rows = detector->event_rows;
    return rows >= LONGEST_FAULT_ROWS || rows > detector->regression.learned ||
           (moment.timed && rows >= WARM_UP_ROWS &&
            (double)moment.tick - (double)detector->event_tick >= SECONDS_PER_DAY);
}

Judgement judge_row(Detector *detector, const Observation *row, Scene scene)
{
    Onset *onset = &detector->onset;
    const double *clues = row->lesson.clues;
    Weight weight = evidence_weigh(&detector->evidence, clues, row->doubt, (double)detector->age,
                                   scene.stepped, scene.bar);
    double lean = evidence_lean(&detector->evidence, detector->lean, row->doubt);
    Judgement judgement = {lesser(weight.surprise, weight.novelty), weight.novelty,
                           .expected = row->forecast};
    if (has_just_held(detector, lean, clues[CLUE_ERROR]))
        judgement.score = greater(judgement.score, 1);
    bool alarming = judgement.score >= 1;

    if (alarming && (!scene.in_event || (detector->fault_rows == 0 && onset->rows >= TELLING_ROWS)))
        *onset = first_onset(detector, row, &weight);
    else if (scene.in_event)
        onset_revise(onset, row->value - detector->usual,
                     weight.deviations[CLUE_ERROR] > FAR_ERROR ? clues[CLUE_ERROR] : 0);
    judgement.cause = onset_cause(onset, isnan(row->usual) || fabs(row->lesson.wanted) > ODD_VALUE);
    judgement.fault =
        alarming || (scene.in_event && goes_on(detector, row, &weight, judgement.cause, lean));

    if (!scene.in_event) {
        detector->event_rows = 0;
        detector->event_tick = scene.moment.tick;
    }
    detector->event_rows++;
    detector->fault_rows = judgement.fault ? detector->fault_rows + 1 : 0;
    /* A change that builds up must not be learned before it has had the chance to be new. */
    if (lean < LEAN_BEGINS / 2)
        detector->leaning_rows = 0;
    if (!is_settling(detector) && (detector->fault_rows > BRIEF_FAULT ||
                                   (lean > LEAN_BEGINS && detector->leaning_rows++ < LONGEST_LEAN)))
        detector_distrust(detector);
    judgement.accepted = judgement.fault && has_lasted(detector, scene.moment);
    return judgement;
}

/* To creep to a far level would swell the spread. Once there, the forecaster still holds. */
void judge_accept(Detector *detector, const Observation *row, Cause cause)
{
    Evidence *evidence = &detector->evidence;
    detector->fault_rows = 0;
    detector->leaning_rows = LONGEST_LEAN;
    bool again = is_settling(detector);
    detector->settled_at = detector->age + SETTLING_ROWS;
    /* The old spreads would take thousands of rows to grow, with alarms on the way. */
    for (Clue clue = 0; cause == CAUSE_NOISE && clue < CLUE_SHAPE; clue++)
        evidence->usual[clue].count = LESSON_DELAY;
    if (again || cause != CAUSE_SHIFT || fabs(row->lesson.wanted) <= FAR_VALUE)
        return;
    double level = 0;
    for (int i = 0; i < TAPS; i++)
        level += detector->taps[i] / TAPS;
    evidence->usual[CLUE_VALUE].mean = evidence->books[CLUE_VALUE].all.mean = level;
    detector_forget_errors(detector);
}
