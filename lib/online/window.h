/*
 * What a covariance would give, from the few rows that a short memory still holds. With those rows
 * X and their weights W, (prior + X' W X)^-1 X' W is X' (X X' + prior / W)^-1, and the second
 * system has only as many unknowns as there are rows.
 */
#ifndef ESN_ONLINE_WINDOW_H
#define ESN_ONLINE_WINDOW_H

#include "num/triangle.h"

typedef struct {
    size_t rows, length; /* whole panels, both; no rows: no window */
} WindowShape;

/* As esn(5) lays it out. */
typedef struct {
    double information; /* on each weight, besides the rows' */
    double next;        /* the oldest slot */
    double unused[PANEL - 2];
    double values[]; /* each slot's noise, or 1 / its weight; each one's shift; each one's row */
} WindowState;

/* Start from {0}. */
typedef struct {
    WindowShape shape;
    WindowState *state;
    Triangle products, system;
    double *factors; /* [slot] */
} Window;

size_t window_state_bytes(WindowShape shape);
/* Without the state. */
double window_bytes(WindowShape shape);
/* For each row. */
double window_multiplications(WindowShape shape);

/* `state` is the caller's memory. */
bool window_open(Window *window, WindowShape shape, void *state, double information, Error *error);
void window_close(Window *window);

/* The rows fade by `forget`, and the information toward `prior`. */
void window_forget(Window *window, double forget, double prior);
/*
 * With P as the covariance before this row, gain = P row; gives row' P row + noise. If rounding has
 * made the system singular, it drops every row and gives 0.
 */
double window_add(Window *window, const double *row, double noise, double *gain);

/* Just before the newest row, every target moved by one unknown amount of this variance. */
void window_shift(Window *window, double variance);

/* From finite values at any alignment. After false, the window may only be closed. */
bool window_restore(Window *window, const void *saved);

#endif
