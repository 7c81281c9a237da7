// Carries the sandbox's outgoing TCP connections to the gateway. Its own rules redirect them to the
// egress port; in a pod, that port is an HTTP proxy.
#pragma once

#include <netinet/in.h>

enum { EGRESS_PORT = 1 };

// Goes on without egress if the port cannot be bound.
void egress_open(void);
// Takes over a connection that was meant for `destination`.
void egress_carry(int client, const struct sockaddr_in *destination);
struct sockaddr_in ipv4(uint32_t address, uint16_t port);
// A socket of the given type, or -1.
int egress_bind(int type, const struct sockaddr_in *address);
