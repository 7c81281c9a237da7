// Programs of the image that start when something first connects to their socket. They belong to no
// command, so no stop or timeout ends them.
#pragma once

#include <sys/types.h>

// Listens for each that the image has.
void on_demand_open(void);

// If that was one of them, the next connection starts it again.
void on_demand_child_ended(pid_t pid);
