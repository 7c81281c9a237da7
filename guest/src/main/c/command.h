// The life of a command in PID 1, from its start until the server releases it.
#pragma once

#include <sys/ioctl.h>

#include "input.h"
#include "keeper.h"
#include "loop.h"
#include "output.h"

enum { MAX_ID_BYTES = 63, STREAMS = 2 };

struct stream {
  struct command *command;
  struct watch watch;
  struct output output;
  int64_t exit_offset;  // The exit is reported once all before this is sent.
};

struct timing {
  int64_t timeout_ms;     // Negative for none.
  int64_t kill_grace_ms;  // If negative, a timeout kills the leader alone.
  int64_t exit_grace_ms;
};

struct command {
  struct command *next;
  char id[MAX_ID_BYTES + 1];
  uint32_t serial;
  pid_t keeper;  // 0 once it has ended.
  pid_t leader;  // 0 before it has started and once it has ended.
  pid_t pid;     // The leader's, also once it has ended.

  // Each of these becomes true once, in this order.
  bool started;
  bool exited;   // The leader has ended.
  bool settled;  // All that the leader wrote is in the buffers.
  bool gone;     // The whole tree has ended, and all that it wrote is in the buffers.

  int code;
  bool timed_out;
  bool stopped;
  bool out_of_memory;
  int64_t oom_kills_before;
  int64_t started_ms;
  int64_t run_time_ms;

  struct timing timing;
  struct timer timeout;
  struct timer kill;  // Armed from the first TERM until the tree is gone.
  struct timer settle;
  struct timer awaiting_reader;  // Armed while it is as if a lost reader were still attached.

  int terminal;  // -1 with pipes.
  struct input input;
  struct stream streams[STREAMS];
  struct attachment *attachment;
};

struct spawn {
  const char *id;
  struct launch launch;
  struct winsize size;
  bool open_stdin;
  struct timing timing;
};

bool commands_open(void);
struct command *commands_first(void);
struct command *commands_find(const char *id);
struct command *commands_kept_by(pid_t pid);
void commands_child_ended(pid_t pid, int wait_status);

// Returns NULL, and says in `why` what ran out, if nothing was started.
struct command *command_start(const struct spawn *spawn, const char **why);
void command_stop(struct command *command, int64_t grace_ms);
// Sends what there is to send, and reads on if there is room. Call it after any change.
void command_advance(struct command *command);
// In a pod, another server comes for the output soon, and the command waits for it.
void command_lose_reader(struct command *command);
// Only for a command that is gone or never started.
void command_forget(struct command *command);
