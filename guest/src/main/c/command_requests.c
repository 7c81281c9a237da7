#include "command_requests.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "attachment.h"
#include "reply.h"

// A counted list of texts, with free places around it and a NULL after it.
static char **get_texts(struct reader *request, size_t free_before, size_t free_after) {
  size_t count = get_u32(request);
  char **texts = NULL;
  if (count <= request->left) texts = calloc(free_before + count + 1 + free_after, sizeof *texts);
  if (!texts) {
    request->failed = true;
    return NULL;
  }
  for (size_t i = 0; i < count; i++) texts[free_before + i] = get_text(request);
  return texts;
}

static struct winsize get_size(struct reader *request) {
  struct winsize size = {0};
  size.ws_row = (unsigned short)get_u32(request);
  size.ws_col = (unsigned short)get_u32(request);
  return size;
}

// At most 139 years, so that sums of a few cannot overflow. All negative ones mean the same.
static int64_t get_duration_ms(struct reader *request) {
  int64_t value = get_i64(request);
  return MAX(-1, MIN(value, 1LL << 42));
}

static void start_or_attach(int fd, const struct spawn *spawn) {
  const char *why = NULL;
  struct command *command = commands_find(spawn->id);
  if (!command) command = command_start(spawn, &why);
  if (!command) return refuse(fd, REFUSED_EXHAUSTED, why);
  attachment_open(command, fd, (int64_t[STREAMS]){0});
}

void handle_spawn(int fd, struct reader *request) {
  struct spawn spawn;
  spawn.id = get_text(request);
  spawn.launch.user = get_text(request);
  spawn.launch.directory = get_text(request);
  spawn.launch.programs = get_texts(request, 0, 0);
  spawn.launch.argv = get_texts(request, 1, 0);
  spawn.launch.env = get_texts(request, 0, ACCOUNT_VARIABLES);
  spawn.launch.has_terminal = get_u8(request);
  spawn.size = get_size(request);
  spawn.open_stdin = get_u8(request);
  spawn.timing.timeout_ms = get_duration_ms(request);
  spawn.timing.kill_grace_ms = get_duration_ms(request);
  spawn.timing.exit_grace_ms = get_duration_ms(request);

  if (request->failed || strlen(spawn.id) > MAX_ID_BYTES) {
    refuse_malformed(fd);
  } else {
    start_or_attach(fd, &spawn);
  }
  free(spawn.launch.programs);
  free(spawn.launch.argv);
  free(spawn.launch.env);
}

void handle_attach(int fd, struct reader *request) {
  struct command *command = commands_find(get_text(request));
  int64_t from[STREAMS];
  for (int i = 0; i < STREAMS; i++) from[i] = get_i64(request);
  if (request->failed) return refuse_malformed(fd);
  if (!command) return refuse(fd, REFUSED_NO_COMMAND, "");
  attachment_open(command, fd, from);
}

void handle_input(int fd, struct reader *request) {
  struct command *command = commands_find(get_text(request));
  bool then_close = get_u8(request);
  int64_t patience_ms = get_duration_ms(request);
  if (request->failed) return refuse_malformed(fd);
  if (!command) return reply_answer(fd, false);
  input_feed(&command->input, fd, request->next, request->left, then_close, patience_ms);
}

void handle_resize(int fd, struct reader *request) {
  const struct command *command = commands_find(get_text(request));
  struct winsize size = get_size(request);
  if (request->failed) return refuse_malformed(fd);
  if (command && command->terminal >= 0) ioctl(command->terminal, TIOCSWINSZ, &size);
  reply_ok(fd);
}

void handle_stop(int fd, struct reader *request) {
  struct command *command = commands_find(get_text(request));
  int64_t grace_ms = get_duration_ms(request);
  if (request->failed) return refuse_malformed(fd);
  reply_ok(fd);
  if (command) command_stop(command, grace_ms);
}
