/* Fills a sample from texts, through the stepper, so that it has the rows that a fit would. */
#ifndef ESN_TUNE_SAMPLER_H
#define ESN_TUNE_SAMPLER_H

#include "base/rereadable.h"
#include "cli/tool.h"
#include "flow/goal_request.h"
#include "flow/trainer.h"
#include "tune/sample.h"

/* The texts to learn from, and how to read them. */
typedef struct {
    Rereadable *texts;
    size_t count;
    const TextOptions *options;
    const KeyOptions *keys;
} Corpus;

/* Takes the tool's operands as the texts. Close it even if this fails. */
bool corpus_open(Corpus *corpus, Tool *tool);
void corpus_close(Corpus *corpus);

typedef struct {
    Corpus corpus;
    TextOptions text;
    Reporter reporter;
} QuietCorpus;

/* The same texts, kept in `quiet`, with no warnings: the final fit reads them again, and warns. */
const Corpus *corpus_quieten(const Corpus *corpus, QuietCorpus *quiet);

/* Passes over empty texts. */
bool corpus_train(const Corpus *corpus, Trainer *trainer, Error *error);

/* `spec` is calibrated. `goal` is the sample's own, and the first text settles its columns. */
bool sampler_fill(Sample *sample, Goal *goal, const GoalRequest *request, const Spec *spec,
                  const Corpus *corpus, uint64_t max_memory, Error *error);

#endif
