/*
 * What each kind of reservoir provides. esn(5) has their arrays, and the arithmetic of a step.
 * A kind knows nothing of --layers: each layer is a whole reservoir of that kind, whose inputs are
 * the new units of the layer before it.
 */
#ifndef ESN_RESERVOIR_KIND_H
#define ESN_RESERVOIR_KIND_H

#include "kernel/step.h"
#include "num/random.h"
#include "reservoir/spec.h"

typedef struct {
    const struct BlockType *block; /* that steps its units; NULL is block_units */
    Wiring wiring;                 /* WIRING_NONE for all but the classic kinds */
    unsigned default_links;        /* 0 when the kind has no --links */
    /* Fills in defaults, and refuses what the kind cannot do. */
    bool (*settle)(Recipe *recipe, size_t inputs, const Reporter *reporter, Error *error);
    /* Sets the rows and columns of the arrays of one layer. May be NULL. */
    void (*shape)(const Recipe *recipe, size_t inputs, Array *arrays);
    /* Fills the zeroed arrays, and sets the washout. */
    bool (*draw)(Spec *spec, const Reporter *reporter, Error *error);
} KindRules;

extern const KindRules kind_shift, kind_sparse, kind_ring, kind_dense, kind_universal, kind_window,
    kind_orthogonal, kind_nvar;

const KindRules *kind_rules(Kind kind);

/*
 * Fills in the kind's defaults, refuses what cannot work or is past a limit, and warns of what
 * will probably diverge. Messages name esn-gen's options. Settling twice changes nothing.
 */
bool recipe_settle(Recipe *recipe, size_t inputs, const Reporter *reporter, Error *error);

/* Sets all but the data of SPEC_ARRAYS arrays, for a settled recipe. */
void kind_shape(const Recipe *recipe, size_t inputs, Array *arrays);
/* One layer as a spec that owns nothing: its arrays are rows of the whole one's. */
Spec spec_layer(const Spec *spec, size_t index);
/* The layer that holds `*unit`, which becomes its number within that layer. */
size_t layer_of_unit(const Recipe *recipe, size_t *unit);
/* Of a spec with one layer. All but the scratch space. */
Layer kind_layer(const Spec *spec);

static inline void array_shape(Array *array, size_t rows, size_t columns)
{
    array->rows = rows;
    array->columns = columns;
}

#endif
