#include "detect/words.h"

#include "base/memory.h"
#include "text/scan.h"

/* A small letter stands for either case, and a final * for any ending. */
static const struct {
    const char *words[17];
    unsigned roles;
} vocabulary[] = {
    {{"time", "date", "datetime", "timestamp"}, WORD_TIME | WORD_HEADING},
    {{"t", "id", "index", "year", "day", "step", "sample", "row", "name", "label", "key", "station",
      "sensor", "site", "wavelength", "x-axis"},
     WORD_HEADING},
    {{"serial*", "comment*", "remark*", "note*", "event*"}, WORD_OCCASIONAL},
    {{"version", "firmware", "model", "serial", "number", "s/n", "interval", "length", "rate",
      "latitude", "longitude", "location", "lat", "lon", "title", "segments"},
     WORD_PROPERTY},
    {{"elevation"}, WORD_PROPERTY | WORD_HEIGHT},
    {{"timezone", "time zone"}, WORD_ZONE},
    {{"toa5", "toaci1"}, WORD_SIGNATURE},
    {{"total", "totals", "grand total"}, WORD_TOTAL},
    {{"sum", "summe", "average", "avg", "mean", "min", "max", "minimum", "maximum", "count", "eof",
      "end", "end *"},
     WORD_SUMMARY},
    {{"#N/A*", "#DIV/0!*", "#VALUE!*", "#REF!*", "#NUM!*", "#NAME?*"}, WORD_ERROR},
};

static inline bool matches(Span text, const char *word)
{
    size_t i = 0;
    for (; word[i] && word[i] != '*'; i++)
        if (i == text.length || (text.text[i] != word[i] && lower_case(text.text[i]) != word[i]))
            return false;
    return word[i] == '*' || i == text.length;
}

bool word_is(Span text, unsigned roles)
{
    /* Every row that starts with a key comes here. */
#pragma GCC unroll 16
    for (size_t i = 0; i < COUNT_OF(vocabulary); i++)
        for (size_t j = 0; (vocabulary[i].roles & roles) && vocabulary[i].words[j]; j++)
            if (matches(text, vocabulary[i].words[j]))
                return true;
    return false;
}
