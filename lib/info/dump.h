/* The weights as the equations name them, whatever form the kind stores them in. */
#ifndef ESN_INFO_DUMP_H
#define ESN_INFO_DUMP_H

#include "info/any_file.h"

extern const char *const matrix_names[]; /* ends with NULL */

/*
 * A matrix as esn-info --dump shows it, but for Wout. For universal, W1 is W P D and W2
 * is W Q; b is always the paper's, so a fitted decoder's intercept c adds W P c to it in a step.
 */
bool spec_matrix_shape(const Spec *spec, const char *name, size_t *rows, size_t *columns,
                       Error *error);
void spec_matrix_row(const Spec *spec, const char *name, size_t row, double *values);

/* A matrix of the spec, or Wout, as headerless CSV. */
bool dump_matrix(Output *output, const AnyFile *file, const char *name, Error *error);

#endif
