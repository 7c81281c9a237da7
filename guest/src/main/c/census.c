#include "census.h"

#include <dirent.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "kernel.h"

enum { PF_FORKNOEXEC = 0x40 };

static bool read_process(pid_t pid, struct process *process) {
  char text[256];
  read_process_file(pid, "stat", text, sizeof text);
  // The name in brackets may hold anything, brackets included.
  char *fields = strrchr(text, ')');
  const char *name = strchr(text, '(');
  char state;
  unsigned flags;
  *process = (struct process){.pid = pid};
  if (!name || !fields ||
      sscanf(fields, ") %c %d %d %*d %*d %*d %u", &state, &process->parent, &process->group,
             &flags) != 4) {
    return false;
  }
  *fields = '\0';
  strlcpy(process->name, name + 1, sizeof process->name);
  process->is_zombie = state == 'Z' || state == 'X';
  process->awaits_exec = flags & PF_FORKNOEXEC;
  return true;
}

static bool read_processes(struct census *census, DIR *proc) {
  size_t capacity = 0;
  for (const struct dirent *entry; (entry = readdir(proc));) {
    pid_t pid = atoi(entry->d_name);
    if (pid <= 1) continue;
    if (census->count == capacity) {
      capacity = 2 * capacity + 32;
      struct process *grown = realloc(census->processes, capacity * sizeof *grown);
      if (!grown) return false;
      census->processes = grown;
    }
    if (read_process(pid, &census->processes[census->count])) census->count++;
  }
  return true;
}

static int by_pid(const void *left, const void *right) {
  return ((const struct process *)left)->pid - ((const struct process *)right)->pid;
}

struct process *census_find(const struct census *census, pid_t pid) {
  struct process key = {.pid = pid};
  return bsearch(&key, census->processes, census->count, sizeof key, by_pid);
}

// For a process with no parent in the census: a keeper, or one whose parent or keeper has died.
static struct command *command_of_root(struct process *root) {
  struct command *kept = commands_kept_by(root->pid);
  root->is_keeper = kept != NULL;
  if (kept) return kept;
  uint32_t serial = inherited_serial(root->pid);
  struct command *command = commands_first();
  while (command && command->serial != serial && command->leader != root->pid) {
    command = command->next;
  }
  return command;
}

static void place(const struct census *census, struct process *process) {
  // The count bounds the climb, since a pid that was reused during the reading can make a cycle.
  struct process *top = process;
  for (size_t depth = 0; !top->is_placed && depth < census->count; depth++) {
    struct process *parent = census_find(census, top->parent);
    if (!parent) break;
    top = parent;
  }
  struct command *command = top->is_placed ? top->command : command_of_root(top);
  for (; process && !process->is_placed; process = census_find(census, process->parent)) {
    process->is_placed = true;
    process->command = command;
  }
}

bool census_take(struct census *census) {
  *census = (struct census){0};
  DIR *proc = opendir("/proc");
  if (!proc) return false;
  bool complete = read_processes(census, proc);
  closedir(proc);
  if (!complete) {
    census_free(census);
    return false;
  }
  if (census->count == 0) return true;
  qsort(census->processes, census->count, sizeof *census->processes, by_pid);
  for (size_t i = 0; i < census->count; i++) place(census, &census->processes[i]);
  for (size_t i = 0; i < census->count; i++) {
    if (census->processes[i].is_keeper) census->processes[i].command = NULL;
  }
  return true;
}

size_t census_count(const struct census *census, const struct command *command) {
  size_t count = 0;
  for (size_t i = 0; i < census->count; i++) count += census->processes[i].command == command;
  return count;
}

void census_free(struct census *census) {
  free(census->processes);
  *census = (struct census){0};
}
