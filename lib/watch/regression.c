#include "watch/regression.h"

#include <string.h>

#include "watch/norm.h"

#define KEPT (1 - 1.0 / MEMORY_ROWS)

static inline double dot(const double *a, const double *b)
{
    double even = 0, odd = 0;
#pragma GCC unroll 8
    for (int i = 0; i < TERMS; i += 2) {
        even += a[i] * b[i];
        odd += a[i + 1] * b[i + 1];
    }
    return even + odd;
}

_Static_assert(TERMS % 2 == 0, "dot takes pairs");

static inline void times_covariance(const Regression *regression, const double *terms,
                                    double *product)
{
    double sums[TERMS] = {0};
    for (int i = 0; i < TERMS; i++)
#pragma GCC unroll 16
        for (int j = 0; j < TERMS; j++)
            sums[j] += regression->covariance[i][j] * terms[i];
    memcpy(product, sums, sizeof sums);
}

void regression_start(Regression *regression)
{
    for (int i = 0; i < TERMS; i++)
        regression->covariance[i][i] = 1;
}

double regression_predict(const Regression *regression, const double *terms)
{
    return regression->learned > 0 ? dot(regression->weights, terms) : terms[0];
}

double regression_leverage(const Regression *regression, const double *terms)
{
    double product[TERMS];
    times_covariance(regression, terms, product);
    return greater(0, dot(product, terms));
}

/* Products of two entries of one vector keep the covariance symmetric to the last bit. */
static inline void observe(Regression *regression, const double *product, double weight,
                           double growth)
{
    double root = sqrt(weight), scaled[TERMS];
    for (int i = 0; i < TERMS; i++)
        scaled[i] = product[i] * root;
    for (int i = 0; i < TERMS; i++)
#pragma GCC unroll 16
        for (int j = 0; j < TERMS; j++)
            regression->covariance[i][j] =
                (regression->covariance[i][j] - scaled[i] * scaled[j]) * growth;
}

void regression_learn(Regression *regression, const double *terms, double wanted)
{
    double product[TERMS];
    times_covariance(regression, terms, product);
    double weight = 1 / (KEPT + greater(0, dot(product, terms)));
    double correction = (wanted - dot(regression->weights, terms)) * weight;
    for (int i = 0; i < TERMS; i++)
        regression->weights[i] += product[i] * correction;
    observe(regression, product, weight, 1 / KEPT);

    /* Forgetting is so slow that every few rows will do. */
    enum { PIN_EVERY = 8 };
    if (++regression->learned % PIN_EVERY != 0)
        return;
    uint64_t pinned = regression->learned / PIN_EVERY % TERMS;
    const double *row = regression->covariance[pinned];
    observe(regression, row, 1 / ((double)MEMORY_ROWS / (TERMS * PIN_EVERY) + fabs(row[pinned])),
            1);
}
