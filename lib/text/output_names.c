#include "text/output_names.h"

#include "base/limits.h"
#include "text/number.h"
#include "text/scan.h"

#define AHEAD "_h"

void prediction_name_add(Buffer *out, const char *target, uint32_t horizon)
{
    buffer_printf(out, "%s" SUFFIX_PREDICTION, target);
    if (horizon > 0)
        buffer_printf(out, AHEAD "%u", horizon);
}

static bool cut_suffix(Span *text, const char *suffix)
{
    if (!span_ends(*text, suffix))
        return false;
    text->length -= strlen(suffix);
    return true;
}

bool prediction_name_split(Span name, Span *target, uint32_t *horizon)
{
    *target = name;
    while (target->length > 0 && is_digit(target->text[target->length - 1]))
        target->length--;
    Span digits = span_after(name, target->length);
    uint64_t rows = 0;
    if (digits.length > 0 &&
        !(cut_suffix(target, AHEAD) && number_parse_integer(digits, &rows) && rows <= MAX_HORIZON))
        return false;
    *horizon = (uint32_t)rows;
    return cut_suffix(target, SUFFIX_PREDICTION);
}
