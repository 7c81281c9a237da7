// PID 1's side of the protocol, over several connections, with commands that the input plays.
// It must answer in whole frames, come to rest, and keep no descriptor or memory afterwards.
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "command.h"
#include "harness.h"
#include "pod.h"
#include "pretend.h"
#include "request.h"
#include "token.h"

enum { CONNECTIONS = 4, MAX_KEEPERS = 4, MAX_STEPS = 64, FIRST_PID = 1 << 22 };

// A step is its kind, which connection or command it is for, a length byte, and that many bytes.
enum step { REQUEST, FRAME, CONNECT, BYTES, HANG_UP, PRINT, REPORT, END_TREE, WAIT, STEP_KINDS };

static const char TOKEN[] = "token";

static struct connection {
  int fd;  // 0 if there is none.
  struct writer answer;
} connections[CONNECTIONS];

static struct keeper {
  uint32_t serial;  // 0 if there is none.
  int stdio[3];
} keepers[MAX_KEEPERS];

static int reports;

static void read_texts(char **texts) {
  for (; *texts; texts++) check(strlen(*texts) < MAX_FRAME_BYTES, "a text lies in its frame");
}

pid_t __wrap_keeper_start(struct launch *launch, uint32_t serial, const int stdio[3], int report) {
  read_texts(launch->programs);
  read_texts(launch->argv + 1);
  read_texts(launch->env);
  char **end = launch->env;
  while (*end) end++;
  check(!end[ACCOUNT_VARIABLES], "the variables have room for the account's");
  reports = report;
  for (int i = 0; i < MAX_KEEPERS; i++) {
    if (keepers[i].serial) continue;
    keepers[i] = (struct keeper){serial, {dup(stdio[0]), dup(stdio[1]), dup(stdio[2])}};
    for (int fd = 0; fd < 3; fd++) fcntl(keepers[i].stdio[fd], F_SETFL, O_NONBLOCK);
    return FIRST_PID + i;
  }
  return -1;
}

static void end_tree(int index) {
  if (!keepers[index].serial) return;
  for (int fd = 0; fd < 3; fd++) close(keepers[index].stdio[fd]);
  keepers[index].serial = 0;
  commands_child_ended(FIRST_PID + index, 0);
}

static void report(int index, struct reader *fields) {
  struct report report = {keepers[index].serial, get_u8(fields) % 3, FIRST_PID, REFUSED_NO_USER};
  if (report.serial) write(reports, &report, sizeof report);
}

static void print(int index, struct reader *fields) {
  static const char text[64 << 10];
  int stream = 1 + get_u8(fields) % 2;
  size_t size = 1 + get_u8(fields) * (sizeof text >> 8);
  for (int left = get_u8(fields) % 48; keepers[index].serial && left >= 0; left--) {
    write(keepers[index].stdio[stream], text, size);
    world_settle();
  }
}

static void hang_up(struct connection *self) {
  if (!self->fd) return;
  read_waiting(self->fd, &self->answer);
  // Only output can be too much for a socket, and so be cut short.
  if (self->answer.size < DATA_BYTES / 2) check_frames(self->answer.bytes, self->answer.size);
  close(self->fd);
  free(self->answer.bytes);
  *self = (struct connection){0};
}

static void send_frame(const struct connection *self, enum frame type, const void *fields,
                       size_t size) {
  struct writer frame = {0};
  begin_frame(&frame, type);
  put_bytes(&frame, fields, size);
  end_frame(&frame, 0);
  if (self->fd) write(self->fd, frame.bytes, frame.size);
  free(frame.bytes);
}

static void connect_anew(struct connection *self, bool entering) {
  hang_up(self);
  self->fd = world_connect();
  if (!entering) return;
  write(self->fd, &(uint8_t){PROTOCOL_VERSION}, 1);
  send_frame(self, FRAME_ENTER, TOKEN, sizeof TOKEN);
}

static void play(enum step step, int index, struct reader *fields) {
  struct connection *connection = &connections[index];
  if (step == REQUEST || step == CONNECT) connect_anew(connection, step == REQUEST);
  if (step == REQUEST || step == FRAME) {
    enum frame type = get_u8(fields);
    send_frame(connection, type, fields->next, fields->left);
  }
  if ((step == CONNECT || step == BYTES) && connection->fd) {
    write(connection->fd, fields->next, fields->left);
  }
  if (step == HANG_UP) hang_up(connection);
  if (step == PRINT) print(index, fields);
  if (step == REPORT) report(index, fields);
  if (step == END_TREE) end_tree(index);
  if (step == WAIT) world.now_ms += get_u32(fields);
  world_settle();
}

// QUIT would end the fuzzer. Only request.c reads a request's type, so it is changed on the way.
enum receipt __real_receive_frame(struct inbox *, int, enum frame *, struct reader *);
enum receipt __wrap_receive_frame(struct inbox *inbox, int fd, enum frame *type,
                                  struct reader *payload) {
  enum receipt receipt = __real_receive_frame(inbox, fd, type, payload);
  if (receipt == RECEIPT_COMPLETE && *type == FRAME_QUIT) *type = FRAME_RESUME;
  return receipt;
}

