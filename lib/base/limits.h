/* The limits that esn(7) states. Anything past one is refused before it is allocated. */
#ifndef ESN_BASE_LIMITS_H
#define ESN_BASE_LIMITS_H

enum {
    MAX_RECORD_BYTES = 1 << 20,
    MAX_COLUMNS = 4096,
    MAX_NAME_BYTES = 4096, /* a column's name, a marker, a key or a label */
    MAX_MARKERS = 64,
    MAX_WEIGHTS = 1 << 28,
    MAX_FEATURES = 1 << 26,        /* units and taps of a reservoir */
    MAX_FITTED_FEATURES = 1 << 14, /* with one fold */
    MAX_SEARCHED_FEATURES = 1 << 13,
    MAX_HORIZON = 100000,
    MAX_OUTPUTS = 4096, /* targets times horizons */
    MAX_CLASSES = 256,
    MAX_MODES = 64, /* of a categorical input */
    MAX_MODE_BYTES = 256,
    MAX_THREADS = 256,
};

#endif
