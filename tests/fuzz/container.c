/* Opens the bytes as each tool would, after mending their checksums so that the fuzzer gets past
 * them. */
#include <stdio.h>

#include "../unit/memory_input.h"
#include "base/checksum.h"
#include "base/memory.h"
#include "flow/applier.h"
#include "flow/trainer.h"
#include "info/describe.h"
#include "resample/resampler.h"
#include "resample/resume.h"
#include "resume/checkpoint.h"
#include "watch/resume.h"
#include "watch/watcher.h"

enum { MAX_MEMORY = 4 << 20, MOST_STEPPED_FEATURES = 64 };

static const char rows[] = "id,u,y\na,1,2\na,3,\nb,5,1\na,2,2\na,9,4\na,1,1\na,2,3\n";
static const TextOptions text = {.keep_going = true};

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static void mend_checksums(char *bytes, size_t size)
{
    for (size_t at = 0; at + 8 <= size;) {
        uint32_t length;
        memcpy(&length, bytes + at + 4, sizeof length);
        size_t total = round_up((size_t)length + 12, 8);
        if (total > size - at)
            return;
        uint32_t sum = checksum(bytes + at, total - 4);
        memcpy(bytes + at + total - 4, &sum, sizeof sum);
        at += total;
    }
}

static void train(Span bytes, bool names_target)
{
    Error error;
    Spec spec = {0};
    static char *names[] = {"y"};
    static GoalRequest goal = {.horizons = {1}, .washout = UNSET};
    goal.targets = (TextList){names, .count = names_target};
    goal.horizon_count = names_target;
    const KeyOptions keys = {0};
    Trainer trainer;
    trainer_init(&trainer, &(TrainerOptions){&spec, &goal, &text, &keys, FOLDS_MANY, 1,
                                             .max_memory = MAX_MEMORY});
    Input input;
    input_open_memory(&input, "fuzz", bytes);
    Readout readout = {0};
    if (trainer_read(&trainer, &input, &error))
        (void)trainer_solve(&trainer, &(BandPenalties){0}, &readout, &error);
    readout_free(&readout);
    trainer_close(&trainer);
    input_close(&input);
    spec_free(&spec);
}

static void step_rows(const StepperOptions *options, const RowSink *sink, Checkpoint *checkpoint)
{
    Error error;
    Input input;
    input_open_memory(&input, "rows", span_of(rows));
    Stepper *stepper = stepper_open(options, sink, &error);
    if (stepper && checkpoint)
        checkpoint->stepper = stepper;
    if (stepper && (!checkpoint || checkpoint_open(checkpoint, &error)))
        (void)stepper_run(stepper, &input, &error);
    if (checkpoint)
        state_file_close(&checkpoint->file);
    stepper_close(stepper);
    input_close(&input);
}

/* With `checkpoint_path`, as the golden checkpoint was made. */
static void apply(const char *readout_path, const char *checkpoint_path, bool classes)
{
    Error error;
    const KeyOptions keys = {.column.name = "id"};
    ApplierOptions options = {readout_path, .keys = &keys, .max_memory = MAX_MEMORY};
    if (!classes)
        options.forecast = (ForecastOptions){.coverage = 0.9, .alarm_rate = 0.01, .forget = 0.99};
    Output output = {0};
    Applier applier;
    if (applier_open(&applier, &options, &output, &error) &&
        applier_prepare(&applier, true, &error)) {
        Checkpoint checkpoint = {checkpoint_path, .sink = &applier.kept, .max_memory = MAX_MEMORY};
        step_rows(&(StepperOptions){&applier.spec, &text, &keys.column, .loop = &applier.loop},
                  &applier.sink, checkpoint_path ? &checkpoint : NULL);
    }
    applier_close(&applier);
    output_close(&output);
}

static void use_stored(const AnyFile *file, Span bytes)
{
    const char *path = "fuzzed";
    FILE *stored = fopen(path, "wb");
    if (!stored || fwrite(bytes.text, 1, bytes.length, stored) != bytes.length ||
        fclose(stored) != 0)
        abort();
    if (file->kind == FILE_READOUT)
        apply(path, NULL, file->readout.goal.classify);
    else
        apply("tanks.readout", path, false);
}

