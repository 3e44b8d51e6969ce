/*
 * A state is a list of blocks. Each gives some of the features that a readout weighs, and may keep
 * hidden values besides. All the features come first, in the order of the blocks, then all that is
 * hidden. Every element has the spec's precision, and is zero at the start of a sequence.
 */
#ifndef ESN_RESERVOIR_BLOCK_H
#define ESN_RESERVOIR_BLOCK_H

#include "reservoir/kind.h"

/* Streams, readouts and sums store features in this order, so new blocks go last. */
typedef enum { BLOCK_UNITS, BLOCK_TAPS, BLOCK_POOLED, BLOCK_COUNT } BlockId;

/* The features of one group share a penalty. The first group alone is the linear model. */
typedef enum { GROUP_TAPS, GROUP_UNITS, GROUP_MIXERS, GROUP_COUNT } PenaltyGroup;

/* A spec without the block gives it no width. */
typedef struct {
    size_t width, hidden, scratch; /* in elements */
} BlockSize;

/* What one block steps on. */
typedef struct {
    const Recipe *recipe;
    const StepKernel *kernel;
    const void *inputs; /* scaled, and narrowed to the spec's precision */
    size_t input_count, element_bytes;
    void *worker; /* from `open` */
    void *features, *hidden;
    size_t first, width; /* of its features, among the state's elements */
} BlockStep;

/*
 * How esn-export steps a block: by the function that the block's own step calls, which is in a
 * plain_* (export/c_source.h has the rules for those), and takes a KernelHandle, the constants,
 * the inputs, the features and the hidden elements.
 */
typedef struct {
    const char *step;       /* the name of that function */
    size_t hidden, scratch; /* in elements; the plain kernel uses the scratch */
    unsigned activations;   /* a bit for each that its layers have */
} BlockForm;

typedef struct BlockType {
    const char *tag, *hidden_tag; /* in checkpoints */
    const char *column;           /* in text frames, before each feature's number */
    const char *constants_type;   /* its name, for esn-export */
    PenaltyGroup group;
    /* From a settled recipe and the number of inputs alone. */
    BlockSize (*size)(const Spec *spec);
    /* False when the block has diverged. */
    bool (*step)(const BlockStep *step);
    /* Adds the items of an array of constants, in C. @_arrayN is array N of the spec, unpadded.
     * Print doubles by %a. */
    BlockForm (*form)(const Spec *spec, Buffer *constants);
    /* What one thread needs for stepping. Both may be NULL. */
    void *(*open)(const Spec *spec, Error *error);
    void (*close)(void *worker);
} BlockType;

extern const BlockType block_units, block_taps, block_pooled;

typedef struct {
    const BlockType *type;
    BlockSize size;
    size_t first, first_hidden; /* elements of the state */
} Block;

/* A spec's, and the two that a banded readout puts after them. */
enum { MAX_BLOCKS = BLOCK_COUNT + 2 };

typedef struct {
    Block at[MAX_BLOCKS];
    size_t features, elements;
    size_t in_group[GROUP_COUNT]; /* features */
} Blocks;

Blocks spec_blocks(const Spec *spec);
/* Features that are no part of a state. */
void blocks_set(Blocks *blocks, size_t index, const BlockType *type, size_t width);

static inline const Block *block_of(const Blocks *blocks, size_t feature)
{
    const Block *block = blocks->at;
    while (feature >= block->first + block->size.width)
        block++;
    return block;
}

static inline size_t spec_feature_count(const Spec *spec)
{
    return spec_blocks(spec).features;
}

static inline size_t spec_feature_bytes(const Spec *spec)
{
    return spec_feature_count(spec) * precision_bytes(spec->recipe.precision);
}

#endif
