/* Tells the values that loggers write in place of a reading. */
#ifndef ESN_NUM_ERROR_CODE_H
#define ESN_NUM_ERROR_CODE_H

#include <stdbool.h>

/* -127, 65535, 3276.7, -999.9 and their like. A light sensor's 1023 or 4095 is a reading. */
bool looks_like_error_code(double value);

#endif
