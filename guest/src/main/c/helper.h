// The children that PID 1 forks for whatever may block, and the process settings they need.
#pragma once

#include <sys/types.h>

// Forks a child in a session of its own, whose descriptors are exactly `fds`, renumbered from 0.
// It has every signal blocked, and does not know the token.
pid_t helper_fork(const int *fds, int count);

// Has the kernel kill this process before any of the guest's own when memory runs out.
void offer_to_oom_killer(void);

void close_from(int first_fd);
void raise_descriptor_limit(void);

// Just before a program runs: gives up the guest's descriptor limit, priority and blocked signals.
void begin_as_command(void);
