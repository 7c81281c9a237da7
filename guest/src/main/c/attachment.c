#include "attachment.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/param.h>
#include <sys/uio.h>
#include <unistd.h>

#include "reply.h"

struct attachment {
  struct watch watch;
  struct inbox inbox;
  enum { TOLD_NOTHING, TOLD_STARTED, TOLD_EXITED, TOLD_DRAINED } told;
  int64_t sent[STREAMS];

  // The frame on its way: its fields, then bytes that still lie in the buffer of `stream`.
  struct writer fields;
  struct iovec unsent[2];
  int stream;
};

static bool has_sent_up_to_exit(const struct attachment *self, const struct command *command) {
  return command->settled && self->sent[0] >= command->streams[0].exit_offset &&
         self->sent[1] >= command->streams[1].exit_offset;
}

static bool has_sent_everything(const struct attachment *self, const struct command *command) {
  return command->gone && self->sent[0] == command->streams[0].output.total &&
         self->sent[1] == command->streams[1].output.total;
}

static void put_exit(struct writer *fields, const struct command *command) {
  begin_frame(fields, FRAME_EXITED);
  put_u8(fields, (uint8_t)command->code);
  put_u8(fields, command->timed_out);
  put_u8(fields, command->stopped);
  put_u8(fields, command->out_of_memory);
  put_i64(fields, command->run_time_ms);
  end_frame(fields, 0);
}

// The streams take turns, so that a flood on one cannot hold back the other.
static bool put_output(struct attachment *self, const struct command *command) {
  for (int turn = 1; turn <= STREAMS; turn++) {
    int stream = (self->stream + turn) % STREAMS;
    struct slice slice = output_slice(&command->streams[stream].output, self->sent[stream]);
    if (slice.size == 0) continue;
    begin_frame(&self->fields, FRAME_OUTPUT);
    put_u8(&self->fields, (uint8_t)stream);
    put_i64(&self->fields, slice.offset);
    end_frame(&self->fields, slice.size);
    self->stream = stream;
    self->sent[stream] = slice.offset;
    self->unsent[1] = (struct iovec){slice.bytes, slice.size};
    return true;
  }
  return false;
}

static bool prepare_frame(struct attachment *self, const struct command *command) {
  if (!command->started) return false;
  self->fields.size = 0;
  if (self->told == TOLD_NOTHING) {
    begin_frame(&self->fields, FRAME_OK);
    put_u32(&self->fields, (uint32_t)command->pid);
    end_frame(&self->fields, 0);
    self->told = TOLD_STARTED;
  } else if (self->told == TOLD_STARTED && has_sent_up_to_exit(self, command)) {
    put_exit(&self->fields, command);
    self->told = TOLD_EXITED;
  } else if (self->told == TOLD_EXITED && has_sent_everything(self, command)) {
    put_empty_frame(&self->fields, FRAME_DRAINED);
    self->told = TOLD_DRAINED;
  } else if (!put_output(self, command)) {
    return false;
  }
  self->unsent[0] = (struct iovec){self->fields.bytes, self->fields.size};
  return true;
}

// Returns how much of `count` fell to this part.
static size_t consume(struct iovec *part, size_t count) {
  size_t taken = MIN(count, part->iov_len);
  if (taken > 0) part->iov_base = (uint8_t *)part->iov_base + taken;
  part->iov_len -= taken;
  return taken;
}

void attachment_send(struct command *command) {
  struct attachment *self = command->attachment;
  if (!self) return;
  while (self->unsent[0].iov_len || self->unsent[1].iov_len || prepare_frame(self, command)) {
    if (self->fields.failed) return attachment_close(command);
    ssize_t count = writev(self->watch.fd, self->unsent, 2);
    if (count < 0 && errno == EAGAIN) return watch_for(&self->watch, EPOLLIN | EPOLLOUT);
    if (count < 0) return command_lose_reader(command);
    size_t of_output = (size_t)count - consume(&self->unsent[0], (size_t)count);
    self->sent[self->stream] += (int64_t)consume(&self->unsent[1], of_output);
  }
  watch_for(&self->watch, EPOLLIN);
}

static void on_ready(void *owner, uint32_t events) {
  struct command *command = owner;
  struct attachment *self = command->attachment;
  enum frame type;
  struct reader payload;
  enum receipt receipt = events == EPOLLOUT
                             ? RECEIPT_PENDING
                             : receive_frame(&self->inbox, self->watch.fd, &type, &payload);
  if (receipt == RECEIPT_COMPLETE && type == FRAME_RELEASE && self->told == TOLD_DRAINED) {
    return command_forget(command);
  }
  if (receipt == RECEIPT_COMPLETE && type == FRAME_ACKNOWLEDGE) {
    for (int i = 0; i < STREAMS; i++) {
      int64_t offset = get_i64(&payload);
      output_acknowledge(&command->streams[i].output, MIN(offset, self->sent[i]));
    }
  } else if (receipt != RECEIPT_PENDING) {
    command_lose_reader(command);
  }
  command_advance(command);
}

void attachment_open(struct command *command, int fd, const int64_t from[STREAMS]) {
  struct attachment *self = malloc(sizeof *self);
  // Not a refusal, which would promise that nothing ran.
  if (!self) return (void)close(fd);
  attachment_close(command);
  *self = (struct attachment){
      .watch = {.fd = fd, .ready = on_ready, .owner = command},
      .stream = STREAMS - 1,
  };
  for (int i = 0; i < STREAMS; i++) {
    output_acknowledge(&command->streams[i].output, from[i]);
    self->sent[i] = command->streams[i].output.acknowledged;
  }
  command->attachment = self;
  command_advance(command);
}

void attachment_refuse(struct command *command, enum refusal reason, const char *detail) {
  if (command->attachment) refuse(watch_take(&command->attachment->watch), reason, detail);
  attachment_close(command);
}

void attachment_close(struct command *command) {
  struct attachment *self = command->attachment;
  if (!self) return;
  command->attachment = NULL;
  watch_close(&self->watch);
  free(self->inbox.payload);
  free(self->fields.bytes);
  free(self);
}
