#include "detect/footer.h"

#include "detect/words.h"

enum { WIDER_ROWS_TO_CONVICT = 3 };

/* Among keys, "max" or "total" may be one: only "Total" counts, and not in a wanted column. */
static bool is_summary(const Footer *footer, Span line)
{
    Span cell = cell_inside(cells_first(layout_cells(footer->layout, line)));
    if (span_starts(line, "(") && (span_ends(line, " rows)") || span_ends(line, " row)")))
        return true;
    if (cell.length == 0 || !is_letter(*cell.text))
        return false;
    cell.length -= span_ends(cell, ":");
    if (footer->values_first)
        return word_is(cell, WORD_TOTAL | WORD_SUMMARY);
    return *cell.text != lower_case(*cell.text) && word_is(cell, WORD_TOTAL) &&
           !hints_name_wanted(footer->hints, span_of(footer->layout->names.items[0]), 0);
}

/* Words that cannot be a row. They are a note if they follow a footer or an empty line. */
static bool is_prose(const Footer *footer, Span line)
{
    const Layout *layout = footer->layout;
    LineProfile profile = line_profile(footer->hints, line, layout->separator);
    if (profile.first != CELL_TEXT || leading_digits(span_trim(line)) > 0 ||
        layout_width(layout) == 1)
        return false;
    size_t cells = cells_count(layout_cells(layout, line));
    return cells < layout->least_cells || cells > layout_width(layout) ||
           (footer->values_first && (profile.valued == 0 || profile.setting ||
                                     (footer->first_line && profile.wordy_first)));
}

/* Every row after a first one that was cut short would be refused, so it is better to stop. */
static LineFate try_first_row(Footer *footer, Span line, Error *error)
{
    size_t cells = cells_count(layout_cells(footer->layout, line));
    size_t width = layout_width(footer->layout);
    footer->fitting_rows += cells == width;
    footer->wider_rows +=
        cells > width && !is_filler(span_after(line, line.length - 1), footer->layout->separator);
    footer->on_trial = footer->fitting_rows < 2;
    if (footer->wider_rows < WIDER_ROWS_TO_CONVICT)
        return LINE_KEEP;
    error_set(error, ERROR_DATA,
              "the rows have %zu cells, but the first had %zu and was probably "
              "cut short; start again, or drop it, as with sed -u 1d",
              cells, width);
    return LINE_REFUSE;
}

static bool repeats_preamble(const Footer *footer, Span line)
{
    for (size_t i = footer->in_header ? 0 : footer->below_count; i < footer->around_count; i++)
        if (span_equal(line, footer->around_header[i]))
            return true;
    return false;
}

/* Such as "#7,21.5" among rows that start with a key. InfluxDB starts each table with #group. */
static LineFate drop_comment(Footer *footer, Span line)
{
    const Layout *layout = footer->layout;
    if (footer->comment_doubted || layout->format != FORMAT_DELIMITED || !span_starts(line, "#") ||
        span_starts(line, "# ") || layout_width(layout) == 1 ||
        cells_count(layout_cells(layout, line)) != layout_width(layout))
        return LINE_DROP;
    footer->comment_doubted = !footer->values_first && !span_starts(line, "#group,") &&
                              line_profile(footer->hints, line, layout->separator).values > 0;
    return footer->comment_doubted ? LINE_DROP_IN_DOUBT : LINE_DROP;
}

SELDOM static LineFate check_closely(Footer *footer, Span text, uint64_t number, Error *error)
{
    bool plain = starts_as_value(text);
    bool has_content = plain || (text.length > 0 && is_letter(*text.text));
    if (!has_content && is_filler(text, footer->layout->separator)) {
        footer->after_gap = true;
        return LINE_DROP;
    }
    if (!has_content && is_comment(text))
        return drop_comment(footer, text);
    if (footer->layout->format != FORMAT_DELIMITED)
        return LINE_KEEP;
    bool apart = footer->after_gap || footer->first_line;
    footer->after_gap = false;
    if ((!plain || footer->in_header) && repeats_preamble(footer, text))
        return LINE_DROP;
    footer->in_header = span_equal(text, footer->header);
    if (footer->in_header) {
        if (!footer->numeric_header)
            return LINE_DROP;
        error_set(error, ERROR_ROW,
                  "the header is repeated; remove it, or give the files one by one");
        return LINE_REFUSE;
    }
    if (!plain && (is_summary(footer, text) || (apart && is_prose(footer, text)))) {
        if (!footer->first_line)
            footer->first_line = number;
        return LINE_DROP;
    }
    if (footer->first_line) {
        error_set(error, ERROR_ROW,
                  "the line is a total or a note, but rows follow it; remove it, "
                  "or put # before it");
        return LINE_REFUSE_LATE;
    }
    return footer->on_trial ? try_first_row(footer, text, error) : LINE_KEEP;
}

LineFate footer_check(Footer *footer, Span text, uint64_t number, Error *error)
{
    return footer_is_routine(footer, text) ? LINE_KEEP : check_closely(footer, text, number, error);
}
