/* Endless benchmark series, each a function of its seed alone. esn-signal(1) has the equations. */
#ifndef ESN_SIGNAL_SIGNAL_H
#define ESN_SIGNAL_SIGNAL_H

#include "base/error.h"
#include "num/random.h"

enum {
    MAX_SIGNAL_COLUMNS = 3,
    NARMA_ORDER = 10,
    MACKEY_GLASS_STEPS = 8, /* in a row */
    MACKEY_GLASS_PAST = 17 * MACKEY_GLASS_STEPS,
};

typedef struct Signal Signal;

typedef struct {
    const char *name, *header;
    unsigned column_count;
    unsigned transient; /* rows dropped at the start */
    void (*start)(Signal *signal);
    void (*step)(Signal *signal, double *row);
    bool timed; /* the first column is then a local time, in seconds since 1970 */
} SignalKind;

struct Signal {
    const SignalKind *kind;
    Random random;
    uint64_t time; /* rows made, the transient among them */
    union {
        struct {
            double u[NARMA_ORDER], y[NARMA_ORDER];
        } narma;
        struct {
            double x;
            /* The delayed term, at the start and the middle of each past step. */
            double feed[MACKEY_GLASS_PAST], middle_feed[MACKEY_GLASS_PAST];
        } mackey_glass;
        double lorenz[3];
        struct {
            double rough, smooth; /* noise, filtered once and twice */
            double first, second;
        } plant;
    };
};

/* An unknown name is a usage error. */
bool signal_start(Signal *signal, const char *name, uint64_t seed, Error *error);
void signal_next(Signal *signal, double row[MAX_SIGNAL_COLUMNS]);

#endif
