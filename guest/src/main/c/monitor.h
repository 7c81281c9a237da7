// The guest as the first process of the container around a virtual machine. It runs no command. It
// passes the server's connections to the guest inside, and the machine's own to the gateway.
#pragma once

#include <stdbool.h>
#include <sys/types.h>

// Starts `program`, which runs the machine. Requests wait on `listener` until that has booted.
bool monitor_open(int listener, char **program);
// Exits if it was the program.
void monitor_child_ended(pid_t pid);
