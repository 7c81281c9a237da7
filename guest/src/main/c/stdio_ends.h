// Both ends of a command's pipes or terminal. An end that does not exist is -1.
#pragma once

#include <stdbool.h>
#include <sys/ioctl.h>

struct stdio_ends {
  int command[3];  // Standard input, output and error.
  int guest[3];    // Their non-blocking counterparts.
  int terminal;    // The master, which must outlast the others: closing it hangs up.
};

// `size` is NULL for pipes. On failure nothing stays open, and errno says why.
bool stdio_open(struct stdio_ends *ends, const struct winsize *size, bool open_stdin);
void stdio_close_command_ends(struct stdio_ends *ends);
void stdio_close(struct stdio_ends *ends);
