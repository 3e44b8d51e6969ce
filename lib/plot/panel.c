#include "plot/panel.h"

#include "base/memory.h"

bool panel_keep_last(Panel *panel, size_t count, Error *error)
{
    panel_empty_ring(panel);
    free(panel->latest);
    panel->latest = allocate(count, sizeof(PlotRow), error);
    panel->ring_size = count;
    return panel->latest != NULL;
}

void panel_add(Panel *panel, const PlotRow *row)
{
    if (panel->ring_size > 0)
        panel->latest[panel->kept++ % panel->ring_size] = *row;
    else
        downsample_add(panel->curves, row);
}

void panel_empty_ring(Panel *panel)
{
    size_t size = panel->ring_size;
    for (uint64_t i = panel->kept > size ? panel->kept - size : 0; i < panel->kept; i++)
        downsample_add(panel->curves, &panel->latest[i % size]);
    panel->kept = panel->ring_size = 0;
}

void panel_free(Panel *panel)
{
    free(panel->curves);
    free(panel->latest);
    buffer_free(&panel->forecast);
}

double axis_time(const Stamp *stamp, const Zone *zone)
{
    return stamp->seconds + zone_offset(zone, floor_divide(stamp->micros, MICROS_PER_SECOND));
}
