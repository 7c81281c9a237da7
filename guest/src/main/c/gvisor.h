// What differs when the guest runs on gVisor. The host can hand no listening socket to that kernel,
// nor set up its network, so the guest does both and then gives up the rights that it took.
#pragma once

#include <stdbool.h>

// Sends standard error to a file that the worker reads if the guest does not come up.
void gvisor_begin(void);
bool on_gvisor(void);
// Leaves this process and its descendants what root has in a container.
bool gvisor_confine(void);
// Returns the socket for requests, or -1. Errors are reported no further, so call it last.
int gvisor_listen(void);
