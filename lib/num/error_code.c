#include "num/error_code.h"

#include <math.h>

/* At or beside the limit of a register of 8, 16, 24 or 32 bits, with or without a sign. */
static bool is_register_limit(double size, bool negative)
{
    for (int bits = negative ? 8 : 16; bits <= 32; bits += 8)
        if (fabs(size - ldexp(1, bits - 1)) <= 1 || (bits > 8 && fabs(size - ldexp(1, bits)) <= 1))
            return true;
    return false;
}

static bool is_all_nines(double size)
{
    while (size > 99 && fmod(size, 10) == 9)
        size = (size - 9) / 10;
    return size == 99;
}

bool looks_like_error_code(double value)
{
    bool negative = value < 0;
    if (fabs(value) < (negative ? 99 : 127))
        return false;
    for (int decimals = 0, scale = 1; decimals <= 3; decimals++, scale *= 10) {
        double size = round(fabs(value) * scale);
        if (size / scale == fabs(value))
            return is_register_limit(size, negative) || is_all_nines(size);
    }
    return false;
}
