/* A spec from the matrices of a reservoir that was made elsewhere. */
#ifndef ESN_IMPORT_IMPORT_SPEC_H
#define ESN_IMPORT_IMPORT_SPEC_H

#include "import/matrix_file.h"
#include "reservoir/spec.h"

/*
 * `spec` has its inputs, and a recipe that is blank but for the precision, the activation, the
 * layers and the taps. With `wout`'s rows, unset taps are as many as those leave room for.
 */
bool import_spec(Spec *spec, const char *folder, const MatrixFile *wout, uint64_t max_memory,
                 Error *error);

#endif
