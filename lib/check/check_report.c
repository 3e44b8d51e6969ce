#include "check/check_report.h"

#include <inttypes.h>
#include <math.h>

#include "check/bound.h"

#define LOST_WINDOW_SHARE 0.5
#define UNWASHED_DISTANCE 0.1

static const char *const verdict_names[] = {
    [VERDICT_FORGETS] = "forgets",
    [VERDICT_REMEMBERS] = "does not forget",
    [VERDICT_DIVERGES] = "diverges",
    [VERDICT_UNDECIDED] = "undecided",
};

static void add_subject(Summary *summary, const CheckReport *report)
{
    const Spec *spec = report->spec;
    const Findings *findings = &report->findings;
    summary_heading(summary, "Reservoir");
    summary_text(summary, "kind", "kind", kind_names[spec->recipe.kind]);
    summary_count(summary, "units", "units", spec->recipe.units);
    summary_count(summary, "layers", "layers",
                  spec->recipe.layers == UNSET ? NAN : (double)spec->recipe.layers);
    summary_count(summary, "washout", "washout", spec->washout);
    summary_heading(summary, report->file ? "Input" : "Input: uniform noise on [-1, 1]");
    summary_text(summary, "file", "file", report->file);
    summary_count(summary, "rows", "rows", (double)findings->rows);
    summary_count(summary, "out_of_range", "values outside [-1, 1]",
                  recipe_is_papers(&spec->recipe) ? (double)findings->values_out_of_range : NAN);
}

static void add_dynamics(Summary *summary, const Findings *findings)
{
    summary_heading(summary, "Measured: two starts on the same input");
    summary_text(summary, "verdict", "verdict", verdict_names[findings->verdict]);
    summary_count(summary, "trials", "trials that converged", (double)findings->trials);
    summary_number(summary, "forget_rows_mean", "rows to come 1000 times closer",
                   findings->mean_rows_to_forget);
    summary_count(summary, "forget_rows_max", "  in the slowest trial",
                  findings->most_rows_to_forget);
    summary_number(summary, "distance_at_washout", "distance after the washout",
                   findings->distance_at_washout);
    summary_number(summary, "distance_left", "distance at the end", findings->distance_left);
    if (!isnan(findings->dead_units))
        summary_heading(summary, "Measured: units");
    summary_count(summary, "saturated_units", "saturated", findings->saturated_units);
    summary_count(summary, "dead_units", "dead", findings->dead_units);
}

static void add_capacity(Summary *summary, const Capacity *capacity, const Spec *spec)
{
    summary_heading(summary, "Measured: memory capacity, on noise");
    summary_number(summary, "memory_capacity", "past values that the units recall",
                   capacity->total);
    summary_count(summary, "delays", "delays tried for each input",
                  capacity->skipped ? NAN : (double)capacity->delays);
    summary_text(summary, "capacity_skipped", "skipped", capacity->skipped);
    size_t taps = spec_blocks(spec).at[BLOCK_TAPS].size.width;
    summary_count(summary, "tap_delays", "past values in taps, not counted",
                  taps > 0 ? (double)(taps - spec_channel_count(spec)) : 0);
}

static void add_window(Summary *summary, const Findings *findings)
{
    if (!isnan(findings->closed_loop.rms))
        summary_heading(summary, "Measured: window error");
    summary_number(summary, "one_step_rms", "one step, rms", findings->one_step.rms);
    summary_number(summary, "one_step_max", "one step, largest", findings->one_step.largest);
    summary_number(summary, "closed_loop_rms", "closed loop, rms", findings->closed_loop.rms);
    summary_number(summary, "closed_loop_max", "closed loop, largest",
                   findings->closed_loop.largest);
    summary_number(summary, "window_rms", "the window itself, rms", findings->window.rms);
}

