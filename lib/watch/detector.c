#include "watch/detector.h"

#include <string.h>

#include "clock/civil.h"
#include "num/elementary.h"

/* In deviations. */
#define LEAN_BEGINS 4
#define LEAN_ENDS 3.5
#define FAR_VALUE 6
#define ODD_VALUE 1.5
#define YOUNG_VALUE 10.0
#define FAR_ERROR 2.5
#define LARGE_SIZE 3.0
#define LEAN_HOLDS 5.0
#define USUAL_VALUE 2.0
#define ERROR_IN_AVERAGES 8.0 /* at most, so that a spike is no shift */

enum {
    OPENING_ROWS = LESSON_DELAY,
    FORECASTS_FROM = 16, /* the age from which errors show what is usual, */
    BOOKED_FROM = 48,    /* and what is possible */
    BRIEF_FAULT = 2,     /* rows; it is learned, so that bursts come to be expected */
    LONGEST_LEAN = 100,
    HABIT = 3,
    MATURE_ROWS = 2000, /* from then on, ordinary rows are worth less trouble */
    MATURE_STRIDE = 5,  /* which divides none of the short rhythms */

    SETTLING_ROWS = 3000,

};

/* One row on its way through. */
typedef struct {
    double value, mean, spread, per_spread;
    double usual; /* by the rhythm, or NaN */
    double forecast, doubt;
    Lesson lesson;
} Row;

static double standardised(const Row *row, double value)
{
    return bounded((value - row->mean) * row->per_spread, MOST_DEVIATIONS);
}

/* After one change has become normal, more may well be, as when a machine goes on and off. */
static bool is_settling(const Detector *detector)
{
    return detector->age < detector->settled_at;
}

/* Leverage is costly and only ever excuses an error, so it is found only where that could matter.
 */
static void forecast(Detector *detector, Row *row, bool resumes)
{
    double *terms = row->lesson.terms, *signals = row->lesson.signals;
    for (int i = 0; resumes && i < TAPS; i++)
        detector->taps[i] = row->value;
#pragma GCC unroll 8
    for (int i = 0; i < TAPS; i++)
        terms[i] = standardised(row, detector->taps[i]);
    terms[TERM_CONSTANT] = 1;
    if (!isnan(row->usual)) {
        if (detector->usual == 0)
            detector->diagnosis.before -= row->usual;
        else if (!resumes)
            terms[TERM_RHYTHM] =
                bounded((row->usual - detector->usual) / row->spread, MOST_DEVIATIONS);
        detector->usual = row->usual;
    }
    const Regression *regression = &detector->regression;
    double predicted = regression_predict(regression, terms);
    row->forecast = row->mean + predicted * row->spread;
    row->lesson.wanted = standardised(row, row->value);
    double error = resumes ? 0 : row->lesson.wanted - predicted;
    const Norm *errors = &detector->evidence.usual[SIGNAL_ERROR];
    signals[SIGNAL_ERROR] = error;
    if (detector->age < MATURE_ROWS || error * error > USUAL_VALUE * USUAL_VALUE * errors->variance)
        signals[SIGNAL_ERROR] /= sqrt(1 + regression_leverage(regression, terms));

    smooth(&detector->bias, error, BIAS_ROWS);

    if (errors->count > LESSON_DELAY)
        error = bounded(error, ERROR_IN_AVERAGES * (sqrt(errors->variance) + FINEST));
    smooth(&detector->lean, error, BIAS_ROWS);
    smooth(&detector->size, fabs(error), lesser((double)detector->age + 1, BIAS_ROWS));
    signals[SIGNAL_BIAS] = detector->bias;
    signals[SIGNAL_SIZE] = portable_log(detector->size + FINEST);
    /* The tiny addend keeps them from dwindling into slow, denormal numbers. */
#pragma GCC unroll 16
    for (int i = 0; i < TERMS; i++)
        detector->mean_terms[i] += (terms[i] + 1e-30 - detector->mean_terms[i]) / BIAS_ROWS;

    double bias = greater(fabs(detector->bias), fabs(detector->lean));
    if (bias * bias > USUAL_VALUE * USUAL_VALUE * detector->evidence.usual[SIGNAL_BIAS].variance)
        row->doubt = regression_leverage(regression, detector->mean_terms);
}

