#include "detect/left_out.h"

#include <inttypes.h>

#include "text/scan.h"
#include "text/syntax.h"

static void count_in(LineCount *total, LineCount more)
{
    if (total->count == 0 || more.first_line < total->first_line)
        total->first_line = more.first_line;
    total->count += more.count;
}

/* Lines that were not left out are records, so the empty rows before them were among the data. */
static void go_to_line(LeftOut *left, uint64_t line)
{
    if (line > left->last_line + 1 && left->empty.count > 0) {
        count_in(&left->lines, left->empty);
        left->empty = (LineCount){0};
    }
    left->last_line = line;
}

static void ignore_part(void *context, Span name, Span value, PartKind kind)
{
    (void)context, (void)name, (void)value, (void)kind;
}

static bool could_be_row(const Footer *footer, Span line, bool under_header)
{
    const Layout *layout = footer->layout;
    Span text = uncommented(line, layout->separator);
    bool has_digit = span_has_any(text, "0123456789");
    if (layout->format != FORMAT_DELIMITED) {
        Error malformed;
        Walk walk = {.visit = ignore_part};
        bool whole = has_digit && syntax_walk(syntaxes[layout->format], text, &walk, &malformed);
        walk_free(&walk);
        return whole;
    }
    size_t cells = cells_count(layout_cells(layout, text));
    if (cells < layout->least_cells || cells > layout_width(layout))
        return false;
    /* A key and words may be a row of units, but also a sensor that is still starting. */
    LineProfile profile = line_profile(footer->hints, text, layout->separator);
    return (has_digit && profile.values > 0) || (under_header && !footer->values_first &&
                                                 profile.first == CELL_TEXT && !is_comment(line));
}

void left_out_add(LeftOut *left, const Footer *footer, Record line, bool under_header)
{
    const Layout *layout = footer->layout;
    LineCount one = {1, line.line};
    go_to_line(left, line.line);
    if (!is_filler(line.text, layout->separator)) {
        if (!span_equal(line.text, footer->header) && could_be_row(footer, line.text, under_header))
            count_in(&left->lines, one);
    } else if (layout->format == FORMAT_DELIMITED &&
               (span_trim(line.text).length > 0 || layout_width(layout) == 1)) {
        count_in(&left->empty, one);
    }
}

void left_out_report(LeftOut *left, uint64_t lines_read, const Reporter *reporter, const char *name)
{
    go_to_line(left, lines_read + 1);
    if (left->lines.count > 0)
        report_warning(reporter,
                       "%s: lines left out as comments, titles, totals or empty, though they could "
                       "be rows: %" PRIu64 ", first at line %" PRIu64,
                       name, left->lines.count, left->lines.first_line);
}
