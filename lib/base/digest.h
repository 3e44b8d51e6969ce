/* BLAKE2b-256, from libsodium. */
#ifndef ESN_BASE_DIGEST_H
#define ESN_BASE_DIGEST_H

#include <sodium.h>

#include "base/span.h"

enum { DIGEST_BYTES = 32 };

typedef struct {
    unsigned char bytes[DIGEST_BYTES];
} Digest;

typedef struct {
    char text[2 * DIGEST_BYTES + 1];
} DigestHex;

/* Needs 64-byte alignment: keep it on the stack or in allocate_vectors memory. */
typedef crypto_generichash_blake2b_state Hasher;

void hasher_start(Hasher *hasher);
void hasher_add(Hasher *hasher, const void *bytes, size_t count);
Digest hasher_finish(Hasher *hasher);

bool digest_equal(const Digest *a, const Digest *b);
DigestHex digest_hex(const Digest *digest);

#endif
