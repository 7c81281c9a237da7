// What differs when the guest is a virtual machine's first process. Requests come over TCP from the
// monitor outside, which also has the token and carries all egress.
#pragma once

#include <stdbool.h>

#include "wire.h"

enum { VM_PORT = 2 };
#define MONITOR_ADDRESS 0xc0000001  // 192.0.0.1
#define VM_ADDRESS 0xc0000002

// Returns the socket for requests, or -1.
int vm_open(void);
bool in_vm(void);
bool vm_is_from_monitor(int accepted);

// Puts this process under the sandbox's limit on processes. Does nothing outside a machine.
void vm_join_commands(void);

void handle_vm_usage(int fd);
void handle_settle(int fd, struct reader *request);
