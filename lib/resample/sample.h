/* One value of one record. Times are microseconds since 1970. */
#ifndef ESN_RESAMPLE_SAMPLE_H
#define ESN_RESAMPLE_SAMPLE_H

#include <stdbool.h>
#include <stdint.h>

/* For a record without a number, which still shows that its step exists. */
#define NO_COLUMN UINT16_MAX

typedef struct {
    int64_t time;
    double value; /* NaN: the sensor said that it has none, which ends a level */
    uint32_t key; /* its number, while samples are being sorted */
    uint16_t column;
    bool leads; /* the first of its record, so that records can be counted */
} GridSample;

#endif
