/*
 * Steps the banded model in model.h, whose prefix is "model", through rows of a local time and the
 * inputs. Each forecast sees the later rows as its future, and comes from a fresh copy of the
 * state.
 */
#include "model.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_ROWS = 2000 };

static double times[MOST_ROWS], rows[MOST_ROWS + model_REACH][model_INPUTS];

static double read_cell(char **line)
{
    char *start = *line;
    double value = strtod(start, line);
    return (*line)++ == start ? (double)NAN : value;
}

static int read_rows(void)
{
    char line[1024];
    int count = 0;
    for (; count < MOST_ROWS && fgets(line, sizeof line, stdin); count++) {
        char *at = line;
        times[count] = read_cell(&at);
        for (int i = 0; i < model_INPUTS; i++)
            rows[count][i] = read_cell(&at);
    }
    return count;
}

int main(void)
{
    static model_state state, copy;
    double outputs[model_OUTPUTS];
    memset(&state, 0x55, sizeof state);
    model_reset(&state);
    for (int row = 0, count = read_rows(); row < count; row++) {
        copy = state;
        int ready = model_forecast(&copy, rows[row], times[row], rows[row + 1], outputs);
        if (model_forecast(&state, rows[row], times[row], NULL, NULL) != ready)
            return 1;
        for (int i = 0; ready && i < model_OUTPUTS; i++)
            printf("%d,%d,%.17g\n", row, i, outputs[i]);
    }
    return 0;
}
