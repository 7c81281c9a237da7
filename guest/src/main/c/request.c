#include "request.h"

#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

#include "command_requests.h"
#include "dial.h"
#include "files.h"
#include "listing.h"
#include "loop.h"
#include "pod.h"
#include "reply.h"
#include "token.h"
#include "usage.h"
#include "vm.h"

struct request {
  struct watch watch;
  uint8_t version;  // 0 until it has arrived.
  bool entered;     // On a network, whether the token has come.
  struct inbox inbox;
};

// A handler takes over the socket. The payload lasts only as long as the call.
static void dispatch(int fd, enum frame type, struct reader *payload) {
  switch (type) {
    case FRAME_SPAWN:
      return handle_spawn(fd, payload);
    case FRAME_ATTACH:
      return handle_attach(fd, payload);
    case FRAME_INPUT:
      return handle_input(fd, payload);
    case FRAME_RESIZE:
      return handle_resize(fd, payload);
    case FRAME_STOP:
      return handle_stop(fd, payload);
    case FRAME_PROCESSES:
      return handle_processes(fd);
    case FRAME_DIAL:
      return handle_dial(fd, payload);
    case FRAME_DIAL_PATH:
      return handle_dial_path(fd, payload);
    case FRAME_STAT:
    case FRAME_LIST:
    case FRAME_READ:
    case FRAME_WRITE:
    case FRAME_READ_TREE:
    case FRAME_WRITE_TREE:
    case FRAME_READ_SELECTION:
    case FRAME_REMOVE:
    case FRAME_HOME:
    case FRAME_DESCRIBE:
    case FRAME_OPEN:
    case FRAME_PUT:
    case FRAME_MAKE_FOLDER:
    case FRAME_MOVE:
    case FRAME_WATCH:
      return handle_files(fd, type, payload);
    default:
      return refuse(fd, REFUSED_UNSUPPORTED, "unknown request");
  }
}

static void dispatch_in_pod(int fd, enum frame type, struct reader *payload) {
  switch (type) {
    case FRAME_USAGE:
      return handle_usage(fd);
    case FRAME_REACH:
      return handle_reach(fd, payload);
    case FRAME_WALK:
    case FRAME_APPLY:
      return handle_files(fd, type, payload);
    case FRAME_HALT:
      return handle_halt(fd);
    case FRAME_RESUME:
      return handle_resume(fd);
    case FRAME_QUIT:
      exit(0);
    default:
      // No refusal, so that a reader of output tries again until the store says what has happened.
      return pod_is_halted() ? (void)close(fd) : dispatch(fd, type, payload);
  }
}

static void dispatch_in_vm(int fd, enum frame type, struct reader *payload) {
  if (type == FRAME_USAGE) return handle_vm_usage(fd);
  if (type == FRAME_SETTLE) return handle_settle(fd, payload);
  dispatch(fd, type, payload);
}

static enum receipt receive_request(struct request *self, enum frame *type,
                                    struct reader *payload) {
  enum receipt receipt = receive_frame(&self->inbox, self->watch.fd, type, payload);
  if (receipt != RECEIPT_COMPLETE || self->entered) return receipt;
  self->entered = *type == FRAME_ENTER && token_is(get_text(payload));
  return self->entered ? receive_frame(&self->inbox, self->watch.fd, type, payload)
                       : RECEIPT_BROKEN;
}

static enum receipt receive_version(struct request *self) {
  if (self->version) return RECEIPT_COMPLETE;
  ssize_t count = read(self->watch.fd, &self->version, 1);
  if (count == 1) return RECEIPT_COMPLETE;
  return count < 0 && errno == EAGAIN ? RECEIPT_PENDING : RECEIPT_BROKEN;
}

static void receive(void *owner, uint32_t events) {
  (void)events;
  struct request *self = owner;
  enum frame type = 0;
  struct reader payload;
  enum receipt receipt = receive_version(self);
  bool understood = self->version == PROTOCOL_VERSION;
  if (understood) receipt = receive_request(self, &type, &payload);

  if (receipt == RECEIPT_PENDING) return watch_for(&self->watch, EPOLLIN);
  if (receipt == RECEIPT_BROKEN) {
    watch_close(&self->watch);
  } else if (understood) {
    int fd = watch_take(&self->watch);
    (in_pod() ? dispatch_in_pod : in_vm() ? dispatch_in_vm : dispatch)(fd, type, &payload);
  } else {
    refuse(watch_take(&self->watch), REFUSED_UNSUPPORTED, "unknown protocol version");
  }
  free(self->inbox.payload);
  free(self);
}

static void accepted(int fd) {
  if (in_vm() && !vm_is_from_monitor(fd)) return (void)close(fd);
  struct request *self = malloc(sizeof *self);
  if (!self) return refuse(fd, REFUSED_EXHAUSTED, "out of memory");
  *self =
      (struct request){.watch = {.fd = fd, .ready = receive, .owner = self}, .entered = !in_pod()};
  if (in_pod() || in_vm()) pod_tune(fd);
  receive(self, EPOLLIN);
}

bool requests_listen(int fd) {
  static struct listener listener;
  return listener_start(&listener, fd, accepted);
}
