/*
 * Named figures, written once and shown either as aligned lines or as one JSON object. A figure
 * that is absent (NaN, or NULL text) is null in JSON and has no line.
 */
#ifndef ESN_CLI_SUMMARY_H
#define ESN_CLI_SUMMARY_H

#include "base/buffer.h"
#include "base/names.h"

typedef struct {
    Buffer *out;
    bool json;
    int digits; /* significant, in lines; JSON has them all */
    bool begun;
    size_t items;            /* so far, in the list at hand */
    const char *before_next; /* in JSON, when not the usual comma */
} Summary;

void summary_number(Summary *summary, const char *key, const char *label, double value);
/* A whole number, in full for as long as a double holds it exactly. */
void summary_count(Summary *summary, const char *key, const char *label, double value);
void summary_whole(Summary *summary, const char *key, const char *label, uint64_t value);
/* 0, 1 or NaN. */
void summary_flag(Summary *summary, const char *key, const char *label, double value);
void summary_text(Summary *summary, const char *key, const char *label, const char *text);
void summary_texts(Summary *summary, const char *key, const char *label, const TextList *texts);
void summary_counts(Summary *summary, const char *key, const char *label, const uint32_t *values,
                    size_t count);
/* A list of objects: each item holds the figures that follow it. Lists do not nest. */
void summary_list_begin(Summary *summary, const char *key);
void summary_item(Summary *summary, const char *heading);
void summary_list_end(Summary *summary);
/* For lines only. */
void summary_heading(Summary *summary, const char *heading);
void summary_end(Summary *summary);

#endif
