/* What the writer and the reader of text frames share. */
#ifndef ESN_FORMAT_TEXT_FRAMES_INTERNAL_H
#define ESN_FORMAT_TEXT_FRAMES_INTERNAL_H

#include "format/text_frames.h"

#define FRAMES_OPENING "#esn states "
#define FRAMES_VERSION "1 "
#define FRAMES_END "#esn end"
#define FRAMES_INTERRUPTED "#esn interrupted"
/* After the digest, when the user gave the mark: the records alone would not show that. */
#define FRAMES_DECIMAL_POINT " decimal=point"
#define FRAMES_DECIMAL_COMMA " decimal=comma"
/* After that, when a date and a time between blanks are one cell. The first row need not show it.
 */
#define FRAMES_TIMES_JOINED " times=joined"

/* Our columns' names, each behind a separator. */
void text_frames_add_names(const TextFramesShape *shape, char separator, Buffer *out);

#endif
