#include "watch/detector.h"

#include "num/elementary.h"
#include "watch/judge.h"

/* In deviations. */
#define YOUNG_VALUE 10.0
#define ERROR_IN_AVERAGES 8.0 /* at most, so that a spike is no shift */

enum {
    OPENING_ROWS = LESSON_DELAY,
    FORECASTS_FROM = 16, /* the age from which errors show what is usual, */
    BOOKED_FROM = 48,    /* and what is possible */
    MATURE_ROWS = 2000,  /* from then on, ordinary rows are worth less trouble */
    MATURE_STRIDE = 5,   /* which divides none of the short rhythms */
    RESCALED_EVERY = 64,
};

/* Leverage is costly and only ever excuses an error, so it is found only where that matters. */
static void forecast(Detector *detector, Observation *row, bool resumes)
{
    double *terms = row->lesson.terms, *clues = row->lesson.clues;
    for (int i = 0; resumes && i < TAPS; i++)
        detector->taps[i] = row->value;
#pragma GCC unroll 8
    for (int i = 0; i < TAPS; i++)
        terms[i] = standardised(row, detector->taps[i]);
    terms[TERM_CONSTANT] = 1;
    if (!isnan(row->usual)) {
        if (detector->usual == 0)
            detector->onset.before -= row->usual;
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
    const Norm *errors = &detector->evidence.usual[CLUE_ERROR];
    clues[CLUE_ERROR] = error;
    if (detector->age < MATURE_ROWS || error * error > USUAL_VALUE * USUAL_VALUE * errors->variance)
        clues[CLUE_ERROR] /= sqrt(1 + regression_leverage(regression, terms));

    smooth(&detector->bias, error, BIAS_ROWS);

    if (errors->count > LESSON_DELAY)
        error = bounded(error, ERROR_IN_AVERAGES * (sqrt(errors->variance) + FINEST));
    smooth(&detector->lean, error, BIAS_ROWS);
    smooth(&detector->size, fabs(error), lesser((double)detector->age + 1, BIAS_ROWS));
    clues[CLUE_BIAS] = detector->bias;
    clues[CLUE_SIZE] = portable_log(detector->size + FINEST);
    /* The tiny addend keeps them from dwindling into slow, denormal numbers. */
#pragma GCC unroll 16
    for (int i = 0; i < TERMS; i++)
        detector->mean_terms[i] += (terms[i] + 1e-30 - detector->mean_terms[i]) / BIAS_ROWS;

    double bias = greater(fabs(detector->bias), fabs(detector->lean));
    if (bias * bias > USUAL_VALUE * USUAL_VALUE * detector->evidence.usual[CLUE_BIAS].variance)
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
    book_add(&evidence->books[CLUE_VALUE], lesson->clues[CLUE_VALUE], typical, true);
    if (age >= BOOKED_FROM)
        evidence_add_to_tail(evidence, lesson->clues[CLUE_ERROR], healthy);
    for (Clue clue = CLUE_ERROR; clue < CLUE_COUNT; clue++) {
        double value = lesson->clues[clue];
        if (age >= BOOKED_FROM && !isnan(value))
            book_add(&evidence->books[clue], value, typical, thorough);
        if (healthy && age >= FORECASTS_FROM && !isnan(value))
            norm_add(&evidence->usual[clue], value);
    }
    if (healthy && (thorough || is_settling(detector)))
        regression_learn(&detector->regression, lesson->terms, lesson->wanted);
}

static Judgement take(Detector *detector, double value, Scene scene)
{
    Norm *values = &detector->evidence.usual[CLUE_VALUE];
    double given = value;
    bool young = detector->age < WARM_UP_ROWS;
    /* With no alarms yet to keep a glitch out of the lessons, it is cut down to size. */
    if (young && detector->age >= OPENING_ROWS && values->variance > 0)
        value = values->mean + bounded(value - values->mean, YOUNG_VALUE * norm_spread(values));
    if (young && detector->age >= OPENING_ROWS)
        norm_add(values, value);
    Usual usual = rhythm_expect(&detector->rhythm, scene.moment);
    Observation row = {value, values->mean, norm_spread(values), .usual = usual.value};
    row.per_spread = 1 / row.spread;
    if (!young && detector->age % RESCALED_EVERY == 0)
        evidence_follow_spread(&detector->evidence, row.spread);

    /* A spike that is over would only upset the next forecasts. */
    const Onset *last = &detector->onset;
    if (detector->fault_rows > 0 && last->rows == 0 &&
        !onset_is_away(last, value - detector->usual))
        detector->taps[0] -= last->jump;
    forecast(detector, &row, scene.resumes);
    double tamed = row.mean + row.lesson.wanted * row.spread;
    row.lesson.clues[CLUE_VALUE] = given;
    row.lesson.clues[CLUE_SHAPE] =
        usual.fresh && !isnan(row.usual)
            ? rhythm_mismatch(&detector->rhythm, row.usual, tamed, row.spread)
            : NAN;

    Lesson *due = &detector->lessons[detector->age % LESSON_DELAY];
    if (detector->age >= LESSON_DELAY)
        learn_lesson(detector, due);
    *due = row.lesson;
    Judgement judgement = young ? (Judgement){.score = NAN} : judge_row(detector, &row, scene);

    if (!young && (detector->fault_rows < BRIEF_FAULT || is_settling(detector)))
        norm_add(values, value);
    if (!judgement.fault && detector->age >= OPENING_ROWS)
        rhythm_learn(&detector->rhythm, scene.moment, tamed, row.mean);
    double step = fabs(value - detector->taps[0]), *grain = &detector->evidence.grain;
    if (step > 0 && (*grain == 0 || step < *grain))
        *grain = step;
    detector->age++;

#pragma GCC unroll 8
    for (int i = TAPS - 1; i > 0; i--)
        detector->taps[i] = detector->taps[i - 1];
    detector->taps[0] = value;
    if (judgement.accepted)
        judge_accept(detector, &row, judgement.cause);
    return judgement;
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
        norm_add(&detector->evidence.usual[CLUE_VALUE], values[i]);
    }
    regression_start(&detector->regression);
    detector->age = 0;
    for (int i = 0; i < OPENING_ROWS; i++) {
        scene.resumes = i == 0;
        (void)take(detector, values[i], scene);
    }
}

Judgement detector_step(Detector *detector, double value, Scene scene)
{
    if (detector->age >= OPENING_ROWS)
        return take(detector, value, scene);
    detector->lessons[detector->age++].wanted = value;
    if (detector->age == OPENING_ROWS)
        open_with(detector, scene);
    return (Judgement){.score = NAN};
}

bool detector_is_sound(const Detector *detector, bool timed)
{
    bool sound = detector->onset.cause <= CAUSE_HOUR && rhythm_is_sound(&detector->rhythm, timed);
    for (Clue clue = 0; clue < CLUE_COUNT; clue++)
        sound &= detector->evidence.books[clue].count <= BOOK_ENTRIES;
    return sound;
}
