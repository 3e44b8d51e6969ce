/* A readout as one C header that predicts the same bits as we do. */
#ifndef ESN_EXPORT_EXPORT_H
#define ESN_EXPORT_EXPORT_H

#include "base/output.h"
#include "fit/readout.h"

/* Upper bounds for a Cortex-M4, which tests/export.bats checks against gcc. */
enum {
    EXPORT_STACK_BYTES = 1024,
    EXPORT_BANDED_STACK_BYTES = 1536,
    EXPORT_CODE_BYTES = 12288, /* with the compiler's routines for double arithmetic */
    EXPORT_BANDED_CODE_BYTES = 32768,
};

typedef struct {
    size_t state_bytes, constant_bytes, code_bytes;
    size_t ram_bytes, flash_bytes; /* those, with the stack */
} Footprint;

bool export_check_prefix(const char *prefix, Error *error);
bool export_write(Output *output, const char *prefix, const Spec *spec, const Readout *readout,
                  Footprint *footprint, Error *error);

#endif
