/* The state stream as delimited text: each record, then esn_key, esn_age and the state. */
#ifndef ESN_FORMAT_TEXT_FRAMES_H
#define ESN_FORMAT_TEXT_FRAMES_H

#include "detect/reader.h"
#include "reservoir/block.h"
#include "text/fields.h"
#include "text/lines.h"

#define FRAMES_OPENING "#esn states "
#define FRAMES_VERSION "1 "
#define FRAMES_END "#esn end"
#define FRAMES_INTERRUPTED "#esn interrupted"
/* After the digest, when the user gave the mark: the records alone would not show that. */
#define FRAMES_DECIMAL_POINT " decimal=point"
#define FRAMES_DECIMAL_COMMA " decimal=comma"
/* Then, when a date and a time between blanks are one cell. The first row need not show it. */
#define FRAMES_TIMES_JOINED " times=joined"

typedef struct {
    DigestHex digest;
    Blocks blocks;
    Precision precision;
    bool keyed, stepped; /* the latter: the spec has a step */
} TextFramesShape;

static inline TextFramesShape text_frames_shape(const Spec *spec, bool keyed)
{
    return (TextFramesShape){digest_hex(&spec->digest), spec_blocks(spec), spec->recipe.precision,
                             keyed, spec->every > 0};
}

/* Our columns' names, each behind a separator. */
void text_frames_add_names(const TextFramesShape *shape, char separator, Buffer *out);

typedef struct {
    Record record; /* without our columns; on line 0 for a bridged step, whose age has a + */
    bool passed;   /* over, and so without an age */
    Span key;
    uint64_t age;
    const void *features; /* NULL for a skipped row, whose state cells are empty */
} TextFrame;

typedef struct {
    const Fields *fields;
    TextFramesShape shape;
    char mark;
} TextFramesWriter;

/* Writes the records that `fields` splits. Refuses text that is not delimited. */
bool text_frames_writer_open(TextFramesWriter *writer, const Fields *fields,
                             const TextFramesShape *shape, Error *error);
/* "#esn states 1 DIGEST" and the header. */
void text_frames_begin(const TextFramesWriter *writer, Buffer *out);
/* The record is the current one of `fields`. */
bool text_frames_add(TextFramesWriter *writer, const TextFrame *frame, Buffer *out, Error *error);
/* "#esn end" or "#esn interrupted". */
void text_frames_end(bool interrupted, Buffer *out);

/* Do text frames come next? It consumes nothing, and waits only while they still might. */
bool text_frames_ahead(Input *input, bool *ahead, Error *error);

/* Reads one stream, and leaves `input` just after it. `shape->keyed` is found from the header. */
typedef struct {
    Lines lines;
    TextFramesShape shape;
    Layout layout; /* known after the first text_frames_next */
    void *features;
    Buffer key;
    bool started, ended, interrupted;
    bool states_have_commas;
} TextFramesReader;

/* Refuses another digest or shape. Close it even if this fails. */
bool text_frames_reader_open(TextFramesReader *reader, Input *input, const TextFramesShape *shape,
                             Error *error);
void text_frames_reader_close(TextFramesReader *reader);
/* READ_END at the closing line; input that ends without one is an error. */
ReadStatus text_frames_next(TextFramesReader *reader, TextFrame *frame, Error *error);

#endif