static void learn_lesson(Detector *detector, const Lesson *lesson)
{
    Evidence *evidence = &detector->evidence;
    uint64_t age = detector->age - LESSON_DELAY;
    bool thorough = age < MATURE_ROWS || age % MATURE_STRIDE == 0;
    bool healthy = age >= detector->healthy_from;
    /* A long stretch off the scale must not become the measure of all that follows. */
    bool typical = healthy || fabs(lesson->wanted) < MOST_DEVIATIONS;
    book_add(&evidence->books[SIGNAL_VALUE], lesson->signals[SIGNAL_VALUE], typical, true);
    for (Signal signal = SIGNAL_ERROR; signal < SIGNAL_COUNT; signal++) {
        double value = lesson->signals[signal];
        if (age >= BOOKED_FROM && !isnan(value))
            book_add(&evidence->books[signal], value, typical, thorough);
        if (healthy && age >= FORECASTS_FROM && !isnan(value))
            norm_add(&evidence->usual[signal], value);
    }
    if (healthy && (thorough || is_settling(detector)))
        regression_learn(&detector->regression, lesson->terms, lesson->wanted);
}

static Cause first_cause(const Detector *detector, const Row *row, const Weight *weight)
{
    bool failed_to_move =
        fabs(row->value - detector->taps[0]) < fabs(row->lesson.terms[TERM_RHYTHM]) * row->spread;
    if (detector->shifted_rows > 0)
        return CAUSE_SHIFT;
    if (weight->sudden)
        return failed_to_move ? CAUSE_HOUR : CAUSE_SPIKE;
    if (weight->most_surprising == SIGNAL_SHAPE)
        return CAUSE_HOUR;
    return weight->most_surprising == SIGNAL_SIZE && weight->deviations[SIGNAL_BIAS] < LEAN_HOLDS
               ? CAUSE_NOISE
               : CAUSE_SHIFT;
}

static Diagnosis first_diagnosis(const Detector *detector, const Row *row, const Weight *weight)
{
    Cause cause = first_cause(detector, row, weight);
    bool returns = fabs(standardised(row, row->forecast)) > USUAL_VALUE &&
                   fabs(row->lesson.wanted) < USUAL_VALUE;
    return (Diagnosis){row->forecast - detector->usual,
                       cause == CAUSE_SPIKE && !returns ? row->value - row->forecast : 0,
                       .cause = (uint16_t)cause};
}

/* A shift that holds is news even if its like is in the books, unless it keeps coming back. */
static bool has_just_held(Detector *detector, double lean, double error)
{
    smooth(&detector->held_shifts, 0, MEMORY_ROWS);
    if (lean <= LEAN_HOLDS)
        detector->shifted_rows = 0;
    /* The wake of a spike leans too, but its errors no longer do. */
    return lean > LEAN_HOLDS && error / detector->lean > 0.5 &&
           ++detector->shifted_rows == TELLING_ROWS && ++detector->held_shifts < HABIT;
}

/* Within an event, much less than an alarm keeps a fault going. */
static bool goes_on(const Detector *detector, const Row *row, const Weight *weight, Cause cause,
                    double lean)
{
    const Diagnosis *diagnosis = &detector->diagnosis;
    bool scattered = weight->deviations[SIGNAL_SIZE] > LARGE_SIZE;
    if ((cause == CAUSE_NOISE && scattered) ||
        (cause == CAUSE_HOUR &&
         (weight->deviations[SIGNAL_SHAPE] > LEAN_ENDS ||
          (detector->fault_rows > 0 && fabs(row->value - row->usual) > row->spread))))
        return true;
    if (detector->fault_rows == 0)
        return lean > LEAN_BEGINS;
    return lean > LEAN_ENDS || fabs(row->lesson.wanted) > FAR_VALUE ||
           (cause != CAUSE_SPIKE && scattered) ||
           (diagnosis->cause == CAUSE_SHIFT &&
            diagnosis_is_away(diagnosis, row->value - detector->usual));
}

