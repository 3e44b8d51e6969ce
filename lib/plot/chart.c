#include "plot/chart.h"

#include <inttypes.h>
#include <strings.h>
#include <sys/ioctl.h>

#include "base/memory.h"
#include "cli/option.h"
#include "plot/chart_axes.h"
#include "plot/chart_layers.h"
#include "plot/gnuplot.h"
#include "text/scan.h"

const char *const chart_type_names[] = {"text", "svg", "png", NULL};

enum { MAX_CHARACTERS = 1000, MAX_PIXELS = 8000 };

/* What differs between text and images. Lengths are in characters or pixels. */
typedef struct {
    ChartSize usual, smallest;
    unsigned largest;
    unsigned panel_height;   /* the least that a panel gets unasked */
    ChartSize between_ticks; /* the least */
    double above, below;     /* margins, in lines */
    const char *setup;
    const char *styles[LAYER_COUNT]; /* NULL: not drawn */
} Medium;

static const Medium text_medium = {
    .usual = {80, 24},
    .smallest = {40, 8},
    .largest = MAX_CHARACTERS,
    .panel_height = 12,
    .between_ticks = {15, 3},
    .above = 1,
    .below = 2,
    .setup = "set tics scale 0\n",
    .styles =
        {
            [LAYER_BAND] = "using 1:2 with points pt '.' lc 'cyan'",
            [LAYER_BAND_TOP] = "with points pt '.' lc 'cyan'",
            [LAYER_ACTUAL] = "with lines lt 1 lc 'green'",
            [LAYER_LONE_ACTUAL] = "with points pt '*' lc 'green'",
            [LAYER_PREDICTED] = "with points pt 'o' lc 'cyan'",
            [LAYER_FAULTS] = "with points pt 'x' lc 'red'",
            [LAYER_ALARMS] = "with points pt '!' lc 'red'",
        },
};

static const Medium image_medium = {
    .usual = {1000, 420},
    .smallest = {640, 200},
    .largest = MAX_PIXELS,
    .panel_height = 260,
    .between_ticks = {105, 50},
    .above = 2.4,
    .below = 3.6,
    .setup = "set tics scale 0.5 textcolor '#444444'\n"
             "set border lc '#888888'\n"
             "set grid ytics lt 1 lw 0.8 lc '#e6e6e6'\n"
             "set key bmargin right horizontal maxrows 1 reverse Left samplen 2 noautotitle\n",
    .styles =
        {
            [LAYER_BAND] =
                "using 1:2:3 with filledcurves fs solid noborder lc '#c4ddf3' title 'interval'",
            [LAYER_ACTUAL] = "with lines lw 1.3 lc '#222222' title 'actual'",
            [LAYER_LONE_ACTUAL] = "with points pt 7 ps 0.5 lc '#222222'",
            [LAYER_PREDICTED] = "with lines lw 1.3 lc '#1673cf' title 'predicted'",
            [LAYER_LONE_PREDICTED] = "with points pt 7 ps 0.5 lc '#1673cf'",
            [LAYER_FAULTS] = "with points pt 7 ps 0.4 lc '#f08c00' title 'fault'",
            [LAYER_ALARMS] = "with points pt 6 ps 1.2 lw 1.6 lc '#d92b1f' title 'alarm'",
        },
};

static const Medium *medium_of(const Chart *chart)
{
    return chart->type == CHART_TEXT ? &text_medium : &image_medium;
}

static bool type_from_path(Chart *chart, const char *path, Error *error)
{
    const char *dot = path ? strrchr(path, '.') : NULL;
    if (!dot || strchr(dot, '/') || strcasecmp(dot, ".txt") == 0)
        chart->type = CHART_TEXT;
    else if (strcasecmp(dot, ".svg") == 0)
        chart->type = CHART_SVG;
    else if (strcasecmp(dot, ".png") == 0)
        chart->type = CHART_PNG;
    else
        return FAIL_USAGE(
            error, "cannot draw %s files; end the name in .svg, .png or .txt, or give --type",
            QUOTED(dot));
    return true;
}

