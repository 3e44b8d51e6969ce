#include "cli/fit_report.h"

#include <math.h>

#include "cli/model_options.h"
#include "fit/bands.h"

enum { MOST_OUTPUTS_SHOWN = 48 };

/* Inputs whose rms passes this drive the default units to their limits. */
#define LARGE_INPUT 10

static void say(const Reporter *reporter, Buffer *line)
{
    if (!line->failed)
        report_warning(reporter, "%.*s", (int)line->length, line->data);
    line->length = 0;
}

static void add_rival(Buffer *line, const char *name, double error, double deviation)
{
    if (!isnan(error))
        buffer_printf(line, ", %s %.3g", name, error / deviation);
}

static void add_errors(Buffer *line, const OutputErrors *errors)
{
    if (!(errors->deviation > 0)) {
        buffer_add_text(line, ": the target is constant");
        return;
    }
    bool held_out = !isnan(errors->held_out);
    double error = held_out ? errors->held_out : errors->training;
    buffer_printf(line, ": %s NRMSE %.3g (RMSE %.4g)", held_out ? "held-out" : "training",
                  error / errors->deviation, error);
    add_rival(line, "linear", errors->linear, errors->deviation);
    add_rival(line, "persistence", errors->persistence, errors->deviation);
    if (held_out && error >= errors->deviation)
        buffer_add_text(line, "; that is no better than the mean, so check the inputs, and --na");
}

/* Over all the classes' scores together. */
static OutputErrors pool_errors(const Readout *readout)
{
    OutputErrors sum = {.persistence = NAN};
    for (const OutputErrors *errors = readout->errors;
         errors < readout->errors + readout->output_count; errors++) {
        sum.deviation += errors->deviation * errors->deviation;
        sum.training += errors->training * errors->training;
        sum.held_out += errors->held_out * errors->held_out;
        sum.linear += errors->linear * errors->linear;
    }
    return (OutputErrors){sqrt(sum.deviation), sqrt(sum.training), sqrt(sum.held_out),
                          sqrt(sum.linear), NAN};
}

static void report_errors(const Reporter *reporter, const Readout *readout, Buffer *line)
{
    const Goal *goal = &readout->goal;
    size_t count = goal_output_count(goal);
    for (size_t i = 0; i < count && i < MOST_OUTPUTS_SHOWN; i++) {
        uint32_t horizon = goal->horizons[i % goal->horizon_count];
        buffer_add_text(line, QUOTED(goal->targets[i / goal->horizon_count].column.name));
        if (horizon > 0)
            buffer_printf(line, " at horizon %u", horizon);
        if (goal->classify)
            buffer_printf(line, ", scores of %zu classes", readout->labels.count);
        OutputErrors errors = goal->classify ? pool_errors(readout) : readout->errors[i];
        add_errors(line, &errors);
        say(reporter, line);
    }
    if (count > MOST_OUTPUTS_SHOWN)
        report_warning(reporter, "esn-info shows the errors of the other %zu outputs",
                       count - MOST_OUTPUTS_SHOWN);
}

/* A band's record comes from rows that it had not yet learned from. */
static void report_bands(const Reporter *reporter, const Spec *spec, const Readout *readout,
                         Buffer *line)
{
    const Goal *goal = &readout->goal;
    Bands bands = goal_bands(goal);
    for (size_t i = 0; i < readout->band_count && i < MOST_OUTPUTS_SHOWN; i++) {
        const Target *target = &goal->targets[i / bands.count];
        const Band *band = &bands.at[i % bands.count];
        const BandRecord *record = &readout->bands[i].record;
        buffer_printf(line, "%s at horizon %u", QUOTED(target->column.name), band->nearest);
        if (band->count > 1)
            buffer_printf(line, "-%u", band->furthest);
        if (record->rows == 0)
            buffer_add_text(line, ": too few rows to tell its error");
        else
            buffer_printf(line, ": held-out RMSE %.4g", sqrt(record->squares / record->rows));
        if (target->input != NOT_AN_INPUT && record->persistence_absolute > 0) {
            buffer_printf(line, "; absolute error %.3g of persistence's",
                          record->absolute / record->persistence_absolute);
            if (spec->outlook.season_count > 0 && record->naive_absolute > 0)
                buffer_printf(line, ", %.3g of the last season's",
                              record->absolute / record->naive_absolute);
        }
        say(reporter, line);
    }
}

static const char *penalty_meaning(const Readout *readout)
{
    Penalty penalty = readout->penalty; /* the weakest of any band */
    for (size_t i = 0; i < readout->by_band.count; i++)
        for (PenaltyGroup group = 0; group < GROUP_COUNT; group++)
            penalty.on[group] = fmin(penalty.on[group], readout->by_band.at[i].on[group]);
    if (!isinf(penalty.on[GROUP_UNITS]))
        return "";
    return isinf(penalty.on[GROUP_TAPS])
               ? " (units and taps are all left out, so nothing was learned)"
               : " (the units are left out, so the model is linear)";
}

/* The first taps hold the inputs as the units see them. */
static void warn_of_raw_input(const Reporter *reporter, const Spec *spec, const Readout *readout)
{
    for (size_t i = 0; spec->recipe.taps > 0 && i < spec->input_count; i++) {
        size_t tap = readout->blocks.at[BLOCK_TAPS].first + i;
        double mean = readout->feature_means[tap];
        double size = sqrt(mean * mean + readout->feature_variances[tap]);
        if (spec->inputs[i].seen.count == 0 && size > LARGE_INPUT) {
            report_warning(reporter,
                           "input %s is unscaled and about %.3g in size, but the units need about "
                           "1; make the spec with esn-gen --calibrate",
                           QUOTED(spec->inputs[i].column.name), size);
            return;
        }
    }
}

void fit_report(const Reporter *reporter, const Trainer *trainer, const Readout *readout)
{
    Buffer line = {0};
    trainer_add_counts(trainer, &line);
    say(reporter, &line);
    const Spec *spec = trainer->options.spec;
    if (readout && readout->bands) {
        report_bands(reporter, spec, readout, &line);
    } else if (readout) {
        buffer_add_text(&line, readout->loop.order > 0 ? "fitted to free runs: " : "penalties: ");
        penalties_add_text(&line, readout);
        buffer_add_text(&line, penalty_meaning(readout));
        say(reporter, &line);
        report_errors(reporter, readout, &line);
    }
    if (readout && readout->goal.classify && spec->outlook.season_count > 0)
        report_warning(reporter, "labels take no account of seasons; leave out --season");
    if (readout)
        warn_of_raw_input(reporter, spec, readout_parts(readout));
    buffer_free(&line);
}
