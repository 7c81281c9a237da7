// Where no rule redirects connections, a name's address is on loopback, and the guest listens there
// on the ports that the gateway gives with it. It does so only for a while after the last lookup or
// connection, since no server can take such a port on all addresses meanwhile.
#pragma once

#include <netinet/in.h>
#include <stdbool.h>

// False if something else has that port.
bool name_port_open(const struct sockaddr_in *address);