bool chart_settle(Chart *chart, const char *path, Error *error)
{
    if (chart->type == CHART_UNSAID && !type_from_path(chart, path, error))
        return false;
    const Medium *medium = medium_of(chart);
    ChartSize size = chart->size;
    return size.width == 0 ||
           (size.width >= medium->smallest.width && size.height >= medium->smallest.height &&
            size.width <= medium->largest && size.height <= medium->largest) ||
           FAIL_USAGE(error, "--size: %ux%u will not do for %s; give from %ux%u to %ux%u",
                      size.width, size.height, chart_type_names[chart->type],
                      medium->smallest.width, medium->smallest.height, medium->largest,
                      medium->largest);
}

void chart_suit_terminal(Chart *chart, int fd)
{
    struct winsize window;
    if (chart->type != CHART_TEXT || ioctl(fd, TIOCGWINSZ, &window) != 0)
        return;
    const char *no_colour = getenv("NO_COLOR");
    const char *terminal = getenv("TERM");
    chart->colour = !(no_colour && *no_colour) && terminal && strcmp(terminal, "dumb") != 0;
    if (chart->size.width > 0 || window.ws_col == 0)
        return;
    /* Two lines are left for the command and the next prompt. */
    chart->size.width =
        (unsigned)min_size(max_size(window.ws_col, text_medium.smallest.width), MAX_CHARACTERS);
    chart->size.height = (unsigned)min_size(max_size(window.ws_row, 2) - 2, MAX_CHARACTERS);
    chart->fitted = true;
}

/* Of one panel. */
static ChartSize panel_size(const Chart *chart, size_t count)
{
    const Medium *medium = medium_of(chart);
    bool asked = chart->size.width > 0 && !chart->fitted;
    ChartSize size = chart->size.width > 0 ? chart->size : medium->usual;
    size.height = (unsigned)max_size(size.height / count,
                                     asked ? medium->smallest.height : medium->panel_height);
    return size;
}

static const char *x_name(const Selection *selection)
{
    return selection->timed ? "time" : "row";
}

static void add_setup(Buffer *script, const Chart *chart, ChartSize size)
{
    static const char *const terminals[] = {
        [CHART_TEXT] = "dumb",
        [CHART_SVG] = "svg background '#ffffff' font 'sans-serif,13'",
        [CHART_PNG] = "pngcairo font 'sans,10'",
    };
    const Medium *medium = medium_of(chart);
    buffer_printf(script,
                  "set encoding utf8\nset terminal %s noenhanced size %u,%u%s\n"
                  "unset key\nset border 3\nset tics out nomirror\nunset mxtics\n"
                  "set rmargin 5\nset tmargin %g\nset bmargin %g\n%s",
                  terminals[chart->type], size.width, size.height, chart->colour ? " ansi" : "",
                  medium->above, medium->below, medium->setup);
}

static void add_heading(Buffer *script, const Chart *chart, const Selection *selection,
                        size_t index)
{
    static const char *const rise_and_font[] = {
        [CHART_TEXT] = "1",
        [CHART_SVG] = "0.8 font ',16'",
        [CHART_PNG] = "0.8 font ',12'",
    };
    const Prediction *prediction = &selection->aligner.outputs[index];
    Buffer heading = {0};
    if (chart->title && index == 0)
        buffer_printf(&heading, "%s: ", chart->title);
    buffer_add_text(&heading, prediction->target);
    if (selection->aligner.keys.count > 0)
        buffer_printf(&heading, " of %s", selection->aligner.chosen_key);
    uint32_t horizon = selection->origins > 1 ? selection->horizon : prediction->horizon;
    const char *origin = selection->origin_text.text; /* in quotes */
    if (selection->origins == 1)
        buffer_printf(&heading, ", forecast from %s%.*s", selection->timed ? "" : "row ",
                      (int)strlen(origin) - 2, origin + 1);
    else if (horizon > 0)
        buffer_printf(&heading, ", %" PRIu32 " row%s ahead", horizon, horizon > 1 ? "s" : "");
    buffer_add_text(script, "set label 1 ");
    gnuplot_add_string(script, buffer_span(&heading));
    buffer_printf(script, " at graph 0, 1 left offset 0, %s\n", rise_and_font[chart->type]);
    script->failed |= heading.failed;
    buffer_free(&heading);
}

