/*
 * What libsodium.a needs in a small musl binary.
 *
 * sodium_init is never called. It seeds a generator that we do not use, which can block early in
 * boot, and links every primitive. Without it BLAKE2b and ChaCha20 run their portable code, which
 * the unit tests check against published answers.
 */
#include <sodium.h>
#include <string.h>

/* libsodium's own lives beside sodium_init, and would bring 150 kB of unused primitives with it. */
__attribute__((weak)) void sodium_misuse(void)
{
    __builtin_trap();
}

/* Only sodium_init would choose these. Defining their names keeps 34 kB out of each binary. */
#define NEVER_CHOSEN(name) __attribute__((weak)) char(name)[1]
NEVER_CHOSEN(blake2b_compress_ssse3);
NEVER_CHOSEN(blake2b_compress_sse41);
NEVER_CHOSEN(blake2b_compress_avx2);
NEVER_CHOSEN(crypto_stream_chacha20_dolbeau_ssse3_implementation);
NEVER_CHOSEN(crypto_stream_chacha20_dolbeau_avx2_implementation);

/* Its own lives beside an allocator for secrets, of which we have none. */
__attribute__((weak)) void sodium_memzero(void *const pnt, const size_t len)
{
    explicit_bzero(pnt, len);
}

/* Only the making of secret keys calls it. */
__attribute__((weak)) void randombytes_buf(void *const buf, const size_t size)
{
    (void)buf, (void)size;
    __builtin_trap();
}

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
