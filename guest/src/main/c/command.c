#include "command.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "attachment.h"
#include "census.h"
#include "kernel.h"
#include "pod.h"
#include "stdio_ends.h"
#include "tree.h"

enum {
  MAX_COMMANDS = 1024,
  MAX_TERMINALS = 32,
  READER_WAIT_MS = 2 * 60 * 1000,
  MAX_PIPE_BYTES = 1 << 20,
  KILL_REPEAT_MS = 100,
  SWEEP_DELAY_MS = 20,
  KILLED = 128 + SIGKILL,
};

static void on_reports(void *owner, uint32_t events);
static void sweep_unkept(void *owner);

static struct command *commands;
static struct watch reports = {.ready = on_reports};
static int report_fd;
static struct timer sweep = {.due = sweep_unkept};

bool commands_open(void) {
  int fds[2];
  if (pipe(fds) < 0 || fcntl(fds[0], F_SETFL, O_NONBLOCK) < 0) return false;
  reports.fd = fds[0];
  report_fd = fds[1];
  watch_for(&reports, EPOLLIN);
  return true;
}

struct command *commands_first(void) {
  return commands;
}

struct command *commands_find(const char *id) {
  struct command *command = commands;
  while (command && strcmp(command->id, id) != 0) command = command->next;
  return command;
}

struct command *commands_kept_by(pid_t pid) {
  struct command *command = commands;
  while (command && command->keeper != pid) command = command->next;
  return command;
}

static bool has_reader(const struct command *command) {
  return command->attachment || command->awaiting_reader.armed;
}

// Returns the bytes read: 0 if none are ready or the stream has ended.
static ssize_t read_stream(struct stream *stream) {
  if (stream->watch.fd < 0) return 0;
  ssize_t count = output_read(&stream->output, stream->watch.fd);
  if (count == 0 || (count < 0 && errno != EAGAIN)) watch_close(&stream->watch);
  if (!has_reader(stream->command)) output_trim_tail(&stream->output);
  return count < 0 ? 0 : count;
}

// Takes all that was written so far, full buffer or not, but does not chase a writer.
static void empty_pipe(struct stream *stream) {
  for (ssize_t taken = 0, count = 1; count > 0 && taken < MAX_PIPE_BYTES; taken += count) {
    count = read_stream(stream);
  }
}

static void settle(struct command *command) {
  if (command->settled) return;
  command->settled = true;
  timer_cancel(&command->settle);
  for (int i = 0; i < STREAMS; i++) {
    empty_pipe(&command->streams[i]);
    command->streams[i].exit_offset = command->streams[i].output.total;
  }
}

void command_advance(struct command *command) {
  bool pipes_ended = command->streams[0].watch.fd < 0 && command->streams[1].watch.fd < 0;
  if (command->exited && pipes_ended && !command->kill.armed) settle(command);
  attachment_send(command);
  for (int i = 0; i < STREAMS; i++) {
    struct stream *stream = &command->streams[i];
    bool must_wait = has_reader(command) && output_head_is_full(&stream->output);
    watch_for(&stream->watch, must_wait ? 0 : EPOLLIN);
  }
}

static void give_up_on_reader(void *owner) {
  command_advance(owner);
}

void command_lose_reader(struct command *command) {
  attachment_close(command);
  if (!in_pod()) return;
  timer_cancel(&command->awaiting_reader);
  command->awaiting_reader = (struct timer){.due = give_up_on_reader, .owner = command};
  timer_start(&command->awaiting_reader, READER_WAIT_MS);
}

static void on_output(void *owner, uint32_t events) {
  struct stream *stream = owner;
  if (events & EPOLLIN) {
    read_stream(stream);
  } else {
    empty_pipe(stream);
  }
  command_advance(stream->command);
}

static void on_exit_grace_over(void *owner) {
  settle(owner);
  command_advance(owner);
}

static void on_kill_due(void *owner) {
  struct command *command = owner;
  tree_kill(command);
  timer_start(&command->kill, KILL_REPEAT_MS);
}

static void end_tree(struct command *command, int64_t grace_ms) {
  if (!command->kill.armed) {
    if (grace_ms > 0) tree_terminate(command);
  } else if (command->kill.due_ms <= now_ms() + grace_ms) {
    return;
  }
  timer_cancel(&command->timeout);
  timer_start(&command->kill, grace_ms);
}

static void on_timeout(void *owner) {
  struct command *command = owner;
  command->timed_out = true;
  if (command->timing.kill_grace_ms >= 0) {
    end_tree(command, command->timing.kill_grace_ms);
  } else if (command->leader) {
    kill(command->leader, SIGKILL);
  }
}

void command_stop(struct command *command, int64_t grace_ms) {
  if (command->gone) return;
  if (!command->exited) command->stopped = true;
  end_tree(command, grace_ms);
}

static void leader_ended(struct command *command, int code) {
  if (command->exited) return;
  command->started = command->exited = true;
  command->leader = 0;
  command->code = code;
  command->run_time_ms = now_ms() - command->started_ms;
  command->out_of_memory = oom_kills() > command->oom_kills_before;
  timer_cancel(&command->timeout);
  input_close(&command->input);

  // The exit of a command that is being ended waits for the KILL, so that its ports are free.
  int64_t hold_ms = command->timing.exit_grace_ms;
  if (command->kill.armed) hold_ms += command->kill.due_ms - now_ms() + KILL_REPEAT_MS;
  timer_start(&command->settle, hold_ms);
}

