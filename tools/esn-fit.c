#include <unistd.h>

#include "cli/fit_report.h"
#include "cli/like.h"
#include "cli/text_options.h"
#include "format/readout_file.h"
#include "format/spec_file.h"
#include "tune/loop_training.h"

static const About about = {
    .name = "esn-fit",
    .usage = "--target COLS [--horizon LIST] [OPTION...] [FILE...]",
    .summary = "Fit a readout to states from esn-run, or to sums of them, in one pass.",
    .example = "esn-signal tanks > train.csv\n"
               "esn-gen --inputs u,y --calibrate train.csv > tanks.spec\n"
               "esn-run tanks.spec train.csv | esn-fit --target y --horizon 10 > tanks.readout\n",
    .most_operands = ANY_NUMBER,
    .writes = FILE_READOUT,
};

static bool read_all(Tool *tool, Trainer *trainer)
{
    bool ok = true;
    for (size_t i = 0; ok && (i == 0 || i < tool->operand_count); i++) {
        Input input;
        ok = input_open(&input, tool_operand(tool, i), &tool->error) &&
             trainer_read(trainer, &input, &tool->error);
        input_close(&input);
    }
    return ok;
}

typedef struct {
    Tool tool;
    Spec spec;
    GoalRequest goal;
    TextOptions text;
    KeyOptions keys;
    TrainerOptions training;
    BandPenalties penalties;
    LoopSettings loop;
    Like like;
    const char *spec_path;
    bool as_sums;
} Job;

static bool solve(Job *job, Trainer *trainer, Readout *readout, Error *error)
{
    if (job->penalties.count == 0)
        job->penalties =
            like_penalties(&job->like, trainer->examples.counts.fitted + trainer->merged_rows);
    if (!trainer_solve(trainer, &job->penalties, readout, error))
        return false;
    readout->for_closed_loop =
        tool_was_given(&job->tool, "noise") || job->like.readout.for_closed_loop;
    readout->noise = job->training.noise;
    return readout_write(&job->tool.output, job->training.spec, readout, error);
}

static bool settle_loop(Job *job)
{
    Tool *tool = &job->tool;
    LoopSettings *loop = &job->loop, old = job->like.readout.loop;
    if (!tool_was_given(tool, "feedback")) {
        loop->order = old.order;
        loop->integrates |= old.integrates;
    }
    if (loop->order == 0)
        return !(loop->members > 0 || loop->run_length > 0 || loop->integrates) ||
               FAIL_USAGE(&tool->error, "--average, --integrate and --run-length belong to a fit "
                                        "to free runs; give --feedback too");
    loop->members = loop->members > 0 ? loop->members : old.members;
    loop->run_length = loop->run_length > 0 ? loop->run_length : old.run_length;
    return !(job->as_sums || job->penalties.count > 0 || tool_was_given(tool, "noise")) ||
           FAIL_USAGE(&tool->error, "a fit to free runs has no --sums, --ridge, --penalty or "
                                    "--noise; leave them out, or give --feedback 0");
}

static bool fit_loop(Job *job, Trainer *trainer, Readout *readout)
{
    Tool *tool = &job->tool;
    Error *error = &tool->error;
    Corpus corpus = {.options = &job->text, .keys = &job->keys};
    bool ok = corpus_open(&corpus, tool) &&
              loop_train(trainer, &corpus, job->loop, readout, error) &&
              readout_write(&tool->output, job->training.spec, readout, error);
    corpus_close(&corpus);
    return ok;
}

static bool fit(Job *job)
{
    Tool *tool = &job->tool;
    Error *error = &tool->error;
    TrainerOptions *training = &job->training;
    const Readout *old = &job->like.readout;
    if (tool->operand_count == 0 && isatty(STDIN_FILENO))
        return FAIL_USAGE(error, "there is no input; pipe esn-run into esn-fit, or name files");
    if (job->like.path && !job->spec_path)
        training->spec = &job->like.spec;
    if (!tool_was_given(tool, "noise"))
        training->noise = old->noise;
    training->noise_seed = training->spec->recipe.seed;
    PenaltyMode mode = job->penalties.count > 0 ? job->penalties.at[0].mode : old->penalty.mode;
    training->folding = mode == PENALTY_RIDGE ? FOLDS_ONE : FOLDS_MANY;
    training->max_memory = tool->max_memory;

    Trainer trainer;
    Readout readout = {0};
    trainer_init(&trainer, training);
    bool ok = job->loop.order > 0
                  ? fit_loop(job, &trainer, &readout)
                  : read_all(tool, &trainer) &&
                        (job->as_sums ? trainer_write_sums(&trainer, &tool->output, error)
                                      : solve(job, &trainer, &readout, error));
    if (ok)
        fit_report(&tool->reporter, &trainer, job->as_sums ? NULL : &readout);
    readout_free(&readout);
    trainer_close(&trainer);
    return ok;
}

int main(int argc, char **argv)
{
    Job job = {.training = {&job.spec, &job.goal, &job.text, .keys = &job.keys}};
    Tool *tool = &job.tool;
    const Option options[] = {
        {"sums", 0, NULL, "write the sums, to be merged and solved later", AS_FLAG(&job.as_sums),
         .writes = FILE_SUMS},
        {"spec", 0, "SPEC", "the spec of text frames, or the one to drive with plain text",
         AS_TEXT(&job.spec_path)},
        {"noise", 0, "X", "for a closed loop: as in esn-run, and kept for --like",
         AS_NUMBER(&job.training.noise, 0, MAX_NOISE)},
        {"feedback", 0, "N", "fit a window's units too, to free runs that feed back N rows",
         AS_COUNT(&job.loop.order, 0, MOST_FEEDBACK)},
        {"integrate", 0, NULL, "with that: feed back only changes, and not the level",
         AS_FLAG(&job.loop.integrates)},
        {"average", 0, "N", "with that: share the units among N fits, and average them (1)",
         AS_COUNT(&job.loop.members, 1, MOST_MEMBERS)},
        {"run-length", 0, "N", "with that: rows in a run (100, or 1000 with a driving input)",
         AS_COUNT(&job.loop.run_length, 1, INT_MAX)},
        {0},
    };
    tool_init(tool, &about);
    goal_options_add(tool, &job.goal);
    like_option_add(tool, &job.like);
    penalty_options_add(tool, &job.penalties);
    tool_add_options(tool, options);
    threads_option_add(tool, &job.training.threads);
    key_options_add(tool, &job.keys);
    text_options_add(tool, &job.text);
    tool_parse(tool, argc, argv);

    bool ok = like_open(&job.like, tool, !job.spec_path, &job.goal, &job.keys) &&
              goal_request_check(&job.goal, &tool->error) && settle_loop(&job) &&
              tool_open_output(tool, OUTPUT_BINARY) &&
              (!job.spec_path ||
               model_load(&job.spec, NULL, job.spec_path, tool->max_memory, &tool->error)) &&
              fit(&job);
    like_close(&job.like);
    spec_free(&job.spec);
    text_list_free(&job.goal.targets);
    column_free(&job.keys.column);
    return tool_finish(tool, ok);
}
