/* Each kind of file is refused when it is cut at any byte, or has any byte flipped. */
#include "base/checksum.h"
#include "base/memory.h"
#include "check.h"
#include "info/any_file.h"
#include "memory_input.h"

enum { LARGEST_FILE = 1 << 15, VERSION_AT = 8, HEAD_CHECKSUM_AT = 20 };

static bool opens(const char *bytes, size_t length, Error *error)
{
    Input input;
    AnyFile file = {0};
    input_open_memory(&input, "golden", (Span){bytes, length});
    bool ok = any_file_read(&file, &input, 0, error);
    any_file_free(&file);
    input_close(&input);
    return ok;
}

static bool is_refused_by_name(const char *bytes, size_t length)
{
    Error error;
    return !opens(bytes, length, &error) && error.kind == ERROR_DATA &&
           strncmp(error.text, "golden: ", 8) == 0;
}

static void damage(const char *path)
{
    static char bytes[LARGEST_FILE];
    FILE *file = fopen(path, "rb");
    REQUIRE(file != NULL);
    size_t length = fread(bytes, 1, sizeof bytes, file);
    REQUIRE(fclose(file) == 0 && length < sizeof bytes);

    Error error;
    CHECK(opens(bytes, length, &error));
    CHECK(is_refused_by_name(bytes, length + 1));
    for (size_t at = 0; at < length; at++) {
        CHECK(is_refused_by_name(bytes, at));
        char kept = bytes[at];
        bytes[at] = (char)(kept ^ (1 << at % 8));
        CHECK(is_refused_by_name(bytes, length));
        bytes[at] = kept;
    }

    bytes[VERSION_AT] = 100;
    uint32_t sum = checksum(bytes, HEAD_CHECKSUM_AT);
    memcpy(bytes + HEAD_CHECKSUM_AT, &sum, sizeof sum);
    CHECK(!opens(bytes, length, &error) && strstr(error.text, "from a newer esn"));
}

int main(void)
{
    static const char *const kinds[] = {"1/tanks.spec", "1/tanks.states",     "1/tanks.readout",
                                        "1/tanks.sums", "1/tanks.checkpoint", "2/tanks.checkpoint"};
    const char *root = getenv("ROOT");
    for (size_t i = 0; i < COUNT_OF(kinds); i++) {
        char path[4096];
        (void)snprintf(path, sizeof path, "%s/tests/golden/%s", root ? root : ".", kinds[i]);
        damage(path);
    }
    return checks_finish();
}