static void close_descriptors_and_timers(struct command *command) {
  input_close(&command->input);
  for (int i = 0; i < STREAMS; i++) watch_close(&command->streams[i].watch);
  if (command->terminal >= 0) close(command->terminal);
  command->terminal = -1;
  timer_cancel(&command->timeout);
  timer_cancel(&command->kill);
  timer_cancel(&command->settle);
}

static void tree_ended(struct command *command) {
  leader_ended(command, KILLED);
  settle(command);
  // A pipe that was passed to some other command's process may never reach its end.
  for (int i = 0; i < STREAMS; i++) empty_pipe(&command->streams[i]);
  close_descriptors_and_timers(command);
  command->gone = true;
  command_advance(command);
}

void command_forget(struct command *command) {
  struct command **link = &commands;
  while (*link != command) link = &(*link)->next;
  *link = command->next;
  attachment_close(command);
  timer_cancel(&command->awaiting_reader);
  close_descriptors_and_timers(command);
  for (int i = 0; i < STREAMS; i++) output_acknowledge(&command->streams[i].output, INT64_MAX);
  free(command);
}

static void apply_report(const struct report *report) {
  struct command *command = commands;
  while (command && command->serial != report->serial) command = command->next;
  if (!command) return;
  switch (report->kind) {
    case REPORT_REFUSED:
      attachment_refuse(command, report->reason, strerror(report->value));
      return command_forget(command);
    case REPORT_STARTED:
      command->started = true;
      command->pid = command->leader = report->value;
      break;
    case REPORT_EXITED:
      leader_ended(command, report->value);
      break;
  }
  command_advance(command);
}

static void on_reports(void *owner, uint32_t events) {
  (void)owner;
  (void)events;
  struct report report;
  while (read(reports.fd, &report, sizeof report) == sizeof report) apply_report(&report);
}

static bool is_unkept(const struct command *command) {
  return !command->keeper && !command->gone;
}

// Does the job of keepers that were killed: notices when the last process of a tree has ended.
static void sweep_unkept(void *owner) {
  (void)owner;
  struct census census;
  if (!census_take(&census)) return timer_start(&sweep, KILL_REPEAT_MS);
  for (struct command *command = commands; command; command = command->next) {
    if (is_unkept(command) && census_count(&census, command) == 0) tree_ended(command);
  }
  census_free(&census);
}

void commands_child_ended(pid_t pid, int wait_status) {
  // Whatever the child reported came before its end.
  on_reports(NULL, EPOLLIN);
  for (struct command *command = commands; command; command = command->next) {
    if (command->keeper == pid) {
      command->keeper = 0;
      if (wait_status == 0) tree_ended(command);
    } else if (command->leader == pid) {
      leader_ended(command, exit_code_of(wait_status));
      command_advance(command);
    }
    if (is_unkept(command) && !sweep.armed) timer_start(&sweep, SWEEP_DELAY_MS);
  }
}

static const char *limit_reached(bool needs_terminal) {
  int count = 0;
  int terminals = 0;
  for (const struct command *command = commands; command; command = command->next) {
    count++;
    terminals += command->terminal >= 0;
  }
  if (count >= MAX_COMMANDS) return "too many commands";
  return needs_terminal && terminals >= MAX_TERMINALS ? "too many terminals" : NULL;
}

static void adopt_stdio(struct command *command, const struct stdio_ends *ends) {
  command->terminal = ends->terminal;
  input_open(&command->input, ends->guest[STDIN_FILENO], ends->terminal >= 0);
  for (int i = 0; i < STREAMS; i++) {
    struct stream *stream = &command->streams[i];
    *stream = (struct stream){
        .command = command,
        .watch = {.fd = ends->guest[STDOUT_FILENO + i], .ready = on_output, .owner = stream},
    };
  }
}

struct command *command_start(const struct spawn *spawn, const char **why) {
  static uint32_t last_serial;
  bool has_terminal = spawn->launch.has_terminal;
  if ((*why = limit_reached(has_terminal))) return NULL;

  struct stdio_ends ends;
  struct command *command = malloc(sizeof *command);
  if (!command || !stdio_open(&ends, has_terminal ? &spawn->size : NULL, spawn->open_stdin)) {
    *why = errno == ENOSPC ? "too many terminals" : strerror(errno);
    free(command);
    return NULL;
  }
  *command = (struct command){
      .next = commands,
      .serial = ++last_serial,
      .oom_kills_before = oom_kills(),
      .started_ms = now_ms(),
      .timing = spawn->timing,
      .timeout = {.due = on_timeout, .owner = command},
      .kill = {.due = on_kill_due, .owner = command},
      .settle = {.due = on_exit_grace_over, .owner = command},
  };
  command->keeper = keeper_start(&spawn->launch, command->serial, ends.command, report_fd);
  if (command->keeper < 0) {
    *why = strerror(errno);
    stdio_close(&ends);
    free(command);
    return NULL;
  }
  stdio_close_command_ends(&ends);
  adopt_stdio(command, &ends);
  strlcpy(command->id, spawn->id, sizeof command->id);
  if (spawn->timing.timeout_ms >= 0) timer_start(&command->timeout, spawn->timing.timeout_ms);
  commands = command;
  command_advance(command);
  return command;
}
