#include "tree.h"

#include <signal.h>

#include "census.h"

enum { MAX_FREEZE_ROUNDS = 8 };

// Whole process groups are signalled, because no fork can slip past that. A group never spans two
// commands, as each starts a session of its own.
static void signal_group(pid_t group, int number) {
  kill(-group, number);
  // A stopped process would never get to handle it.
  if (number == SIGTERM) kill(-group, SIGCONT);
}

static bool is_first_of_group(const struct census *census, const struct process *process) {
  for (const struct process *other = process; other-- != census->processes;) {
    if (other->group == process->group && other->command == process->command) return false;
  }
  return true;
}

// The leader's group is left to the caller, who can reach it without the wait for a census.
static void signal_others(const struct census *census, const struct command *command, int number) {
  for (size_t i = 0; i < census->count; i++) {
    const struct process *process = &census->processes[i];
    if (process->command != command) continue;
    if (process->group <= 1 || process->group == command->keeper) {
      kill(process->pid, number);
    } else if (process->group != command->leader && is_first_of_group(census, process)) {
      signal_group(process->group, number);
    }
  }
}

void tree_terminate(const struct command *command) {
  if (command->leader) signal_group(command->leader, SIGTERM);
  struct census census;
  if (!census_take(&census)) return;
  signal_others(&census, command, SIGTERM);
  census_free(&census);
}

// Killing part of a fork bomb only makes room for the rest. Stopped processes keep their places, so
// the tree is stopped until it no longer grows, and killed then.
void tree_kill(const struct command *command) {
  if (command->leader) signal_group(command->leader, SIGSTOP);
  struct census census = {0};
  size_t stopped = 0;
  for (int round = 0; round < MAX_FREEZE_ROUNDS; round++) {
    census_free(&census);
    if (!census_take(&census)) break;
    signal_others(&census, command, SIGSTOP);
    size_t count = census_count(&census, command);
    if (count == stopped) break;
    stopped = count;
  }
  signal_others(&census, command, SIGKILL);
  if (command->leader) signal_group(command->leader, SIGKILL);
  census_free(&census);
}
