#include "cli/summary.h"

#include <math.h>

#include "text/json.h"
#include "text/number.h"

enum { LABEL_WIDTH = 36 };

/* Writes what goes before a value, and says whether the value should follow. */
static bool begin(Summary *summary, const char *key, const char *label, bool present)
{
    if (summary->json)
        buffer_printf(summary->out, "%s\"%s\": %s", summary->begun ? ",\n  " : "{\n  ", key,
                      present ? "" : "null");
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
    else if (begin(summary, key, label, true))
        number_add_integer(summary->out, (uint64_t)value);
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
        buffer_add_text(summary->out, text);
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
