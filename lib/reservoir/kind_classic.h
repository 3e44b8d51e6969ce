/* What shift, sparse, ring, dense and orthogonal share: everything but their links. */
#ifndef ESN_RESERVOIR_KIND_CLASSIC_H
#define ESN_RESERVOIR_KIND_CLASSIC_H

#include "reservoir/kind.h"

#define LEAST_LEAK 1e-6

bool classic_settle(Recipe *recipe, size_t inputs, const Reporter *reporter, Error *error);

uint32_t classic_washout(const Recipe *recipe);

void classic_shape(const Recipe *recipe, size_t inputs, Array *arrays);
/* Fills the recurrent array with uniform weights whose squares sum to about 1 for each unit. */
void classic_draw_links(Spec *spec);
/* Fills `count` sources, `stride` apart, with different numbers below `bound`, ascending. */
void classic_draw_sources(Random *random, uint32_t *sources, size_t stride, size_t count,
                          size_t bound);
/* Multiplies each unit's links by its gain over `radius`, and draws all but the links. */
bool classic_finish(Spec *spec, double radius, Error *error);
/* Draws the links, and finishes with their measured spectral radius. */
bool classic_draw_to_radius(Spec *spec, const Reporter *reporter, Error *error);

#endif
