/*
 * usage: driver MODEL [names]
 * Steps an exported model through rows of comma-separated inputs, and prints the outputs as
 * esn-apply does. An empty cell is a missing value, and a line "reset" starts a sequence.
 * models.h includes the headers, and defines MODELS as a MODEL(PREFIX, PRINT) for each.
 */
#include "models.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void read_row(const char *line, double *inputs, int count)
{
    for (int i = 0; i < count; i++) {
        char *end;
        double value = strtod(line, &end);
        inputs[i] = end == line ? (double)NAN : value;
        line = end + 1;
    }
}

static inline void print_numbers(const double *outputs, int count)
{
    for (int i = 0; i < count; i++)
        printf("%.17g%c", outputs[i], i + 1 < count ? ',' : '\n');
}

static void print_names(const char *const *names, int count)
{
    for (int i = 0; i < count; i++)
        puts(names[i]);
}

#define NUMBERS(name) print_numbers(outputs, name##_OUTPUTS)
#define LABEL(name) puts(name##_label(outputs))

/* The state starts as rubbish, so that a field that reset forgets shows. */
#define MODEL(name, print)                                                                         \
    if (strcmp(argv[1], #name) == 0) {                                                             \
        static name##_state state;                                                                 \
        double inputs[name##_INPUTS], outputs[name##_OUTPUTS];                                     \
        if (argc > 2) {                                                                            \
            print_names(name##_input_names, name##_INPUTS);                                        \
            print_names(name##_output_names, name##_OUTPUTS);                                      \
            return 0;                                                                              \
        }                                                                                          \
        memset(&state, 0x55, sizeof state);                                                        \
        name##_reset(&state);                                                                      \
        while (fgets(line, sizeof line, stdin)) {                                                  \
            if (strcmp(line, "reset\n") == 0) {                                                    \
                name##_reset(&state);                                                              \
                continue;                                                                          \
            }                                                                                      \
            read_row(line, inputs, name##_INPUTS);                                                 \
            if (name##_step(&state, inputs, outputs))                                              \
                print(name);                                                                       \
            else                                                                                   \
                puts(reasons[state.status]);                                                       \
        }                                                                                          \
        return 0;                                                                                  \
    }

int main(int argc, char **argv)
{
    static const char *const reasons[] = {"ready", "warming", "skipped", "refused", "diverged"};
    char line[1024];
    MODELS
    return 1;
}