static void add_plot(Buffer *script, const Medium *medium, const Downsampler *curves)
{
    Buffer data = {0};
    const char *word = "plot";
    for (ChartLayer layer = 0; layer < LAYER_COUNT; layer++) {
        if (medium->styles[layer] && layer_add_data(&data, curves, layer)) {
            buffer_printf(script, "%s '-' %s", word, medium->styles[layer]);
            word = ",";
        }
    }
    buffer_add_char(script, '\n');
    buffer_add_span(script, buffer_span(&data));
    script->failed |= data.failed;
    buffer_free(&data);
}

/* Text panels simply follow one another; an image is divided among them. */
static void add_script(Buffer *script, const Chart *chart, const Selection *selection)
{
    const Medium *medium = medium_of(chart);
    ChartSize size = panel_size(chart, selection->count);
    bool image = chart->type != CHART_TEXT;
    add_setup(script, chart,
              (ChartSize){size.width,
                          image ? size.height * (unsigned)selection->count : size.height - 1});
    if (image)
        buffer_printf(script,
                      "set label 2 '%s' at graph 0, 0 left offset 0, -2.5 textcolor '#444444'\nset "
                      "multiplot layout %zu, 1\n",
                      x_name(selection), selection->count);
    unsigned x_ticks = size.width / medium->between_ticks.width;
    unsigned y_ticks = size.height / medium->between_ticks.height;
    for (size_t i = 0; i < selection->count; i++) {
        axes_add(script, selection, i, x_ticks, y_ticks);
        add_heading(script, chart, selection, i);
        add_plot(script, medium, selection->panels[i].curves);
    }
    if (image)
        buffer_add_text(script, "unset multiplot\n");
}

static bool any_panel_has(const Selection *selection, PlotSeries series)
{
    for (size_t i = 0; i < selection->count; i++)
        if (downsample_has(selection->panels[i].curves, series))
            return true;
    return false;
}

/* gnuplot starts a picture with a form feed, and pads every line. */
static void add_trimmed_lines(Buffer *out, Span picture)
{
    Span line;
    while (split_next(&picture, '\n', &line)) {
        span_skip(&line, "\f");
        while (span_ends(line, " "))
            line.length--;
        buffer_add_span(out, line);
        if (line.length > 0)
            buffer_add_char(out, '\n');
    }
}

/* gnuplot's own key would take several lines. In colour it draws a line with strokes. */
static void add_text_key(Buffer *out, const Selection *selection, bool colour)
{
    static const struct {
        PlotSeries series;
        const char *plain, *coloured;
    } entries[] = {
        {SERIES_ACTUAL, "* actual", "\033[32m+-+ actual\033[0m"},
        {SERIES_PREDICTED, "o predicted", "\033[36mo predicted\033[0m"},
        {SERIES_LOW, ". interval", "\033[36m. interval\033[0m"},
        {SERIES_FAULT, "x fault", "\033[31mx fault\033[0m"},
        {SERIES_ALARM, "! alarm", "\033[31m! alarm\033[0m"},
    };
    buffer_printf(out, "by %s:", x_name(selection));
    for (size_t i = 0; i < COUNT_OF(entries); i++)
        if (any_panel_has(selection, entries[i].series))
            buffer_printf(out, "  %s", colour ? entries[i].coloured : entries[i].plain);
    buffer_add_char(out, '\n');
}

bool chart_draw(const Chart *chart, const Selection *selection, Buffer *out, Error *error)
{
    Buffer script = {0};
    Buffer text = {0};
    add_script(&script, chart, selection);
    bool ok = buffer_check(&script, error) &&
              gnuplot_run(buffer_span(&script), chart->type == CHART_TEXT ? &text : out, error);
    if (ok && chart->type == CHART_TEXT) {
        add_trimmed_lines(out, buffer_span(&text));
        add_text_key(out, selection, chart->colour);
    }
    buffer_free(&script);
    buffer_free(&text);
    return ok;
}
