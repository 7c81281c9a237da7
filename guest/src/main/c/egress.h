// Carries the sandbox's outgoing TCP connections, redirected here by its own rules, to the gateway.
#pragma once

enum { EGRESS_PORT = 1 };

// Goes on without egress if the port cannot be bound.
void egress_open(void);

// A socket of the given type on the egress port, or -1.
int egress_bind(int type);
