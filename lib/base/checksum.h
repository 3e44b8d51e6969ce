/* CRC-32C, which notices every flipped byte and costs less than moving the bytes through a pipe. */
#ifndef ESN_BASE_CHECKSUM_H
#define ESN_BASE_CHECKSUM_H

#include <stddef.h>
#include <stdint.h>

uint32_t checksum(const void *bytes, size_t count);

#endif
