#include "reply.h"

#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

#include "loop.h"

struct reply {
  struct watch watch;
  struct writer frames;
  size_t sent;
};

static void send_more(void *owner, uint32_t events) {
  (void)events;
  struct reply *self = owner;
  size_t left = self->frames.size - self->sent;
  ssize_t count = write(self->watch.fd, self->frames.bytes + self->sent, left);
  if (count < 0 ? errno == EAGAIN : (size_t)count < left) {
    if (count > 0) self->sent += (size_t)count;
    watch_for(&self->watch, EPOLLOUT);
    return;
  }
  watch_close(&self->watch);
  free(self->frames.bytes);
  free(self);
}

void reply(int fd, struct writer *frames) {
  struct reply *self = frames->failed ? NULL : malloc(sizeof *self);
  if (!self) {
    free(frames->bytes);
    close(fd);
    return;
  }
  *self = (struct reply){.watch = {.fd = fd, .ready = send_more, .owner = self}, .frames = *frames};
  send_more(self, EPOLLOUT);
}

void reply_ok(int fd) {
  struct writer frames = {0};
  put_empty_frame(&frames, FRAME_OK);
  reply(fd, &frames);
}

void reply_answer(int fd, bool answer) {
  struct writer frames = {0};
  begin_frame(&frames, FRAME_OK);
  put_u8(&frames, answer);
  end_frame(&frames, 0);
  reply(fd, &frames);
}

void refuse(int fd, enum refusal reason, const char *detail) {
  struct writer frames = {0};
  put_refusal(&frames, reason, "", detail);
  reply(fd, &frames);
}

void refuse_malformed(int fd) {
  refuse(fd, REFUSED_UNSUPPORTED, "malformed request");
}