/* A fault cannot outlast what was learned before it, for then it has the better claim. */
static bool has_lasted(const Detector *detector, Moment moment)
{
    uint32_t rows = detector->fault_rows;
    return rows >= LONGEST_FAULT_ROWS || rows > detector->regression.learned ||
           (moment.timed && rows >= WARM_UP_ROWS &&
            (double)moment.tick - (double)detector->fault_tick >= SECONDS_PER_DAY);
}

static Verdict judge(Detector *detector, const Row *row, Scene scene)
{
    Diagnosis *diagnosis = &detector->diagnosis;
    const double *signals = row->lesson.signals;
    Weight weight = evidence_weigh(&detector->evidence, signals, row->doubt, (double)detector->age,
                                   scene.stepped, scene.bar);
    double lean = evidence_lean(&detector->evidence, detector->lean, row->doubt);
    Verdict verdict = {lesser(weight.surprise, weight.novelty), weight.novelty,
                       .expected = row->forecast};
    if (has_just_held(detector, lean, signals[SIGNAL_ERROR]))
        verdict.score = greater(verdict.score, 1);
    bool alarming = verdict.score >= 1;

    if (alarming &&
        (!scene.in_event || (detector->fault_rows == 0 && diagnosis->rows >= TELLING_ROWS)))
        *diagnosis = first_diagnosis(detector, row, &weight);
    else if (scene.in_event)
        diagnosis_revise(diagnosis, row->value - detector->usual,
                         weight.deviations[SIGNAL_ERROR] > FAR_ERROR ? signals[SIGNAL_ERROR] : 0);
    verdict.cause =
        diagnosis_cause(diagnosis, isnan(row->usual) || fabs(row->lesson.wanted) > ODD_VALUE);
    verdict.fault =
        alarming || (scene.in_event && goes_on(detector, row, &weight, verdict.cause, lean));

    if (detector->fault_rows == 0)
        detector->fault_tick = scene.moment.tick;
    detector->fault_rows = verdict.fault ? detector->fault_rows + 1 : 0;
    /* A change that builds up must not be learned before it has had the chance to be new. */
    if (lean < LEAN_BEGINS / 2)
        detector->leaning_rows = 0;
    if (!is_settling(detector) && (detector->fault_rows > BRIEF_FAULT ||
                                   (lean > LEAN_BEGINS && detector->leaning_rows++ < LONGEST_LEAN)))
        detector_distrust(detector);
    verdict.accepted = has_lasted(detector, scene.moment);
    return verdict;
}

/* To creep to a `far` level would swell the spread. Once there, the forecaster still holds. */
static void take_as_normal(Detector *detector, bool far)
{
    Evidence *evidence = &detector->evidence;
    detector->fault_rows = 0;
    detector->leaning_rows = LONGEST_LEAN;
    bool again = is_settling(detector);
    detector->settled_at = detector->age + SETTLING_ROWS;
    if (!far || again)
        return;
    double level = 0;
    for (int i = 0; i < TAPS; i++)
        level += detector->taps[i] / TAPS;
    evidence->usual[SIGNAL_VALUE].mean = evidence->books[SIGNAL_VALUE].all.mean = level;
    detector->bias = detector->lean = 0;
    detector->size = evidence->usual[SIGNAL_ERROR].distance;
    memset(detector->mean_terms, 0, sizeof detector->mean_terms);
}

