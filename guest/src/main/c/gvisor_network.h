// Gives gVisor's own network stack what the worker gives a container's namespace: an address, and
// rules that redirect TCP and DNS to the egress port. It has only loopback, so nothing else leaves.
#pragma once

#include <stdbool.h>

bool gvisor_network_open(void);
