/* Angles in degrees, to about 1e-15 of a turn, and with the same bits on every CPU. */
#ifndef ESN_RESERVOIR_PLAIN_ANGLE_H
#define ESN_RESERVOIR_PLAIN_ANGLE_H

#include "kernel/precision.h"

#define DEGREES_PER_RADIAN 57.29577951308232

/* The same direction, from -180 to 180. */
INLINE double angle_nearest(double degrees)
{
    const double rounder = 6755399441055744.0; /* adding it leaves no fraction */
    return degrees - multiply_doubles(360, degrees / 360 + rounder - rounder);
}

/* The same direction, from `start` up to a turn later. */
INLINE double angle_from(double start, double degrees)
{
    double past = angle_nearest(degrees - start);
    past += past < 0 ? 360 : 0;
    return start + (past < 360 ? past : 0);
}

INLINE double angle_sine(double degrees)
{
    double wrapped = angle_nearest(degrees);
    double x = (wrapped > 90    ? 180 - wrapped
                : wrapped < -90 ? -180 - wrapped
                                : wrapped) /
               DEGREES_PER_RADIAN;
    double square = multiply_doubles(x, x), sum = 1;
    for (int power = 22; power > 0; power -= 2)
        sum = 1 - multiply_doubles(square, sum) / (power * (power + 1));
    return multiply_doubles(x, sum);
}

INLINE double angle_cosine(double degrees)
{
    return angle_sine(90 - angle_nearest(degrees));
}

/* The direction of a vector of any length, from -180 to 180. It is 0 for no vector at all. */
INLINE double angle_of(double sine, double cosine)
{
    double up = sine < 0 ? -sine : sine, along = cosine < 0 ? -cosine : cosine;
    double slope = up > along ? along / up : along > 0 ? up / along : 0;
    double x = slope > 0.4 ? (slope - 1) / (slope + 1) : slope;
    double square = multiply_doubles(x, x), sum = 0;
    for (int power = 43; power > 0; power -= 2)
        sum = 1.0 / power - multiply_doubles(square, sum);
    double degrees = multiply_doubles(multiply_doubles(x, sum), DEGREES_PER_RADIAN);
    degrees += slope > 0.4 ? 45 : 0;
    degrees = up > along ? 90 - degrees : degrees;
    degrees = cosine < 0 ? 180 - degrees : degrees;
    return sine < 0 ? -degrees : degrees;
}

#endif
