#include "base/digest.h"

#include <stdio.h>

/* These three fail only on lengths that are constants here. */
void hasher_start(Hasher *hasher)
{
    (void)crypto_generichash_blake2b_init(hasher, NULL, 0, DIGEST_BYTES);
}

void hasher_add(Hasher *hasher, const void *bytes, size_t count)
{
    if (count > 0)
        (void)crypto_generichash_blake2b_update(hasher, bytes, count);
}

Digest hasher_finish(Hasher *hasher)
{
    Digest digest;
    (void)crypto_generichash_blake2b_final(hasher, digest.bytes, DIGEST_BYTES);
    return digest;
}

bool digest_equal(const Digest *a, const Digest *b)
{
    return memcmp(a->bytes, b->bytes, DIGEST_BYTES) == 0;
}

DigestHex digest_hex(const Digest *digest)
{
    DigestHex hex;
    for (size_t i = 0; i < DIGEST_BYTES; i++)
        (void)snprintf(hex.text + 2 * i, 3, "%02x", digest->bytes[i]);
    return hex;
}
