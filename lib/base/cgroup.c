#include "base/cgroup.h"

#include <fcntl.h>
#include <limits.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* The text is empty if the file cannot be read. */
static char *read_small(const char *folder, const char *name, char *text, size_t size)
{
    char path[PATH_MAX];
    int length = snprintf(path, sizeof path, "%s%s", folder, name);
    int fd = length < PATH_MAX ? open(path, O_RDONLY | O_CLOEXEC) : -1;
    ssize_t got = fd < 0 ? 0 : read(fd, text, size - 1);
    if (fd >= 0)
        (void)close(fd);
    text[got > 0 ? got : 0] = '\0';
    return text;
}

/* Version 2 has "QUOTA PERIOD" in one file, and version 1 a file for each. No quota: max or -1. */
static double quota_in(const char *folder)
{
    char text[64], *rest;
    if (!*read_small(folder, "/cpu.max", text, sizeof text))
        read_small(folder, "/cpu.cfs_quota_us", text, sizeof text);
    long quota = strtol(text, &rest, 10);
    if (*rest != ' ')
        rest = read_small(folder, "/cpu.cfs_period_us", text, sizeof text);
    long period = strtol(rest, NULL, 10);
    return quota > 0 && period > 0 ? (double)quota / (double)period : INFINITY;
}

/* A container may have its own group mounted as the top, which the walk reaches all the same. */
static double least_quota(const char *mounts, const char *controllers, const char *group)
{
    char folder[PATH_MAX];
    if (snprintf(folder, sizeof folder, "%s/%s/%s", mounts, controllers, group) >= PATH_MAX)
        return INFINITY;
    double least = INFINITY;
    for (char *top = folder + strlen(mounts) + strlen(controllers) + 1, *cut;
         (cut = strrchr(top, '/')); *cut = '\0')
        least = fmin(least, quota_in(folder));
    return least;
}

double cgroup_cores(const char *membership, const char *mounts)
{
    char text[8192], *rest = read_small(membership, "", text, sizeof text);
    double least = INFINITY;
    /* Each line is ID:CONTROLLERS:GROUP. Version 2 names no controllers. */
    for (char *line; (line = strsep(&rest, "\n"));) {
        (void)strsep(&line, ":");
        const char *controllers = strsep(&line, ":");
        if (line && (!*controllers || strstr(controllers, "cpu")))
            least = fmin(least, least_quota(mounts, controllers, line));
    }
    return least;
}
