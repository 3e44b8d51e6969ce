/* What a header needs for a banded readout, beyond what it needs for a plain one. */
#ifndef ESN_EXPORT_BANDED_H
#define ESN_EXPORT_BANDED_H

#include "outlook/outlook.h"

/* Start from {0}. */
typedef struct {
    Outlook outlook;
    double *intercepts, *weights;       /* band by band */
    Array mixers;                       /* their biases, then a row of weights for each input */
    unsigned activations;               /* a bit for each that it uses */
    size_t state_bytes, constant_bytes; /* but for those three tables */
} BandedExport;

extern const char banded_prototype[];

/* Whether its forecasts need the time or the known inputs' future. */
bool banded_needs_more(const Spec *spec);

/* Adds its definitions to `model`. It must not move; close it even if this fails. */
bool banded_export_open(BandedExport *banded, const Spec *spec, const Readout *readout,
                        Buffer *model, Error *error);
void banded_export_close(BandedExport *banded);

#endif
