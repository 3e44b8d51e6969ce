/* Library code returns false and leaves the reason in an Error; only cli and tools print it. */
#ifndef ESN_BASE_ERROR_H
#define ESN_BASE_ERROR_H

#include "base/span.h"

/* Keeps a rare path out of a function that every row takes. */
#define SELDOM __attribute__((noinline))
#define PRINTF_LIKE(at) __attribute__((format(printf, at, (at) + 1)))

typedef enum {
    ERROR_DATA,        /* bad data or I/O */
    ERROR_USAGE,       /* the options cannot work, whatever the data */
    ERROR_ROW,         /* one malformed row, already consumed: the stream can go on */
    ERROR_MEMORY,      /* the system or --max-memory allows too little */
    ERROR_INTERRUPTED, /* a signal asked us to stop reading */
    ERROR_CLOSED_PIPE,
} ErrorKind;

typedef struct {
    ErrorKind kind;
    char text[1024];
} Error;

typedef enum { READ_OK, READ_END, READ_FAILED } ReadStatus;

void error_set(Error *error, ErrorKind kind, const char *format, ...) PRINTF_LIKE(3);
/* Puts the place in front of the reason. */
void error_prefix(Error *error, const char *format, ...) PRINTF_LIKE(2);

/* Macros, so that the compiler and analysers see that the value is false. */
static inline bool error_false(void)
{
    return false;
}
#define FAIL(error, ...) (error_set(error, ERROR_DATA, __VA_ARGS__), error_false())
#define FAIL_USAGE(error, ...) (error_set(error, ERROR_USAGE, __VA_ARGS__), error_false())
#define FAIL_ROW(error, ...) (error_set(error, ERROR_ROW, __VA_ARGS__), error_false())
#define FAIL_MEMORY(error)                                                                         \
    (error_set(error, ERROR_MEMORY, "out of memory; free some and try again"), error_false())
#define FAIL_AT(error, ...) (error_prefix(error, __VA_ARGS__), error_false())

/* Users' text for a message: in double quotes, shortened, with control bytes escaped. */
typedef struct {
    char text[128];
} Quoted;

Quoted quoted(Span text);
#define QUOTED(string) (quoted(span_of(string)).text)

typedef enum {
    LEVEL_FAILURE, /* something that was asked for did not happen, though the tool goes on */
    LEVEL_WARNING, /* the result may not be what was meant */
    LEVEL_NOTE,    /* all is well */
} Level;

/* Where messages and progress go. Either function, or the whole Reporter, may be NULL. */
typedef struct {
    void (*say)(void *context, Level level, const char *text);
    void (*progress)(void *context, const char *what, double done, double total); /* 0: unknown */
    void *context;
    bool quiet; /* only failures are said */
} Reporter;

void report_at(Level level, const Reporter *reporter, const char *format, ...) PRINTF_LIKE(3);
#define report_failure(...) report_at(LEVEL_FAILURE, __VA_ARGS__)
#define report_warning(...) report_at(LEVEL_WARNING, __VA_ARGS__)
#define report_note(...) report_at(LEVEL_NOTE, __VA_ARGS__)
void report_progress(const Reporter *reporter, const char *what, double done, double total);

#endif
