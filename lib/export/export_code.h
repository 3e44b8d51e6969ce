/* The functions of an exported header. They use the types and tables that export.c declares. */
#ifndef ESN_EXPORT_EXPORT_CODE_H
#define ESN_EXPORT_EXPORT_CODE_H

#include "export/c_source.h"
#include "fit/readout.h"

/* PREFIX_times, PREFIX_magnitude and PREFIX_activate. */
void export_add_activation(const CSource *source, Activation activation);
/* PREFIX_reset, PREFIX_step and the rest of what they call. */
void export_add_step(const CSource *source, const Spec *spec, const Readout *readout);

#endif
