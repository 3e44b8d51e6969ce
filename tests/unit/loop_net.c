/* The normal equations that a free run gives are those of its finite differences. */
#include "tune/loop_net.h"

#include <math.h>

#include "check.h"
#include "num/random.h"

enum { ROWS = 60, CHANNELS = 3, TARGETS = 2, RUN = 17 };

#define NUDGE 1e-6

static double channels[ROWS + 1][CHANNELS], wanted[ROWS][TARGETS];
static LoopPast pasts[ROWS];
static Error error;

static double squares_at(LoopNet *net, size_t weight, double nudge)
{
    double was = net->weights[weight];
    net->weights[weight] += nudge;
    double squares = loop_net_run(net, (Stretch){40, ROWS}, RUN, NULL, NULL).squares;
    net->weights[weight] = was;
    return squares;
}

static void check_slopes(const LoopRows *rows, LoopShape shape, Random *random)
{
    LoopNet net = {rows, .shape = shape};
    Triangle sums = {0};
    REQUIRE(loop_net_open(&net, &error) && triangle_allocate(&sums, net.weight_count, 1, &error));
    Gram *gram = gram_open((GramShape){net.weight_count, 1, 1, PRECISION_F64}, NULL, &error);
    REQUIRE(gram);
    net.step = 0.1;
    for (size_t i = 0; i < net.weight_count; i++)
        net.weights[i] = random_uniform(random, -1, 1);
    CHECK(loop_net_run(&net, (Stretch){40, ROWS}, RUN, gram, &sums).count > ROWS);
    for (size_t i = 0; i < net.weight_count; i++) {
        double slope = (squares_at(&net, i, NUDGE) - squares_at(&net, i, -NUDGE)) / (2 * NUDGE);
        CHECK(slope != 0);
        CHECK(fabs(slope + 2 * *triangle_extra_at(&sums, 0, i)) < 1e-6 * (1 + fabs(slope)));
    }
    gram_close(gram);
    triangle_free(&sums);
    loop_net_close(&net);
}

int main(void)
{
    Random random;
    random_start(&random, 1, "loop");
    for (size_t row = 0; row < ROWS; row++) {
        size_t age = row % 35 + 1; /* two sequences */
        pasts[row] = (LoopPast){age, age};
        for (size_t i = 0; i < CHANNELS; i++)
            channels[row][i] = random_uniform(&random, -1, 1);
        for (size_t i = 0; i < TARGETS; i++)
            wanted[row][i] = row % 11 == 5 ? NAN : random_uniform(&random, -1, 1);
    }
    Target targets[TARGETS] = {{.input = 2}, {.input = 0}};
    Range limits[TARGETS] = {{-100, 100}, {-100, 0.5}};
    LoopRows rows = {&(Goal){TARGETS, .targets = targets},
                     ROWS,
                     CHANNELS,
                     channels[0],
                     wanted[0],
                     pasts,
                     limits};
    check_slopes(&rows, (LoopShape){3, 5, 3, false}, &random);
    check_slopes(&rows, (LoopShape){2, 2, 2, true}, &random);
    check_slopes(&rows, (LoopShape){1, 1, 1, false}, &random);
    return checks_finish();
}
