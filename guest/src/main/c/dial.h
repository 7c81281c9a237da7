// Connects the server to a TCP port on the sandbox's loopback addresses.
#pragma once

#include "wire.h"

void handle_dial(int fd, struct reader *request);

// Likewise to a Unix socket.
void handle_dial_path(int fd, struct reader *request);
