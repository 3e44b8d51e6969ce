#include "glitch/screen.h"

#include <math.h>

#include "base/memory.h"
#include "reservoir/plain_running.h"

enum { ROWS_PER_SPOILED = 4, RESPONSE_ROWS = 3 };

typedef struct {
    Trail trail;
    Stall stall;
} KeyColumn;

typedef struct {
    uint64_t spoiled_until, blank_until, explained_until; /* ages */
    KeyColumn columns[];
} ScreenedKey;

static size_t column_count(const Spec *spec, const Goal *goal)
{
    return spec->input_count + (goal->classify ? 0 : goal->target_count);
}

size_t screen_key_bytes(const Spec *spec, const Goal *goal)
{
    return sizeof(ScreenedKey) + column_count(spec, goal) * sizeof(KeyColumn);
}

bool screen_open(Screen *screen, const Spec *spec, const Goal *goal, bool keeps_all, Error *error)
{
    size_t count = column_count(spec, goal);
    *screen =
        (Screen){spec, goal, keeps_all, .columns = allocate(count, sizeof(ScreenedColumn), error),
                 .values = allocate(count, sizeof(double), error)};
    if (!screen->columns || !screen->values)
        return false;
    screen->last_targets = screen->values + spec->input_count;
    return true;
}

void screen_close(Screen *screen)
{
    free(screen->columns);
    free(screen->values);
}

/* The goal learns which targets are inputs from the first text, after the screen is opened. */
static void mark_targets(Screen *screen)
{
    size_t first = screen->spec->input_count;
    for (size_t i = first; i < column_count(screen->spec, screen->goal); i++) {
        uint32_t input = screen->goal->targets[i - first].input;
        screen->columns[input == NOT_AN_INPUT ? i : input].is_target = true;
    }
}

static bool was_calibrated(const Screen *screen, size_t column, double value)
{
    const Moments *seen = &screen->spec->inputs[column].seen;
    return seen->count > 0 && value >= seen->low && value <= seen->high;
}

/*
 * Calibration has seen the floods that are yet to come here, unless a few such values made up all
 * its variance. And what follows the jump of a mere input is just what there is to learn.
 */
static double benefit_of_doubt(const Screen *screen, size_t column, double value)
{
    if (column >= screen->spec->input_count)
        return 1;
    const Moments *seen = &screen->spec->inputs[column].seen;
    bool usual = was_calibrated(screen, column, value) &&
                 (value - seen->mean) * (value - seen->mean) < seen->squares / FEW_JUMPS;
    return !usual ? 1 : screen->columns[column].is_target ? 4 : INFINITY;
}

/* A season lengthens the washout, but not the reservoir's memory. */
static size_t memory_of(const Spec *spec)
{
    return spec->outlook.season_count > 0 ? min_size(spec->washout, spec->recipe.taps + 100)
                                          : spec->washout;
}

static double take(Screen *screen, ScreenedKey *key, const Row *row, TextPlace place, size_t column,
                   double value)
{
    Trail *trail = &key->columns[column].trail;
    if (screen->keeps_all) {
        *trail = isnan(value) ? *trail : (Trail){value, .started = true};
        return value;
    }
    Jumps *jumps = &screen->columns[column].jumps;
    double doubted = trail->doubted, more = benefit_of_doubt(screen, column, value);
    /* A machine that is switched off explains the jump of its output, and its standing still. */
    if (isinf(more) && trail->started && jumps_is_rare(jumps, (Jump){trail->believed, .to = value}))
        key->explained_until = row->age + RESPONSE_ROWS;
    bool explained = row->age < key->explained_until && column >= screen->spec->input_count;
    Belief belief = jumps_add(jumps, trail, value, explained ? INFINITY : more, place);
    if (belief != VALUE_DOUBTED && !isnan(value))
        stalls_add(&screen->columns[column].stalls, &key->columns[column].stall, value,
                   explained ? INFINITY : jumps_usual(jumps), place);
    if (column < screen->spec->input_count) {
        screen->doubts_input |= trail->doubted_rows > 0;
        /* Real spikes are doubted until they have recurred, which must not cost all the rows. */
        if (belief == VALUE_ENDS_GLITCH && (screen->spoiled <= screen->rows / ROWS_PER_SPOILED ||
                                            !was_calibrated(screen, column, doubted)))
            key->spoiled_until = row->age + memory_of(screen->spec);
    }
    /* No row before the jump could have foretold those after it. */
    if (belief == VALUE_ENDS_JUMP && screen->columns[column].is_target)
        key->blank_until =
            row->age + goal_reach(screen->goal) + (screen->goal->banded ? LASTING_JUMP_ROWS : 0);
    return belief == VALUE_DOUBTED ? NAN : value;
}

/* An estimate cannot follow one key to a new level, and would lose the others in trying. */
static bool is_unfit(Screen *screen, const KeyColumn *own, size_t column, bool keyed)
{
    Jumps *jumps = &screen->columns[column].jumps;
    jumps->splits_keys = keyed && column >= screen->spec->input_count;
    return own->trail.doubted_rows > 0 ||
           (!own->stall.rests && stalls_is_stuck(&screen->columns[column].stalls, &own->stall)) ||
           (jumps->splits_keys && jumps_is_wild(jumps, (Jump){.to = own->trail.shift}));
}

Row screen_row(Screen *screen, void *key_state, const Row *row, const char *text_name,
               double *targets)
{
    const Spec *spec = screen->spec;
    const Goal *goal = screen->goal;
    ScreenedKey *key = key_state;
    TextPlace place = {text_name, row->line};
    if (screen->rows == 0)
        mark_targets(screen);
    screen->doubts_input = false;
    for (size_t i = 0; i < spec->input_count; i++) {
        double value = row->values ? row->values[i] : NAN;
        screen->values[i] =
            spec->inputs[i].form == INPUT_NUMBER ? take(screen, key, row, place, i, value) : value;
    }
    for (size_t i = 0; !goal->classify && i < goal->target_count; i++) {
        size_t column = goal->targets[i].input;
        if (column == NOT_AN_INPUT) {
            column = spec->input_count + i;
            targets[i] = take(screen, key, row, place, column, targets[i]);
        }
        const KeyColumn *own = &key->columns[column];
        screen->last_targets[i] = own->trail.started ? own->trail.believed : NAN;
        if (row->age < key->blank_until || is_unfit(screen, own, column, row->key.length > 0))
            targets[i] = NAN;
    }
    Row screened = *row;
    screened.values = row->values ? screen->values : NULL;
    screened.features =
        screen->doubts_input || row->age < key->spoiled_until ? NULL : row->features;
    screen->rows++;
    screen->spoiled += row->age >= goal->washout && row->features && !screened.features;
    return screened;
}

void screen_report(const Screen *screen, const Reporter *reporter)
{
    const Spec *spec = screen->spec;
    for (size_t i = 0; spec && i < column_count(spec, screen->goal); i++) {
        const Column *column = i < spec->input_count
                                   ? &spec->inputs[i].column
                                   : &screen->goal->targets[i - spec->input_count].column;
        jumps_report(&screen->columns[i].jumps, column->name, screen->columns[i].is_target,
                     reporter);
        stalls_report(&screen->columns[i].stalls, column->name, screen->columns[i].is_target,
                      reporter);
    }
}
