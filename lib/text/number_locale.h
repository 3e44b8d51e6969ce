/* Numbers and missing values as people, spreadsheets and loggers spell them. */
#ifndef ESN_TEXT_NUMBER_LOCALE_H
#define ESN_TEXT_NUMBER_LOCALE_H

#include "base/names.h"
#include "text/cells.h"

typedef struct {
    double value;  /* may be infinite */
    char mark;     /* the decimal mark that the spelling shows or implies, or 0 */
    bool doubtful; /* as in 1,234: the mark, taken as decimal here, could be grouping thousands */
} LocaleNumber;

/* `mark` is the decimal mark if the user gave one, or 0. `text` has no spaces around it. */
bool locale_number(Span text, char mark, LocaleNumber *number);

/* Empty, NA, NaN or null. */
bool is_missing_word(Span text);
/* Those, and words such as None that could be a label where text is expected. */
bool is_missing_number(Span text);

/* The decimal mark that the cells show beyond doubt, or 0; `likely` also counts doubtful ones. */
char cells_decimal_mark(Cells cells, char *likely);

#endif
