// Carries the sandbox's UDP DNS queries, redirected here by its own rules, to the gateway.
#pragma once

// Goes on without DNS if the port cannot be bound.
void dns_open(void);