void target_run(struct reader *input) {
  int descriptors = count_descriptors();
  for (int steps = 0; input->left > 0 && steps < MAX_STEPS; steps++) {
    enum step step = get_u8(input) % STEP_KINDS;
    int index = get_u8(input) % CONNECTIONS;
    struct reader fields = take(input, get_u8(input));
    play(step, index, &fields);
  }
  play(REQUEST, 0, &(struct reader){.next = &(uint8_t){FRAME_RESUME}, .left = 1});
  read_waiting(connections[0].fd, &connections[0].answer);
  check(connections[0].answer.size > 0 && *connections[0].answer.bytes == FRAME_OK,
        "the guest still answers");
  for (int i = 0; i < CONNECTIONS; i++) hang_up(&connections[i]);
  for (int i = 0; i < MAX_KEEPERS; i++) end_tree(i);
  world_pass_ages();
  while (commands_first()) command_forget(commands_first());
  world_pass_ages();
  check(count_descriptors() == descriptors, "no descriptor is left open");
}

// A pod's guest takes every request that another does, and more.
void target_open(void) {
  setenv("CUBBY_TOKEN", TOKEN, true);
  token_take();
  close(pod_open("127.0.0.1"));
  check(in_pod() && loop_open() && commands_open() && requests_listen(world_listen()),
        "the guest starts");
}

static struct writer seed, fields;

static void add_step(enum step step, int index) {
  put_bytes(&seed, (uint8_t[]){step, (uint8_t)index, (uint8_t)fields.size}, 3);
  if (fields.size > 0) put_bytes(&seed, fields.bytes, fields.size);
  fields.size = 0;
}

static void add_plain_step(enum step step, int index, const char *bytes, size_t size) {
  put_bytes(&fields, bytes, size);
  add_step(step, index);
}

static void about_command(enum frame type) {
  put_u8(&fields, type);
  put_text(&fields, "id");
}

static void add_spawn(bool on_terminal) {
  about_command(FRAME_SPAWN);
  put_text(&fields, "user");
  put_text(&fields, "/");
  for (int list = 0; list < 3; list++) {
    put_u32(&fields, 1);
    put_text(&fields, "a=b");
  }
  put_u8(&fields, on_terminal);
  put_u32(&fields, 24);
  put_u32(&fields, 80);
  put_u8(&fields, true);
  for (int time = 0; time < 3; time++) put_i64(&fields, 1000);
  add_step(REQUEST, 0);
  add_plain_step(REPORT, 0, (char[]){REPORT_STARTED}, 1);
}

static void add_command_seed(bool on_terminal) {
  add_spawn(on_terminal);
  add_plain_step(PRINT, 0, "\0\1\1", 3);
  about_command(FRAME_INPUT);
  put_u8(&fields, true);
  put_i64(&fields, 1000);
  put_text(&fields, "input");
  add_step(REQUEST, 1);
  about_command(FRAME_RESIZE);
  put_i64(&fields, 0x1000000010);
  add_step(REQUEST, 1);
  about_command(FRAME_ATTACH);
  for (int stream = 0; stream < STREAMS; stream++) put_i64(&fields, 1);
  add_step(REQUEST, 2);
  put_u8(&fields, FRAME_ACKNOWLEDGE);
  for (int stream = 0; stream < STREAMS; stream++) put_i64(&fields, 9);
  add_step(FRAME, 2);
  about_command(FRAME_STOP);
  put_i64(&fields, 100);
  add_step(REQUEST, 1);
  add_plain_step(REPORT, 0, (char[]){REPORT_EXITED}, 1);
  add_step(END_TREE, 0);
  add_plain_step(FRAME, 2, (char[]){FRAME_RELEASE}, 1);
  add_seed(&seed);
}

void target_seeds(void) {
  add_command_seed(false);
  add_command_seed(true);

  add_spawn(false);
  add_step(HANG_UP, 0);
  add_plain_step(WAIT, 0, "\0\xff\0\0", 4);
  add_plain_step(PRINT, 0, "\1\xff\x2f", 3);
  add_plain_step(REQUEST, 1, (char[]){FRAME_PROCESSES}, 1);
  add_plain_step(REQUEST, 1, (char[]){FRAME_HALT}, 1);
  add_seed(&seed);

  add_plain_step(REQUEST, 0, (char[]){FRAME_DIAL, 0, 0, 0, 80}, 5);
  add_plain_step(REQUEST, 0, (char[]){FRAME_DIAL_PATH, '/', 'a', 0}, 4);
  add_plain_step(REQUEST, 0, (char[]){FRAME_REACH, ':', ':', 0, 0, 0, 0, 80}, 8);
  add_plain_step(REQUEST, 0, (char[]){FRAME_STAT, '0', 0, '/', 0}, 5);
  add_plain_step(REQUEST, 0, (char[]){FRAME_USAGE}, 1);
  add_plain_step(CONNECT, 1, (char[]){PROTOCOL_VERSION, FRAME_ENTER, 0, 0, 0, sizeof TOKEN}, 6);
  add_plain_step(BYTES, 1, TOKEN, sizeof TOKEN);
  add_plain_step(BYTES, 1, (char[]){FRAME_PROCESSES, 0, 0, 0, 0}, 5);
  add_seed(&seed);
}
