#include "flow/whole_sequences.h"

#include <string.h>

typedef struct {
    const char *label; /* one of the sums', or NULL */
    bool begun, has_features;
    double features[];
} HeldSequence;

static void finish(void *context, void *key_state)
{
    WholeSequences *sequences = context;
    HeldSequence *held = key_state;
    if (held->label) /* the sums know it already, so this cannot fail */
        (void)sums_add_labelled(sequences->sums, held->features, span_of(held->label),
                                sequences->fitted++, NULL);
    sequences->unlabelled += held->begun && !held->label;
    *held = (HeldSequence){0};
}

static bool take_label(Sums *sums, HeldSequence *held, Span label, Error *error)
{
    size_t output;
    if (held->label)
        return span_equal(span_of(held->label), label) ||
               FAIL_ROW(
                   error,
                   "the label changes from %s to %s within a sequence, but --pool needs one for "
                   "each; keep the sequences apart with --key, or leave out --pool",
                   QUOTED(held->label), quoted(label).text);
    if (!sums_find_label(sums, label, &output, error))
        return false;
    held->label = sums->labels.items[output];
    return true;
}

bool whole_sequences_add(WholeSequences *sequences, const Row *row, Span label, Error *error)
{
    Sums *sums = sequences->sums;
    size_t bytes = spec_feature_bytes(sums->spec);
    if (!sequences->table) {
        sequences->table = keys_open(sizeof(HeldSequence) + bytes, sequences->cap, NULL, error);
        if (!sequences->table)
            return false;
        keys_on_farewell(sequences->table, finish, sequences);
    }
    sequences->cut += row->age > 0 && !keys_has(sequences->table, row->key);
    HeldSequence *held = keys_find(sequences->table, row->key, error);
    if (!held)
        return false;
    if (row->age == 0)
        finish(sequences, held);
    held->begun = true;
    if (row->features && row->age >= sums->goal->washout) {
        memcpy(held->features, row->features, bytes);
        held->has_features = true;
    }
    return !label.text || !held->has_features || take_label(sums, held, label, error);
}

void whole_sequences_end(WholeSequences *sequences)
{
    if (sequences->table)
        keys_clear(sequences->table);
}
