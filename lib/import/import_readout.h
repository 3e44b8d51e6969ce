/* A readout from weights that were fitted elsewhere. */
#ifndef ESN_IMPORT_IMPORT_READOUT_H
#define ESN_IMPORT_IMPORT_READOUT_H

#include "flow/trainer.h"
#include "import/matrix_file.h"

/*
 * For the spec and the goal of `options`. What a fit would have recorded of its rows and errors is
 * measured on the `samples`, and without any is unknown. `readout` starts from {0}.
 */
bool import_readout(Readout *readout, const MatrixFile *wout, const TrainerOptions *options,
                    const TextList *samples, Error *error);

#endif
