/* What a checkpoint keeps of a key and of a column, as the tagged parts that esn(5) lists. */
#ifndef ESN_WATCH_PARTS_H
#define ESN_WATCH_PARTS_H

#include "base/bytes.h"
#include "watch/roster.h"

void put_member_parts(Buffer *out, const Member *member);
void put_watched_parts(Buffer *out, const Watched *watched);

/*
 * These skip unknown parts, and leave alone those that the file lacks. The cursor fails on a part
 * of the wrong size, or a number that is not finite.
 */
void take_member_parts(Cursor *in, Member *member);
void take_watched_parts(Cursor *in, Watched *watched);

#endif
