// One reading of /proc: every process, and the command that it belongs to.
#pragma once

#include "command.h"

struct process {
  pid_t pid;
  pid_t parent;
  pid_t group;
  char name[16];
  bool is_zombie;
  bool awaits_exec;
  bool is_placed;
  bool is_keeper;
  struct command *command;  // NULL for the guest's own processes and for strays.
};

struct census {
  struct process *processes;  // By pid.
  size_t count;
};

bool census_take(struct census *census);
struct process *census_find(const struct census *census, pid_t pid);
size_t census_count(const struct census *census, const struct command *command);
void census_free(struct census *census);
