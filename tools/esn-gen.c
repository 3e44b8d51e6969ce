#include "base/memory.h"
#include "check/diagnosis.h"
#include "cli/model_options.h"
#include "cli/text_options.h"
#include "flow/calibrate.h"
#include "flow/frame_source.h"
#include "format/spec_file.h"

enum { MOST_UNLUCKY_UNITS = 1000 };

static const About about = {
    .name = "esn-gen",
    .usage = "--inputs COLS [--calibrate FILE] [OPTION...]",
    .summary = "Make a random reservoir for the given input columns, and write its spec.",
    .example = "esn-signal tanks > train.csv\n"
               "esn-gen --inputs u --calibrate train.csv > tanks.spec\n",
};

static bool calibrate(Calibrator *calibrator, const TextList *paths, Error *error)
{
    bool ok = true;
    for (size_t i = 0; ok && i < paths->count; i++) {
        Input input;
        ok = input_open(&input, paths->items[i], error) && expect_plain_text(&input, error) &&
             calibrate_add(calibrator, &input, error) &&
             (i + 1 < paths->count || calibrate_finish(calibrator, input.name, error));
        input_close(&input);
    }
    calibrator_close(calibrator);
    return ok;
}

/* A gain holds only on average, so a small reservoir may be unlucky. A large one never is. */
static bool check_forgetting(const Spec *spec, const Reporter *reporter, Error *error)
{
    if (spec->recipe.kind != KIND_SHIFT || spec->recipe.units > MOST_UNLUCKY_UNITS)
        return true;
    Diagnosis *diagnosis = diagnosis_open(spec, 1, error);
    if (!diagnosis)
        return false;
    diagnosis_add_noise(diagnosis, 0, NULL);
    EchoVerdict verdict = diagnosis_finish(diagnosis).verdict;
    diagnosis_close(diagnosis);
    if (verdict == VERDICT_REMEMBERS)
        report_warning(reporter,
                       "this reservoir never forgets its start, so it will predict badly; "
                       "try another --seed, more --units or a lower --gain");
    return true;
}

static bool settle(Tool *tool, Spec *spec, Recipe asked, const Reporter *reporter)
{
    spec->recipe = asked;
    return recipe_settle(&spec->recipe, spec_channel_count(spec), reporter, &tool->error) &&
           memory_allows(tool->max_memory, spec_generation_bytes(spec), "use fewer units",
                         &tool->error);
}

int main(int argc, char **argv)
{
    Tool tool;
    Spec spec = {0};
    InputNames inputs = {0};
    TextOptions text = {0};
    TextList samples = {0};
    KeyOptions keys = {0};
    Calibrator calibrator = {&spec, &text, .keys = &keys};
    const Option options[] = {
        {"calibrate", 'c', "FILE",
         "scale the inputs to suit this sample of the data; may be repeated",
         AS_REPEATED(&samples)},
        {"keep-glitches", 0, NULL, "take a value such as 65535 in the sample for a real reading",
         AS_FLAG(&calibrator.keeps_glitches)},
        {0},
    };
    tool_init(&tool, &about);
    input_options_add(&tool, &inputs, &spec);
    tool_add_options(&tool, options);
    recipe_options_add(&tool, &spec.recipe, true);
    key_options_add(&tool, &keys);
    text_options_add(&tool, &text);
    tool_parse(&tool, argc, argv);

    Error *error = &tool.error;
    calibrator.max_memory = tool.max_memory;
    Recipe asked = spec.recipe;
    /* The defaults depend on the number of modes, but bad options need not wait for those. */
    bool has_modes = inputs.categorical.count > 0;
    bool ok = input_options_finish(&inputs, &spec, error) &&
              (samples.count > 0 || (!has_modes && spec.every >= 0 && !spec.outlook.find_seasons) ||
               FAIL_USAGE(error, "%s learns from data; give --calibrate too",
                          has_modes ? "--categorical"
                          : spec.outlook.find_seasons
                              ? "--season auto"
                              : "finding the rows' step, without --every TIME,")) &&
              settle(&tool, &spec, asked, has_modes ? NULL : &tool.reporter) &&
              tool_open_output(&tool, OUTPUT_BINARY) && calibrate(&calibrator, &samples, error) &&
              (!has_modes || settle(&tool, &spec, asked, &tool.reporter)) &&
              spec_generate(&spec, &tool.reporter, error) &&
              check_forgetting(&spec, &tool.reporter, error) &&
              spec_write(&tool.output, &spec, error);
    spec_free(&spec);
    text_list_free(&samples);
    column_free(&keys.column);
    return tool_finish(&tool, ok);
}
