#include "tune/verdict.h"

#include <math.h>

#include "base/memory.h"
#include "clock/civil.h"
#include "fit/bands.h"

/* Held-out rows, and forecasts among them that do not overlap. */
enum { FEWEST_ROWS = 200, FEWEST_FORECASTS = 10 };

/* A smaller gain is within the luck of the rows. */
#define LEAST_GAIN 0.02

typedef struct {
    double seconds;
    const char *rhythm, *last_time;
} NamedSeason;

static const NamedSeason named_seasons[] = {
    {SECONDS_PER_HOUR, "an hourly", "the same time an hour before"},
    {SECONDS_PER_DAY, "a daily", "the same time yesterday"},
    {7 * SECONDS_PER_DAY, "a weekly", "the same time last week"},
    {365.25 * SECONDS_PER_DAY, "a yearly", "the same time last year"},
};

static const NamedSeason *name_of(uint32_t period, double step)
{
    for (size_t i = 0; step > 0 && i < COUNT_OF(named_seasons); i++)
        if (round(named_seasons[i].seconds / step) == period)
            return &named_seasons[i];
    return NULL;
}

static const char *joint(size_t index, size_t count)
{
    return index == 0 ? "" : index + 1 < count ? ", " : " and ";
}

void seasons_add_words(Buffer *out, const OutlookSettings *outlook, double step)
{
    const uint32_t *periods = outlook->periods;
    size_t count = outlook->season_count, named = 0, said = 0;
    for (size_t i = 0; i < count; i++)
        named += name_of(periods[i], step) != NULL;
    for (size_t i = 0; i < count; i++) {
        const NamedSeason *name = name_of(periods[i], step);
        if (name)
            buffer_printf(out, "%s%s", joint(said++, named), name->rhythm);
    }
    buffer_add_text(out, count == 0 ? "no season" : named > 0 ? " rhythm" : "");
    if (named == count)
        return;
    buffer_printf(out, "%s%s of ", named > 0 ? ", and " : "",
                  count - named > 1 ? "cycles" : "a cycle");
    said = 0;
    for (size_t i = 0; i < count; i++)
        if (!name_of(periods[i], step))
            buffer_printf(out, "%s%u", joint(said++, count - named), periods[i]);
    buffer_add_text(out, " rows");
}

/* Summed over one target's horizons. */
typedef struct {
    double ours, last_value, last_season;
    double rows; /* of the horizon that has fewest */
} Tally;

static Tally tally_of(const Readout *readout, size_t target)
{
    size_t horizons = readout->goal.horizon_count;
    Tally tally = {.rows = (double)readout->rows};
    for (size_t i = target * horizons; i < (target + 1) * horizons; i++) {
        if (!readout->bands) {
            tally.ours += readout->errors[i].held_out;
            tally.last_value += readout->errors[i].persistence;
            continue;
        }
        const BandRecord *record = &readout_band_of(readout, i)->record;
        tally.ours += record->absolute / record->rows;
        tally.last_value += record->persistence_absolute / record->rows;
        tally.last_season += record->naive_absolute / record->rows;
        tally.rows = fmin(tally.rows, record->rows);
    }
    return tally;
}

/* Gives whether ours is clearly the lower. */
static bool add_comparison(Buffer *line, double ours, double rival)
{
    double gain = 1 - ours / rival;
    if (rival > 0)
        buffer_printf(line, "%.0f%% %s than", fmin(100 * fabs(gain), gain > 0 ? 99 : INFINITY),
                      gain > 0 ? "less" : "more");
    else
        buffer_add_text(line, "no less than");
    return gain >= LEAST_GAIN;
}

static void add_last_season(Buffer *out, const Spec *spec)
{
    const NamedSeason *name = name_of(spec->outlook.periods[0], spec->every);
    if (name)
        buffer_add_text(out, name->last_time);
    else
        buffer_printf(out, "the last cycle of %u rows", spec->outlook.periods[0]);
}

static void judge(Buffer *line, const Spec *spec, const Readout *readout, Tally tally)
{
    double enough = fmax(FEWEST_ROWS, FEWEST_FORECASTS * (double)goal_reach(&readout->goal));
    if (!(tally.rows >= enough) || isnan(tally.ours)) {
        buffer_add_text(line, "warning: there is too little data to tell whether these forecasts "
                              "are any good; train on a longer history");
        return;
    }
    buffer_printf(line, "on rows that it had not learned from, the model's %s error is ",
                  readout->bands ? "absolute" : "rms");
    bool better = true;
    if (readout->bands && spec->outlook.season_count > 0) {
        better = add_comparison(line, tally.ours, tally.last_season);
        buffer_add_text(line, " that of ");
        add_last_season(line, spec);
        buffer_add_text(line, ", and ");
    }
    better &= add_comparison(line, tally.ours, tally.last_value);
    buffer_add_text(line, " that of the last value");
    if (better)
        return;
    buffer_add_text(line, "; warning: it is no better than such a naive forecast, so use that, "
                          "or add inputs that lead the target");
    if (readout->goal.loss == LOSS_SQUARED)
        buffer_add_text(line, "; if it has spikes or is mostly zero, try --loss absolute");
}

void verdict_report(const Reporter *reporter, const Spec *spec, const Readout *readout)
{
    const Goal *goal = &readout->goal;
    for (size_t i = 0; !goal->classify && i < goal->target_count; i++) {
        Buffer line = {0};
        if (goal->targets[i].input != NOT_AN_INPUT)
            judge(&line, spec, readout, tally_of(readout, i));
        else if (goal_reach(goal) > 0)
            buffer_add_text(&line, "its own past and seasons go unused; if it is measured when you "
                                   "forecast, add it to --inputs");
        if (!line.failed && line.length > 0)
            report_warning(reporter, "%s: %.*s", QUOTED(goal->targets[i].column.name),
                           (int)line.length, line.data);
        buffer_free(&line);
    }
}
