/* JSON values for our own reports. */
#ifndef ESN_TEXT_JSON_H
#define ESN_TEXT_JSON_H

#include "base/buffer.h"

/* Quoted and escaped; always valid UTF-8. */
void json_add_text(Buffer *out, Span text);
/* null when not finite. */
void json_add_number(Buffer *out, double value);

#endif
