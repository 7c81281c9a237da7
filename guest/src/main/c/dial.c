#include "dial.h"

#include <errno.h>
#include <netinet/in.h>
#include <stdlib.h>
#include <string.h>
#include <sys/un.h>
#include <unistd.h>

#include "egress.h"
#include "loop.h"
#include "relay.h"
#include "reply.h"

// On loopback, only a listener whose queue is full takes any time.
enum { CONNECT_TIMEOUT_MS = 5000, FAMILIES = 2 };

struct dial {
  int server;
  uint16_t port;
  int families_tried;
  struct watch target;
  struct timer timeout;
};

static int connect_to_loopback(int family, uint16_t port) {
  struct sockaddr_in v4 = {
      .sin_family = AF_INET, .sin_port = htons(port), .sin_addr.s_addr = htonl(INADDR_LOOPBACK)};
  struct sockaddr_in6 v6 = {
      .sin6_family = AF_INET6, .sin6_port = htons(port), .sin6_addr = IN6ADDR_LOOPBACK_INIT};
  int fd = socket(family, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
  if (fd < 0) return -1;
  int result = family == AF_INET ? connect(fd, (struct sockaddr *)&v4, sizeof v4)
                                 : connect(fd, (struct sockaddr *)&v6, sizeof v6);
  if (result == 0 || errno == EINPROGRESS) return fd;
  close(fd);
  return -1;
}

static void try_next_family(void *owner) {
  struct dial *self = owner;
  watch_close(&self->target);
  while (self->families_tried < FAMILIES) {
    self->target.fd = connect_to_loopback(self->families_tried++ ? AF_INET6 : AF_INET, self->port);
    if (self->target.fd >= 0) {
      watch_for(&self->target, EPOLLOUT);
      return timer_start(&self->timeout, CONNECT_TIMEOUT_MS);
    }
  }
  timer_cancel(&self->timeout);
  reply_answer(self->server, false);
  free(self);
}

// With no listener, TCP connects a socket to itself if its own port happens to be the one dialled.
static bool reached_a_listener(const struct dial *self, uint32_t events) {
  struct sockaddr_in6 own;  // The port lies at the same place in both families.
  socklen_t size = sizeof own;
  return !(events & EPOLLERR) &&
         getsockname(self->target.fd, (struct sockaddr *)&own, &size) == 0 &&
         ntohs(own.sin6_port) != self->port;
}

static void join(int target, int server) {
  // The socket is still empty, so this fits. If the server is gone, the relay notices.
  static const uint8_t connected[] = {FRAME_OK, 0, 0, 0, 1, true};
  write(server, connected, sizeof connected);
  relay_start(target, server, NULL);
}

static void on_connected(void *owner, uint32_t events) {
  struct dial *self = owner;
  if (!reached_a_listener(self, events)) return try_next_family(self);
  timer_cancel(&self->timeout);
  join(watch_take(&self->target), self->server);
  free(self);
}

// A Unix socket connects at once or not at all, so nothing has to wait.
void handle_dial_path(int fd, struct reader *request) {
  struct sockaddr_un address = {.sun_family = AF_UNIX};
  const char *path = get_text(request);
  if (request->failed || strlen(path) >= sizeof address.sun_path) return refuse_malformed(fd);
  strcpy(address.sun_path, path);
  int target = socket(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
  if (target < 0) return refuse(fd, REFUSED_EXHAUSTED, "out of descriptors");
  if (connect(target, (struct sockaddr *)&address, sizeof address) == 0) return join(target, fd);
  close(target);
  reply_answer(fd, false);
}

void handle_dial(int fd, struct reader *request) {
  uint32_t port = get_u32(request);
  if (request->failed || port > UINT16_MAX) return refuse_malformed(fd);
  if (port == EGRESS_PORT) return reply_answer(fd, false);
  struct dial *self = malloc(sizeof *self);
  if (!self) return refuse(fd, REFUSED_EXHAUSTED, "out of memory");
  *self = (struct dial){
      .server = fd,
      .port = (uint16_t)port,
      .target = {.fd = -1, .ready = on_connected, .owner = self},
      .timeout = {.due = try_next_family, .owner = self},
  };
  try_next_family(self);
}
