/* The share of the CPU that a container or a systemd unit is held to. */
#ifndef ESN_BASE_CGROUP_H
#define ESN_BASE_CGROUP_H

/*
 * The tightest quota on the process's control groups and those above them, in cores; infinite if
 * there is none. `membership` is /proc/self/cgroup, and `mounts` is /sys/fs/cgroup.
 */
double cgroup_cores(const char *membership, const char *mounts);

#endif
