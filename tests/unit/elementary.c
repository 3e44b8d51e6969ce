/* The portable functions against long double libm. */
#include "num/elementary.h"

#include <math.h>

#include "check.h"
#include "num/random.h"

static bool is_close(double value, long double truth)
{
    return fabsl(value - truth) <= 1e-15L * fabsl(truth);
}

int main(void)
{
    Random random;
    random_start(&random, 1, "elementary");
    for (int i = 0; i < 50000; i++) {
        double x = random_uniform(&random, -700, 700);
        double any_size = portable_exp(x);
        double modest = random_sign(&random) * portable_exp(random_uniform(&random, -20, 18.4));
        double near_one = random_uniform(&random, 0.5, 2);
        CHECK(is_close(any_size, expl(x)));
        CHECK(is_close(portable_log(any_size), logl(any_size)));
        CHECK(is_close(portable_log(near_one), logl(near_one)));
        CHECK(is_close(portable_tanh(modest), tanhl(modest)));
        CHECK(fabsl(portable_sin(modest) - sinl(modest)) <= 1e-15L);
    }
    CHECK(portable_exp(0) == 1 && portable_log(1) == 0);
    CHECK(portable_exp(-1e300) == 0 && isinf(portable_exp(710)) && isnan(portable_exp(NAN)));
    CHECK(portable_log(0) == -INFINITY && isnan(portable_log(-1)));
    CHECK(is_close(portable_log(5e-324), logl(5e-324)));
    CHECK(fabs(portable_sin(1e300)) <= 1 && portable_tanh(-INFINITY) == -1);
    return checks_finish();
}
