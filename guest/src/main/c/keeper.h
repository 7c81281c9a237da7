// The two processes that start a command. The keeper is a subreaper: all that the command starts
// stays below it, and it exits with 0 once nothing is left. Its child, the leader, becomes the
// command itself. Both tell PID 1 what happens through one pipe that all commands share.
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

#include "protocol.h"

// The lists end in NULL.
struct launch {
  const char *user;
  const char *directory;
  char **programs;
  char **argv;  // Its first place is free for the program.
  char **env;   // Has ACCOUNT_VARIABLES free places after its NULL.
  bool has_terminal;
};

enum { ACCOUNT_VARIABLES = 3 };

struct report {
  uint32_t serial;
  enum { REPORT_STARTED, REPORT_REFUSED, REPORT_EXITED } kind;
  int value;            // The leader's pid, an errno or an exit code.
  enum refusal reason;  // Only if refused.
};

// Returns the keeper's pid, or -1.
pid_t keeper_start(const struct launch *launch, uint32_t serial, const int stdio[3], int report_fd);

// The serial of the command that `pid` descends from, even if its keeper was killed; else 0.
uint32_t inherited_serial(pid_t pid);

int exit_code_of(int wait_status);
