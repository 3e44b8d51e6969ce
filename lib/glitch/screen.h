/*
 * Keeps glitches, lone jumps and stuck targets out of a fit. The states were made before the row
 * came here, so a glitch in an input spoils them until it is forgotten, which takes a washout.
 */
#ifndef ESN_GLITCH_SCREEN_H
#define ESN_GLITCH_SCREEN_H

#include "fit/goal.h"
#include "format/row.h"
#include "glitch/jumps.h"
#include "glitch/stalls.h"
#include "reservoir/spec.h"

typedef struct {
    Jumps jumps;
    Stalls stalls;
    bool is_target;
} ScreenedColumn;

/* Start from {0}. */
typedef struct {
    const Spec *spec;
    const Goal *goal;
    bool keeps_all;
    ScreenedColumn *columns; /* the inputs, then the targets that are none */
    uint64_t rows, spoiled;
    /* Of the row at hand. */
    bool doubts_input;
    double *values;
    double *last_targets; /* the latest that were believed, or NaN */
} Screen;

/* What a key's state needs: a multiple of 8, and all zero when a sequence starts. */
size_t screen_key_bytes(const Spec *spec, const Goal *goal);
bool screen_open(Screen *screen, const Spec *spec, const Goal *goal, bool keeps_all, Error *error);
void screen_close(Screen *screen);

/*
 * Gives the row as a fit should see it: without features if they are spoiled, and with NaN for the
 * values in doubt, in `targets` too. Those are not read when classifying.
 */
Row screen_row(Screen *screen, void *key_state, const Row *row, const char *text_name,
               double *targets);

void screen_report(const Screen *screen, const Reporter *reporter);

#endif