static Verdict take(Detector *detector, double value, Scene scene)
{
    Norm *values = &detector->evidence.usual[SIGNAL_VALUE];
    double given = value;
    bool young = detector->age < WARM_UP_ROWS;
    /* With no alarms yet to keep a glitch out of the lessons, it is cut down to size. */
    if (young && detector->age >= OPENING_ROWS && values->variance > 0)
        value = values->mean + bounded(value - values->mean, YOUNG_VALUE * norm_spread(values));
    if (young && detector->age >= OPENING_ROWS)
        norm_add(values, value);
    Usual usual = rhythm_expect(&detector->rhythm, scene.moment);
    Row row = {value, values->mean, norm_spread(values), .usual = usual.value};
    row.per_spread = 1 / row.spread;

    /* A spike that is over would only upset the next forecasts. */
    const Diagnosis *last = &detector->diagnosis;
    if (detector->fault_rows > 0 && last->rows == 0 &&
        !diagnosis_is_away(last, value - detector->usual))
        detector->taps[0] -= last->jump;
    forecast(detector, &row, scene.resumes);
    double tamed = row.mean + row.lesson.wanted * row.spread;
    row.lesson.signals[SIGNAL_VALUE] = given;
    row.lesson.signals[SIGNAL_SHAPE] =
        usual.fresh && !isnan(row.usual)
            ? rhythm_mismatch(&detector->rhythm, row.usual, tamed, row.spread)
            : NAN;

    Lesson *due = &detector->lessons[detector->age % LESSON_DELAY];
    if (detector->age >= LESSON_DELAY)
        learn_lesson(detector, due);
    *due = row.lesson;
    Verdict verdict = young ? (Verdict){.score = NAN} : judge(detector, &row, scene);

    if (!young && (detector->fault_rows < BRIEF_FAULT || is_settling(detector)))
        norm_add(values, value);
    if (!verdict.fault && detector->age >= OPENING_ROWS)
        rhythm_learn(&detector->rhythm, scene.moment, tamed, row.mean);
    double step = fabs(value - detector->taps[0]), *grain = &detector->evidence.grain;
    if (step > 0 && (*grain == 0 || step < *grain))
        *grain = step;
    detector->age++;

#pragma GCC unroll 8
    for (int i = TAPS - 1; i > 0; i--)
        detector->taps[i] = detector->taps[i - 1];
    detector->taps[0] = value;
    if (verdict.accepted)
        take_as_normal(detector,
                       verdict.cause == CAUSE_SHIFT && fabs(row.lesson.wanted) > FAR_VALUE);
    return verdict;
}

/* The first values set the scale, so those far beyond the rest are cut before any is learned. */
static void open_with(Detector *detector, Scene scene)
{
    enum { OUTLIERS = 2, RANGES = 3 };
    double values[OPENING_ROWS], sorted[OPENING_ROWS];
    for (int i = 0; i < OPENING_ROWS; i++) {
        int at = i;
        values[i] = detector->lessons[i].wanted;
        for (; at > 0 && sorted[at - 1] > values[i]; at--)
            sorted[at] = sorted[at - 1];
        sorted[at] = values[i];
    }

    double low = sorted[OUTLIERS], high = sorted[OPENING_ROWS - 1 - OUTLIERS];
    for (int i = 0; i < OPENING_ROWS; i++) {
        values[i] =
            greater(low - RANGES * (high - low), lesser(high + RANGES * (high - low), values[i]));
        norm_add(&detector->evidence.usual[SIGNAL_VALUE], values[i]);
    }
    regression_start(&detector->regression);
    detector->age = 0;
    for (int i = 0; i < OPENING_ROWS; i++) {
        scene.resumes = i == 0;
        (void)take(detector, values[i], scene);
    }
}

Verdict detector_step(Detector *detector, double value, Scene scene)
{
    if (detector->age >= OPENING_ROWS)
        return take(detector, value, scene);
    detector->lessons[detector->age++].wanted = value;
    if (detector->age == OPENING_ROWS)
        open_with(detector, scene);
    return (Verdict){.score = NAN};
}

void detector_distrust(Detector *detector)
{
    detector->healthy_from = detector->age + 1;
}

bool detector_is_sound(const Detector *detector, bool timed)
{
    bool sound =
        detector->diagnosis.cause <= CAUSE_HOUR && rhythm_is_sound(&detector->rhythm, timed);
    for (Signal signal = 0; signal < SIGNAL_COUNT; signal++)
        sound &= detector->evidence.books[signal].count <= BOOK_ENTRIES;
    return sound;
}
