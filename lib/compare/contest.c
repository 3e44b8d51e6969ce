#include "compare/contest.h"

#include <inttypes.h>
#include <math.h>

#include "base/memory.h"
#include "cli/summary.h"
#include "compare/contestant.h"
#include "flow/frame_source.h"

typedef struct {
    const ContestOptions *options;
    Contestant sides[SIDES];
    Input input;
    Records records;
    Misses *latest; /* a ring, with --last */
    uint64_t count; /* of records */
    Tally tally;
    KeyTable *sequences; /* the misses of each one's last row, if a readout pools */
} Contest;

static bool check_match(const Contest *contest, Error *error)
{
    const Contestant *old = &contest->sides[SIDE_OLD], *fresh = &contest->sides[SIDE_NEW];
    const Goal *goal = &contestant_readout(old)->goal, *other = &contestant_readout(fresh)->goal;
    double step = old->applier.spec.every, other_step = fresh->applier.spec.every;
    if (!goal_same_columns(goal, other))
        return FAIL(error, "the readouts have other targets or horizons; train the new one with "
                           "--like, or score each by itself");
    return step == other_step || step == 0 || other_step == 0 || goal_reach(goal) == 0 ||
           FAIL(error, "the readouts have other steps, so their horizons are other times; train "
                       "the new one with --like, or score each by itself");
}

/* The two read the same rows, so only the new one speaks of them. */
static bool open_sides(Contest *contest, Error *error)
{
    const ContestOptions *options = contest->options;
    TextList wanted = {0};
    bool ok = true;
    for (size_t side = 0; ok && side < SIDES; side++) {
        TextOptions text = *options->text;
        text.reporter = side == SIDE_NEW ? text.reporter : NULL;
        ApplierOptions applying = {options->readout_paths[side], .keys = options->keys,
                                   .max_memory = options->max_memory / SIDES,
                                   .reporter = text.reporter, .forecast.per_row = options->per_row};
        ok = contestant_open(&contest->sides[side], &applying, &text, options->rows_path, error) &&
             contestant_add_hints(&contest->sides[side], &wanted, error);
    }
    Records *records = &contest->records;
    ok = ok && check_match(contest, error) &&
         input_open(&contest->input, options->rows_path, error) &&
         expect_plain_text(&contest->input, error) &&
         records_open(records, &contest->input, options->text, &wanted,
                      &contest->sides[SIDE_NEW].applier.spec.markers, error);
    text_list_free(&wanted);
    for (size_t side = 0; ok && records->layout && side < SIDES; side++)
        ok = stepper_begin_fed(contest->sides[side].stepper, records->name, records->layout, error);
    return ok;
}

/* Several targets can be added up only in units of their own spread. */
static double unit_of(const Readout *readout, size_t target)
{
    double deviation = readout->errors[target * readout->goal.horizon_count].deviation;
    return readout->goal.target_count > 1 && deviation > 0 ? deviation : 1;
}

static Misses pair_misses(const Contest *contest)
{
    const Contestant *old = &contest->sides[SIDE_OLD], *fresh = &contest->sides[SIDE_NEW];
    Misses misses = {0};
    for (size_t i = 0; i < old->output_count; i++) {
        if (isnan(old->misses[i]) || isnan(fresh->misses[i]))
            continue;
        double unit = unit_of(contestant_readout(old), i / old->horizon_count);
        misses.count++;
        misses.sums[SIDE_OLD] += old->misses[i] / unit;
        misses.sums[SIDE_NEW] += fresh->misses[i] / unit;
    }
    return misses;
}

static void count_misses(void *context, void *kept)
{
    Contest *contest = context;
    Misses *misses = kept;
    unsigned last = contest->options->last;
    if (last == 0)
        tally_add(&contest->tally, *misses);
    else if (!contest->sequences || misses->count > 0)
        contest->latest[contest->count++ % last] = *misses;
    *misses = (Misses){0};
}

/* A readout that pools was trained for a sequence's last row, so only that one counts. */
static bool open_sequences(Contest *contest, Error *error)
{
    const Contestant *old = &contest->sides[SIDE_OLD], *fresh = &contest->sides[SIDE_NEW];
    if (!recipe_pools(&old->applier.spec.recipe) && !recipe_pools(&fresh->applier.spec.recipe))
        return true;
    /* Its entries are so much smaller that it evicts no key which a readout still has. */
    if (!(contest->sequences = keys_open(sizeof(Misses), fresh->sink.key_cap, NULL, error)))
        return false;
    keys_on_farewell(contest->sequences, count_misses, contest);
    return true;
}

