#include "detect/footer.h"

#include "base/memory.h"
#include "text/scan.h"

enum { WIDER_ROWS_TO_CONVICT = 3 };

static Span first_cell(const Layout *layout, Span line)
{
    Cells cells = cells_of(line, layout->separator, layout->joining);
    Span cell = {"", 0};
    cells_next(&cells, &cell);
    return cell_inside(cell);
}

static size_t count_cells(const Layout *layout, Span line)
{
    Cells cells = cells_of(line, layout->separator, layout->joining);
    return cells_count(&cells);
}

/* Among keys, "max" or "total" may be one. */
static bool is_summary(const Screen *screen, Span line)
{
    static const char *const totals[] = {"total", "totals", "grand total", NULL};
    static const char *const others[] = {"sum", "summe",   "average", "avg",   "mean", "min",
                                         "max", "minimum", "maximum", "count", "eof",  NULL};
    static const char *const ends[] = {"end", "end ", NULL};
    Span cell = first_cell(screen->layout, line);
    if (span_starts(line, "(") && (span_ends(line, " rows)") || span_ends(line, " row)")))
        return true;
    if (cell.length == 0 || !is_letter(*cell.text))
        return false;
    cell.length -= span_ends(cell, ":");
    if (screen->values_first)
        return is_one_of(cell, totals) || is_one_of(cell, others) ||
               is_one_of((Span){cell.text, min_size(cell.length, strlen("end "))}, ends);
    return is_one_of(cell, totals) && *cell.text != lower_case(*cell.text) &&
           !hints_name_wanted(screen->hints, span_of(screen->layout->names.items[0]), 0);
}

/* Words that cannot be a row. */
static bool is_prose(const Screen *screen, Span line)
{
    const Layout *layout = screen->layout;
    Shape shape = shape_of(screen->hints, line, layout->separator);
    if (shape.first != CELL_TEXT || leading_digits(span_trim(line)) > 0 ||
        layout_width(layout) == 1)
        return false;
    size_t cells = count_cells(layout, line);
    return cells < layout->least_cells || cells > layout_width(layout) ||
           (screen->values_first &&
            (shape.valued == 0 || shape.setting || (screen->in_footer && shape.wordy_first)));
}

/* Every row after a first one that was cut short would be refused, so it is better to stop. */
static LineFate try_first_row(Screen *screen, Span line, Error *error)
{
    size_t cells = count_cells(screen->layout, line);
    size_t width = layout_width(screen->layout);
    screen->fitting_rows += cells == width;
    screen->wider_rows +=
        cells > width && !is_filler(span_after(line, line.length - 1), screen->layout->separator);
    screen->on_trial = screen->fitting_rows < 2;
    if (screen->wider_rows < WIDER_ROWS_TO_CONVICT)
        return SCREEN_KEEP;
    error_set(error, ERROR_DATA,
              "the rows have %zu cells, but the first had %zu and was probably "
              "cut short; start again, or drop it, as with sed -u 1d",
              cells, width);
    return SCREEN_REFUSE;
}

static inline bool starts_as_value(Span text)
{
    if (text.length < 2)
        return text.length > 0 && is_digit(*text.text);
    return is_digit(text.text[(*text.text == '"') + (*text.text == '-')]);
}

static __attribute__((noinline)) LineFate screen_closely(Screen *screen, Span text, uint64_t number,
                                                         Error *error)
{
    bool plain = starts_as_value(text);
    if (!plain && is_filler(text, screen->layout->separator)) {
        screen->after_gap = true;
        return SCREEN_DROP;
    }
    if (!plain && is_comment(text))
        return SCREEN_DROP;
    if (screen->layout->format != FORMAT_DELIMITED)
        return SCREEN_KEEP;
    bool apart = screen->after_gap || screen->in_footer;
    screen->after_gap = false;
    if (span_equal(text, buffer_span(&screen->header))) {
        error_set(error, ERROR_ROW,
                  "the header is repeated; remove it, or give the files one by one");
        return SCREEN_REFUSE;
    }
    if (!plain && (is_summary(screen, text) || (apart && is_prose(screen, text)))) {
        if (!screen->in_footer)
            screen->footer_line = number;
        screen->in_footer = true;
        return SCREEN_DROP;
    }
    if (screen->in_footer) {
        screen->in_footer = false;
        error_set(error, ERROR_ROW,
                  "the line is a total or a note, but rows follow it; remove it, "
                  "or put # before it");
        return SCREEN_REFUSE_LATE;
    }
    return screen->on_trial ? try_first_row(screen, text, error) : SCREEN_KEEP;
}

LineFate screen_line(Screen *screen, Span text, uint64_t number, Error *error)
{
    bool routine = starts_as_value(text) && !screen->after_gap && !screen->in_footer &&
                   !screen->on_trial &&
                   (text.length != screen->header.length || *text.text != *screen->header.data);
    return routine ? SCREEN_KEEP : screen_closely(screen, text, number, error);
}
