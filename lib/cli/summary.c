#include "cli/summary.h"

#include <math.h>

#include "cli/printable.h"
#include "text/json.h"
#include "text/number.h"

enum { LABEL_WIDTH = 36 };

/* Writes what goes before a value, and says whether the value should follow. */
static bool begin(Summary *summary, const char *key, const char *label, bool present)
{
    const char *before = !summary->begun ? "{\n  " : summary->items > 0 ? ", " : ",\n  ";
    if (summary->before_next)
        before = summary->before_next;
    summary->before_next = NULL;
    if (summary->json)
        buffer_printf(summary->out, "%s\"%s\": %s", before, key, present ? "" : "null");
    else if (present)
        buffer_printf(summary->out, "%s  %-*s ", summary->begun ? "\n" : "", LABEL_WIDTH, label);
    summary->begun |= summary->json || present;
    return present;
}

void summary_number(Summary *summary, const char *key, const char *label, double value)
{
    if (!begin(summary, key, label, !isnan(value)))
        return;
    if (summary->json)
        json_add_number(summary->out, value);
    else
        buffer_printf(summary->out, "%.*g", summary->digits, value);
}

void summary_count(Summary *summary, const char *key, const char *label, double value)
{
    if (!(value < 0x1p53))
        summary_number(summary, key, label, value);
    else
        summary_whole(summary, key, label, (uint64_t)value);
}

void summary_whole(Summary *summary, const char *key, const char *label, uint64_t value)
{
    begin(summary, key, label, true);
    number_add_integer(summary->out, value);
}

void summary_flag(Summary *summary, const char *key, const char *label, double value)
{
    static const char *const words[2][2] = {{"no", "yes"}, {"false", "true"}};
    if (begin(summary, key, label, !isnan(value)))
        buffer_add_text(summary->out, words[summary->json][value != 0]);
}

void summary_text(Summary *summary, const char *key, const char *label, const char *text)
{
    begin(summary, key, label, text != NULL);
    if (text && summary->json)
        json_add_text(summary->out, span_of(text));
    else if (text)
        printable_add(summary->out, span_of(text));
}

void summary_texts(Summary *summary, const char *key, const char *label, const TextList *texts)
{
    if (!begin(summary, key, label, summary->json || texts->count > 0))
        return;
    buffer_add_text(summary->out, summary->json ? "[" : "");
    for (size_t i = 0; i < texts->count; i++) {
        buffer_add_text(summary->out, i > 0 ? ", " : "");
        (summary->json ? json_add_text : printable_add)(summary->out, span_of(texts->items[i]));
    }
    buffer_add_text(summary->out, summary->json ? "]" : "");
}

void summary_counts(Summary *summary, const char *key, const char *label, const uint32_t *values,
                    size_t count)
{
    if (!begin(summary, key, label, summary->json || count > 0))
        return;
    buffer_add_text(summary->out, summary->json ? "[" : "");
    for (size_t i = 0; i < count; i++)
        buffer_printf(summary->out, "%s%u", i > 0 ? ", " : "", values[i]);
    buffer_add_text(summary->out, summary->json ? "]" : "");
}

void summary_list_begin(Summary *summary, const char *key)
{
    if (summary->json && begin(summary, key, NULL, true))
        buffer_add_char(summary->out, '[');
}

void summary_item(Summary *summary, const char *heading)
{
    summary->before_next = summary->items++ > 0 ? "},\n    {" : "\n    {";
    summary_heading(summary, heading);
}

void summary_list_end(Summary *summary)
{
    if (summary->json)
        buffer_add_text(summary->out, summary->items > 0 ? "}\n  ]" : "]");
    summary->items = 0;
}

void summary_heading(Summary *summary, const char *heading)
{
    if (summary->json)
        return;
    buffer_printf(summary->out, "%s%s", summary->begun ? "\n" : "", heading);
    summary->begun = true;
}

void summary_end(Summary *summary)
{
    buffer_add_text(summary->out, summary->json ? "\n}\n" : "\n");
}
