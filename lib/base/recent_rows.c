#include "base/recent_rows.h"

void recent_rows_add(RecentRows *rows, Span record, size_t most_rows)
{
    Buffer *texts = &rows->texts;
    put_text(texts, record);
    rows->count++;
    if (texts->failed) { /* they only shorten a washout, so the run goes on without them */
        recent_rows_clear(rows);
        return;
    }
    Cursor kept = recent_rows_all(rows);
    for (; rows->count > most_rows || kept.rest.length > rows->most_bytes; rows->count--)
        take_text(&kept, UINT32_MAX);
    rows->start = texts->length - kept.rest.length;
    if (rows->start > kept.rest.length / 2) {
        memmove(texts->data, kept.rest.text, texts->length = kept.rest.length);
        rows->start = 0;
    }
}

void recent_rows_clear(RecentRows *rows)
{
    buffer_free(&rows->texts);
    *rows = (RecentRows){.most_bytes = rows->most_bytes};
}