/* With the options of the golden grid, but for a gap that keeps the rows few. */
static void resample(Span checkpoint, Span records)
{
    static ResampleOptions options = {
        {.time.column.name = "t", .keys.column.name = "id", .rules.hows = {HOW_INCREASE}},
        .every = 600,
        .hold = 600,
        .late = -1,
        .max_gap = 6000};
    Error error;
    Input stored, input;
    Output output = {0};
    input_open_memory(&stored, "fuzz", checkpoint);
    input_open_memory(&input, "rows", records);
    Resampler *resampler = allocate(1, sizeof *resampler, &error);
    if (!resampler || !text_list_add(&options.reading.rules.names, span_of("y"), &error))
        abort();
    (void)(resampler_open(resampler, &options, &output, &error) &&
           (checkpoint.length == 0 ||
            resampler_restore(resampler, &(FrameReader){.input = &stored}, &error)) &&
           resampler_read(resampler, &input, &error) &&
           resampler_finish(resampler, false, &error) &&
           resampler_save(resampler, &(FrameWriter){.output = &output}, &error));
    resampler_close(resampler);
    free(resampler);
    text_list_free(&options.reading.rules.names);
    output_close(&output);
    input_close(&input);
    input_close(&stored);
}

/* With the options of the golden one. */
static void watch(Span checkpoint, bool events)
{
    WatchOptions options = {text, .time.column.name = "time", .sensitivity = 1, .events = events,
                            .max_memory = MAX_MEMORY};
    Error error;
    Input stored, input;
    Output output = {0};
    Watcher watcher = {0};
    input_open_memory(&stored, "fuzz", checkpoint);
    input_open_memory(&input, "rows",
                      span_of("time,power\n1704967200,1\n1704970800,\n1704974400,2\n1704978000,3\n"
                              "1704981600,4\n1704985200,5\n1704988800,6\n1704992400,7\n"
                              "1704996000,8\n1704999600,9\n1705003200,1e9\n1805000000,3\n"));
    if (watcher_open(&watcher, &options, &output, &error) &&
        watcher_restore(&watcher, &(FrameReader){.input = &stored}, &error) &&
        watcher_read(&watcher, &input, &error) &&
        watcher_save(&watcher, &(FrameWriter){.output = &output}, &error)) {
        roster_ring(&watcher.roster, 1e9);
        roster_finish(&watcher.roster);
    }
    watcher_close(&watcher);
    output_close(&output);
    input_close(&input);
    input_close(&stored);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    Error error;
    char *copy = copy_text((Span){(const char *)data, size}, &error);
    if (!copy)
        return 0;
    mend_checksums(copy, size);
    Span bytes = {copy, size};
    Input input;
    input_open_memory(&input, "fuzz", bytes);
    AnyFile file = {0};
    if (any_file_read(&file, &input, MAX_MEMORY, &error)) {
        Buffer description = {0};
        describe_file(&description, &file, size % 2);
        buffer_free(&description);
        bool small =
            any_file_has_spec(&file) && spec_feature_count(&file.spec) <= MOST_STEPPED_FEATURES;
        if (file.kind == FILE_GRID)
            resample(bytes, span_of("t,id,u,y\n610,a,1,2\n700,b,,3\n9000,a,1,1\n"));
        else if (file.kind == FILE_WATCH)
            for (int events = 0; events < 2; events++)
                watch(bytes, events);
        else if (small && (file.kind == FILE_STREAM || file.kind == FILE_SUMS))
            train(bytes, file.kind == FILE_STREAM);
        else if (small && file.kind != FILE_SPEC)
            use_stored(&file, bytes);
    }
    if (size > 0 && *copy == 't')
        resample(span_of(""), (Span){(const char *)data, size});
    any_file_free(&file);
    input_close(&input);
    free(copy);
    return 0;
}
