/*
 * sodium_init is never called. It seeds a generator that we do not use, which can block early in
 * boot, and links every primitive. Without it BLAKE2b and ChaCha20 run their portable code, which
 * the unit tests check against published answers.
 */
#include "base/digest.h"

#ifndef __GLIBC__
/* Debian and Ubuntu build libsodium.a against glibc, whose fortified headers call these. */
// NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp)
void __explicit_bzero_chk(void *bytes, size_t count, size_t capacity);
void *__memcpy_chk(void *to, const void *from, size_t count, size_t capacity);
void *__memset_chk(void *bytes, int value, size_t count, size_t capacity);

static size_t within(size_t count, size_t capacity)
{
    if (count > capacity)
        __builtin_trap();
    return count;
}

void __explicit_bzero_chk(void *bytes, size_t count, size_t capacity)
{
    explicit_bzero(bytes, within(count, capacity));
}

void *__memcpy_chk(void *to, const void *from, size_t count, size_t capacity)
{
    return memcpy(to, from, within(count, capacity));
}

void *__memset_chk(void *bytes, int value, size_t count, size_t capacity)
{
    return memset(bytes, value, within(count, capacity));
}
// NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp)
#endif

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
    sodium_bin2hex(hex.text, sizeof hex.text, digest->bytes, DIGEST_BYTES);
    return hex;
}
