// Finds the command that made an outgoing TCP connection.
#pragma once

#include <netinet/in.h>

#include "command.h"

// `accepted` is the guest's end of a connection aimed at `destination`. NULL if it cannot tell.
const struct command *socket_owner(int accepted, const struct sockaddr_in *destination);
