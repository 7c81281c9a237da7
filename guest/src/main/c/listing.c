#include "listing.h"

#include <signal.h>
#include <stdlib.h>
#include <stdnoreturn.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "census.h"
#include "helper.h"
#include "kernel.h"
#include "reply.h"

enum { MAX_PER_COMMAND = 100, MAX_CHILDREN = 16384, MAX_LINE_BYTES = 512, PATIENCE_SECONDS = 1 };

struct child {
  pid_t pid;
  char command_id[MAX_ID_BYTES + 1];
  char line[MAX_LINE_BYTES + 1];
};

// Reading a command line waits for a lock that its process may hold for long, as in a fork bomb. So
// each line starts out as the process's name, and a helper that shares this memory improves on as
// many as it can.
struct listing {
  int server;
  struct watch helper;  // A pipe that ends when the helper does.
  size_t mapped_bytes;
  size_t count;
  struct child children[];
};

static void add_children(struct listing *self, const struct census *census,
                         const struct command *command) {
  size_t first = self->count;
  for (size_t i = 0; i < census->count; i++) {
    if (self->count - first == MAX_PER_COMMAND || self->count == MAX_CHILDREN) return;
    const struct process *process = &census->processes[i];
    bool is_still_the_guest = process->pid == command->leader && process->awaits_exec;
    if (process->command != command || process->is_zombie || is_still_the_guest) continue;
    struct child *child = &self->children[self->count++];
    child->pid = process->pid;
    strcpy(child->command_id, command->id);
    strcpy(child->line, process->name);
  }
}

static struct listing *new_listing(void) {
  struct census census;
  if (!census_take(&census)) return NULL;
  size_t size = sizeof(struct listing) + census.count * sizeof(struct child);
  struct listing *self =
      mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  if (self != MAP_FAILED) {
    self->mapped_bytes = size;
    for (const struct command *command = commands_first(); command; command = command->next) {
      if (command->started && !command->gone) add_children(self, &census, command);
    }
  }
  census_free(&census);
  return self == MAP_FAILED ? NULL : self;
}

static noreturn void read_command_lines(struct listing *self) {
  // Only a fatal signal ends the wait for that lock.
  sigset_t fatal;
  sigemptyset(&fatal);
  sigaddset(&fatal, SIGALRM);
  sigprocmask(SIG_UNBLOCK, &fatal, NULL);
  alarm(PATIENCE_SECONDS);

  for (struct child *child = self->children; child < self->children + self->count; child++) {
    char line[sizeof child->line];
    size_t length = read_process_file(child->pid, "cmdline", line, sizeof line);
    for (size_t i = 0; i < length; i++) {
      if (line[i] == '\0') line[i] = ' ';
    }
    if (length > 0) strcpy(child->line, line);
  }
  _exit(0);
}

static void answer(void *owner, uint32_t events) {
  (void)events;
  struct listing *self = owner;
  struct writer frames = {0};
  for (size_t i = 0; i < self->count; i++) {
    begin_frame(&frames, FRAME_CHILD);
    put_text(&frames, self->children[i].command_id);
    put_u32(&frames, (uint32_t)self->children[i].pid);
    put_text(&frames, self->children[i].line);
    end_frame(&frames, 0);
  }
  put_empty_frame(&frames, FRAME_END);
  reply(self->server, &frames);
  watch_close(&self->helper);
  munmap(self, self->mapped_bytes);
}

void handle_processes(int fd) {
  struct listing *self = new_listing();
  if (!self) return refuse(fd, REFUSED_EXHAUSTED, "cannot read /proc");
  self->server = fd;
  self->helper = (struct watch){.fd = -1, .ready = answer, .owner = self};
  int ends[2];
  if (self->count == 0 || pipe(ends) < 0) return answer(self, 0);

  // If the fork fails, the pipe ends at once, and the names have to do.
  if (helper_fork(&ends[1], 1) == 0) read_command_lines(self);
  madvise(self, self->mapped_bytes, MADV_DONTFORK);
  close(ends[1]);
  self->helper.fd = ends[0];
  watch_for(&self->helper, EPOLLIN);
}