static bool take_misses(Contest *contest, Error *error)
{
    const Contestant *fresh = &contest->sides[SIDE_NEW];
    Misses misses = pair_misses(contest);
    if (!contest->sequences) {
        count_misses(contest, &misses);
    } else if (fresh->age == 0 || misses.count > 0) {
        Misses *kept = keys_find(contest->sequences, fresh->key, error);
        if (!kept)
            return false;
        if (fresh->age == 0)
            count_misses(contest, kept);
        *kept = misses;
    }
    return true;
}

static bool read_rows(Contest *contest, Error *error)
{
    unsigned last = contest->options->last;
    ReadStatus status = READ_END;
    while (contest->records.layout &&
           (status = records_next(&contest->records, error)) == READ_OK) {
        for (size_t side = 0; side < SIDES; side++)
            if (!contestant_take(&contest->sides[side], contest->records.record, error))
                return false;
        if (!take_misses(contest, error))
            return false;
    }
    if (contest->sequences)
        keys_clear(contest->sequences);
    for (uint64_t i = contest->count - min_size(contest->count, last); i < contest->count; i++)
        tally_add(&contest->tally, contest->latest[i % last]);
    return status == READ_END;
}

static bool conclude(Contest *contest, Verdict *verdict, Error *error)
{
    const Goal *old = &contestant_readout(&contest->sides[SIDE_OLD])->goal;
    const Goal *fresh = &contestant_readout(&contest->sides[SIDE_NEW])->goal;
    stepper_report(contest->sides[SIDE_NEW].stepper);
    if (contest->sequences && contest->tally.rows < FEWEST_TALLIED_ROWS)
        return FAIL(error, "%s: has only %" PRIu64 " labelled sequences; give at least %d",
                    contest->input.name, contest->tally.rows, FEWEST_TALLIED_ROWS);
    if (contest->tally.rows < FEWEST_TALLIED_ROWS)
        return FAIL(error,
                    "%s: both readouts predict a true value in only %" PRIu64 " rows; give at "
                    "least %d, after a washout of %zu rows and the horizon",
                    contest->input.name, contest->tally.rows, FEWEST_TALLIED_ROWS,
                    max_size(old->washout, fresh->washout));
    *verdict = tally_verdict(&contest->tally);
    verdict->measure = contest->sequences      ? "share of wrong labels, a row for each sequence"
                       : old->classify         ? "share of wrong labels"
                       : old->target_count > 1 ? "mean absolute error, in deviations"
                                               : "mean absolute error";
    return true;
}

bool contest_run(const ContestOptions *options, Verdict *verdict, Error *error)
{
    Contest *contest = allocate(1, sizeof *contest, error);
    if (!contest)
        return false;
    contest->options = options;
    bool ok = memory_allows(options->max_memory, (double)options->last * sizeof(Misses),
                            "give a smaller --last", error) &&
              (contest->latest = allocate(options->last, sizeof(Misses), error)) &&
              open_sides(contest, error) && open_sequences(contest, error) &&
              read_rows(contest, error) && conclude(contest, verdict, error);
    for (size_t side = 0; side < SIDES; side++)
        contestant_close(&contest->sides[side]);
    keys_close(contest->sequences);
    records_close(&contest->records);
    input_close(&contest->input);
    free(contest->latest);
    free(contest);
    return ok;
}

void verdict_add(Buffer *out, const Verdict *verdict, bool json)
{
    Summary summary = {out, json, .digits = 4};
    summary_whole(&summary, "rows", "rows compared", verdict->rows);
    summary_text(&summary, "measure", "measure", verdict->measure);
    summary_number(&summary, "old", "old", verdict->all[SIDE_OLD]);
    summary_number(&summary, "new", "new", verdict->all[SIDE_NEW]);
    summary_number(&summary, "old_trimmed", "old, trimmed", verdict->trimmed[SIDE_OLD]);
    summary_number(&summary, "new_trimmed", "new, trimmed", verdict->trimmed[SIDE_NEW]);
    summary_text(&summary, "better", "better",
                 verdict_is_for_new(verdict)                               ? "new"
                 : verdict->trimmed[SIDE_OLD] < verdict->trimmed[SIDE_NEW] ? "old"
                                                                           : "neither");
    summary_end(&summary);
}
