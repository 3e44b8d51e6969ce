#include "detect/labels.h"

#include "base/memory.h"
#include "detect/words.h"
#include "text/layout.h"
#include "text/scan.h"

bool name_is_label(Span name)
{
    static const char *const labels[] = {"id",       "index", "row",   "record", "seq",
                                         "sequence", "epoch", "ts",    "year",   "month",
                                         "day",      "hour",  "minute"};
    const char *start = span_end(name);
    while (start > name.text && start[-1] != '.')
        start--;
    Span part = span_between(start, span_end(name));
    bool found = name.length == 0 || word_is(part, WORD_TIME) || span_ends(name, "_id") ||
                 span_starts(name, "Unnamed: ");
    for (size_t i = 0; i < COUNT_OF(labels); i++)
        found |= names_alike(part, span_of(labels[i]));
    return found;
}
