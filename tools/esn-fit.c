#include <unistd.h>

#include "cli/fit_report.h"
#include "cli/like.h"
#include "cli/text_options.h"
#include "format/readout_file.h"
#include "format/spec_file.h"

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
    if (tool->operand_count == 0 && isatty(STDIN_FILENO))
        return FAIL_USAGE(&tool->error,
                          "there is no input; pipe esn-run into esn-fit, or name files");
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

static bool fit(Job *job)
{
    Tool *tool = &job->tool;
    Error *error = &tool->error;
    TrainerOptions *training = &job->training;
    const Readout *old = &job->like.readout;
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
    bool ok = read_all(tool, &trainer) &&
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
              goal_request_check(&job.goal, &tool->error) &&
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
