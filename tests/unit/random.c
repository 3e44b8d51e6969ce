/* The streams against another ChaCha20 and BLAKE2b, and the laws against their moments. */
#include "num/random.h"

#include <math.h>

#include "check.h"

enum { DRAWS = 200000 };

static double uniform(Random *random)
{
    return random_uniform(random, -1, 1);
}

static double die(Random *random)
{
    return (double)random_below(random, 3) - 1;
}

static void check_law(double (*draw)(Random *), double variance, double mean_size)
{
    Random random;
    random_start(&random, 1, "law");
    double sum = 0, sizes = 0, squares = 0;
    for (int i = 0; i < DRAWS; i++) {
        double x = draw(&random);
        sum += x;
        sizes += fabs(x);
        squares += x * x;
    }
    CHECK(fabs(sum / DRAWS) < 0.01 * sqrt(variance));
    CHECK(fabs(sizes / DRAWS / mean_size - 1) < 0.01);
    CHECK(fabs(squares / DRAWS / variance - 1) < 0.02);
}

/* From Python's hashlib and OpenSSL's chacha20. Word 64 is the first of the second refill. */
static void check_known_words(void)
{
    Random random;
    random_start(&random, 1, "bias");
    CHECK(random_bits(&random) == 0xe093035d46538724U);
    for (int i = 1; i < 64; i++)
        random_bits(&random);
    CHECK(random_bits(&random) == 0x38b69d0885c360ecU);
}

int main(void)
{
    check_known_words();
    check_law(uniform, 1. / 3, 0.5);
    check_law(die, 2. / 3, 2. / 3);
    check_law(random_sign, 1, 1);
    check_law(random_normal, 1, sqrt(2 / M_PI));
    check_law(random_laplace, 2, 1);
    return checks_finish();
}
