/* The C that differs from model to model, and that model.in builds on. Each adds it to `model`. */
#ifndef ESN_EXPORT_DEFINITIONS_H
#define ESN_EXPORT_DEFINITIONS_H

#include "fit/goal.h"
#include "reservoir/input_stage.h"

/* The doubles that a state holds for the inputs. */
size_t held_count(const Spec *spec);

void define_inputs(Buffer *model, const InputStage *stage);
/* Turns become directions, and the rest keep to the limits. */
void define_finish(Buffer *model, const Goal *goal);
/*
 * Returns the elements of the state: the features, then all that is hidden, then shared scratch.
 * `activations` has a bit for each that is needed beside the blocks' own.
 */
size_t define_blocks(Buffer *model, const Spec *spec, unsigned activations);

#endif
