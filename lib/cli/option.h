/* One table row per option drives parsing, --help and shell completion. */
#ifndef ESN_CLI_OPTION_H
#define ESN_CLI_OPTION_H

#include "base/names.h"
#include "format/container.h"
#include "reservoir/recipe.h"

typedef struct Option Option;

struct Option {
    const char *name;
    int letter;             /* 0 for none */
    const char *value_name; /* NULL for a flag; FILE, SPEC and READOUT are paths */
    const char *help;
    bool (*parse)(const Option *option, const char *text, Error *error);
    union {
        bool *flag;
        const char **text;
        unsigned *count;
        uint64_t *wide;
        double *number;
        Range *range;
        TextList *list;
        Column *column;
        void *other;
    } target;
    double low, high;
    const char *const *choices;
    bool given;      /* on this command line */
    bool written;    /* any other path is only read */
    FileKind writes; /* as About's: to this path or, for a flag that is set, to -o */
};

/* The end of a row: how the value is read, and where it goes. Bounds are inclusive. */
#define AS_FLAG(p) .parse = option_flag, .target.flag = (p)
#define AS_TEXT(p) .parse = option_text, .target.text = (p)
#define AS_OUTPUT(p) AS_TEXT(p), .written = true
#define AS_COUNT(p, a, b) .parse = option_count, .target.count = (p), .low = (a), .high = (b)
#define AS_U64(p) .parse = option_u64, .target.wide = (p)
#define AS_BYTES(p) .parse = option_bytes, .target.wide = (p)
#define AS_SECONDS(p) .parse = option_seconds, .target.number = (p)
#define AS_NUMBER(p, a, b) .parse = option_number, .target.number = (p), .low = (a), .high = (b)
#define AS_FRACTION(p) .parse = option_fraction, .target.number = (p) /* 0 < x < 1 */
#define AS_RANGE(p) .parse = option_range, .target.range = (p)
#define AS_CHOICE(p, names) .parse = option_choice, .target.count = (p), .choices = (names)
#define AS_REPEATED(p) .parse = option_repeated, .target.list = (p)
#define AS_COLUMN(p) .parse = option_column, .target.column = (p)
#define AS_COLUMNS(p) .parse = option_columns, .target.list = (p)
#define AS_CUSTOM(function, p) .parse = (function), .target.other = (p)

bool option_flag(const Option *option, const char *text, Error *error);
bool option_text(const Option *option, const char *text, Error *error);
bool option_count(const Option *option, const char *text, Error *error);
bool option_u64(const Option *option, const char *text, Error *error);
bool option_bytes(const Option *option, const char *text, Error *error);
bool option_seconds(const Option *option, const char *text, Error *error);
bool option_number(const Option *option, const char *text, Error *error);
bool option_fraction(const Option *option, const char *text, Error *error);
bool option_range(const Option *option, const char *text, Error *error);
bool option_choice(const Option *option, const char *text, Error *error);
bool option_repeated(const Option *option, const char *text, Error *error);
bool option_column(const Option *option, const char *text, Error *error);
bool option_columns(const Option *option, const char *text, Error *error);

bool option_names_file(const Option *option);

/* Cuts `rest` at the first `separator`; false once nothing is left. */
bool split_next(Span *rest, char separator, Span *part);

#endif
