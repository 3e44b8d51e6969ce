/* Counts the lines that the reader leaves out though they could be rows, in case it is wrong. */
#ifndef ESN_DETECT_LEFT_OUT_H
#define ESN_DETECT_LEFT_OUT_H

#include "detect/footer.h"

typedef struct {
    uint64_t count, first_line;
} LineCount;

/* Start from {0}. */
typedef struct {
    LineCount lines;
    LineCount empty; /* rows without a cell since the last record; at the end they are padding */
    uint64_t last_line;
} LeftOut;

/* `under_header`: it lies between the header and the first record. */
void left_out_add(LeftOut *left, const Footer *footer, Record line, bool under_header);
void left_out_report(LeftOut *left, uint64_t lines_read, const Reporter *reporter,
                     const char *name);

#endif
