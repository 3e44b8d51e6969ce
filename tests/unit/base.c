#include "base/checksum.h"
#include "base/cpu.h"
#include "base/digest.h"
#include "base/memory.h"
#include "base/names.h"
#include "check.h"

static uint32_t crc_by_bits(const unsigned char *bytes, size_t count)
{
    uint32_t crc = ~0U;
    for (size_t i = 0; i < count * 8; i++)
        crc = (crc >> 1) ^ ((crc ^ (uint32_t)(bytes[i / 8] >> i % 8)) & 1 ? 0x82f63b78U : 0);
    return ~crc;
}

static void checksum_matches_its_definition(void)
{
    unsigned char bytes[1100];
    for (size_t i = 0; i < sizeof bytes; i++)
        bytes[i] = (unsigned char)(i * i * 2654435761U >> 13);
    for (Kernel kernel = 0; kernel < KERNEL_COUNT; kernel++) {
        if (!checks_have_kernel(kernel))
            continue;
        cpu_force(kernel);
        CHECK(checksum("123456789", 9) == 0xe3069283U); /* the catalogue's check value */
        for (size_t count = 0; count < sizeof bytes - 8; count++)
            CHECK(checksum(bytes + count % 8, count) == crc_by_bits(bytes + count % 8, count));
    }
}

static void digest_has_the_known_answer(void)
{
    Hasher hasher;
    hasher_start(&hasher);
    hasher_add(&hasher, "a", 1);
    hasher_add(&hasher, "bc", 2);
    Digest digest = hasher_finish(&hasher);
    CHECK(strcmp(digest_hex(&digest).text,
                 "bddd813c634239723171ef3fee98579b94964e3bb1cb3e427262c8c068d52319") == 0);
}

static void quoting_tames_users_text(void)
{
    CHECK(strcmp(quoted((Span){"a\0\033[b", 5}).text, "\"a\\x00\\x1b[b\"") == 0);
    char long_text[600];
    for (size_t i = 0; i < sizeof long_text; i++)
        long_text[i] = "\xc3\xa9"[i % 2];
    Quoted cut = quoted((Span){long_text, sizeof long_text});
    CHECK(strstr(cut.text, "\xc3\xa9...\"") != NULL);
}

static void sizes_that_overflow_are_refused(void)
{
    Error error;
    void *memory = allocate_vectors(SIZE_MAX / 4, 8, &error);
    CHECK(!memory && strstr(error.text, "out of memory"));
    free(memory);
}

static void check_against_a_scan(const TextList *list, const char *text)
{
    size_t found = text_list_find(list, span_of(text));
    for (size_t i = 0; i < list->count; i++)
        if (strcmp(list->items[i], text) == 0) {
            CHECK(found == i);
            found = text_list_find_again(list, i);
        }
    CHECK(found == list->count);
}

static void lists_find_every_copy_in_order(void)
{
    TextList list = {0};
    Error error;
    char text[16];
    for (unsigned i = 0; i < 1000; i++) {
        (void)snprintf(text, sizeof text, "%.*u", (int)(i % 7), i * i % 257);
        check_against_a_scan(&list, text);
        CHECK(text_list_add(&list, span_of(text), &error));
        check_against_a_scan(&(TextList){list.items, .count = list.count}, text);
    }
    CHECK(text_list_sort(&list, &error));
    for (size_t i = 1; i < list.count; i++) {
        CHECK(strcmp(list.items[i - 1], list.items[i]) <= 0);
        check_against_a_scan(&list, list.items[i]);
    }
    text_list_free(&list);
}

static void texts_with_one_hash_stay_apart(void)
{
    /* The last word is taken as a number, in which a leading NUL counts for nothing. */
    Span a = span_of("a"), twin = {"\0a", 2};
    TextList list = {0};
    Error error;
    CHECK(span_hash(a) == span_hash(twin) && text_list_add(&list, a, &error));
    CHECK(text_list_find(&list, a) == 0 && text_list_find(&list, twin) == list.count);
    text_list_free(&list);
}

int main(void)
{
    checksum_matches_its_definition();
    digest_has_the_known_answer();
    quoting_tames_users_text();
    sizes_that_overflow_are_refused();
    lists_find_every_copy_in_order();
    texts_with_one_hash_stay_apart();
    return checks_finish();
}