/* Eq. 17 bounds one step at any size. The closed loop's bound also needs the condition on n. */
static void add_guarantee(Summary *summary, const CheckReport *report)
{
    const Recipe *recipe = &report->spec->recipe;
    const char *exclusion = bound_exclusion(recipe);
    if (!exclusion && report->findings.values_out_of_range > 0)
        exclusion = "the theorem is about inputs in [-1, 1]";
    double fewest = NAN, one_step = NAN;
    if (!exclusion) {
        Theorem theorem = {.memory = recipe->memory,
                           .inputs = (double)spec_channel_count(report->spec),
                           .delta = report->delta};
        fewest = bound_fewest_units(&theorem);
        one_step = bound_decoder_error(&theorem, recipe->units);
    }
    bool met = recipe->units >= fewest;
    summary_heading(summary, "Guaranteed by Theorem IV.4");
    summary_text(summary, "no_guarantee", "nothing", exclusion);
    summary_number(summary, "delta", "except with probability", exclusion ? NAN : report->delta);
    summary_number(summary, "one_step_bound", "one step, at most", one_step);
    summary_count(summary, "min_units", "units to cover the closed loop", fewest);
    summary_flag(summary, "condition_met", "has that many", exclusion ? NAN : (double)met);
    summary_number(summary, "closed_loop_bound", "closed loop, at most",
                   met ? recipe->memory * one_step : NAN);
}

void check_report_add(Summary *summary, const CheckReport *report)
{
    add_subject(summary, report);
    add_dynamics(summary, &report->findings);
    add_capacity(summary, &report->capacity, report->spec);
    add_window(summary, &report->findings);
    if (summary->json || recipe_is_papers(&report->spec->recipe))
        add_guarantee(summary, report);
    summary_end(summary);
}

static const char *remedy_for(const CheckReport *report)
{
    const Recipe *recipe = &report->spec->recipe;
    if (!recipe_is_papers(recipe))
        return "make it with a lower --gain";
    if (report->findings.values_out_of_range > 0)
        return "make it with --calibrate on data that spans these inputs";
    return recipe->decoder == DECODER_FITTED
               ? "make it with more --units, a smaller --weight-scale, or --kind window"
               : "make it with more --units, --decoder exact, or --kind window";
}

static void warn_of_weakness(const CheckReport *report, const Reporter *reporter)
{
    const Findings *findings = &report->findings;
    if (findings->window.rms > 0 &&
        findings->closed_loop.rms > LOST_WINDOW_SHARE * findings->window.rms)
        report_warning(reporter, "the decoder loses much of the window; %s", remedy_for(report));
    if (2 * findings->saturated_units > report->spec->recipe.units)
        report_warning(reporter, "most units are saturated, and tell a readout little; use esn-gen "
                                 "--calibrate on data like this, or smaller scales");
    if (findings->distance_at_washout > UNWASHED_DISTANCE && !recipe_pools(&report->spec->recipe))
        report_warning(reporter,
                       "the start still shows after the washout of %" PRIu32
                       " rows; use esn-fit --washout %.0f",
                       report->spec->washout, findings->most_rows_to_forget);
}

bool check_report_judge(const CheckReport *report, const Reporter *reporter, Error *error)
{
    const Findings *findings = &report->findings;
    if (findings->verdict == VERDICT_DIVERGES)
        return FAIL(error, "the reservoir diverges at row %" PRIu64 "; %s", findings->rows,
                    remedy_for(report));
    if (findings->verdict == VERDICT_REMEMBERS)
        return FAIL(error,
                    "the reservoir does not forget its start: two starts went %" PRIu64
                    " rows without halving their distance; %s",
                    echo_state_patience(report->spec), remedy_for(report));
    if (findings->verdict == VERDICT_UNDECIDED)
        return FAIL(error,
                    "the reservoir was not seen to forget its start in %" PRIu64
                    " rows, and its washout is %" PRIu32 "; %s",
                    findings->rows, report->spec->washout,
                    report->file ? "give a longer file, or none" : "raise --rows, or leave it out");
    warn_of_weakness(report, reporter);
    return true;
}
