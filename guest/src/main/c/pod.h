// What differs when the guest is a pod's first process: it makes its own sockets, and both the
// server and the gateway are across a network.
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <sys/socket.h>

#include "wire.h"

enum { POD_GUEST_PORT = 2, POD_GATEWAY_PORT = 7701 };

struct endpoint {
  struct sockaddr_storage address;
  socklen_t size;
};

// Copies this program into `folder`, as an init container does.
bool pod_install(const char *folder);
// `gateway` is its IP address. Returns the socket for requests, or -1.
int pod_open(const char *gateway);
bool in_pod(void);
const struct endpoint *pod_gateway(void);
// Has a TCP socket send at once, and fail if its peer's machine dies.
void pod_tune(int fd);

// While it is halted, no command runs or starts, so that a walk finds the last of the files.
bool pod_is_halted(void);
void handle_halt(int fd);
void handle_resume(int fd);
void handle_reach(int fd, struct reader *request);
