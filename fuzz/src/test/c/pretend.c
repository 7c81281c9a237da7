#include "pretend.h"

#include <errno.h>
#include <fcntl.h>
#include <setjmp.h>
#include <stdarg.h>
#include <string.h>
#include <sys/eventfd.h>
#include <sys/socket.h>
#include <time.h>
#include <unistd.h>

#include "harness.h"
#include "loop.h"

enum { MAX_TURNS = 100000, AGE_MS = 10 * 60 * 1000 };

struct world world;

static jmp_buf idle;
static int turns;
static int listener = -1;
static int arriving = -1;

static int fail_with(int error) {
  errno = error;
  return -1;
}

int pretend_epoll_wait(int fd, struct epoll_event *events, int capacity, int timeout_ms) {
  check(++turns < MAX_TURNS, "the event loop comes to rest");
  int count = epoll_wait(fd, events, capacity, 0);
  if (count == 0 && timeout_ms != 0) longjmp(idle, 1);
  return count;
}

void world_settle(void) {
  turns = 0;
  if (!setjmp(idle)) loop_run();
}

void world_pass_ages(void) {
  world.now_ms += AGE_MS;
  world_settle();
}

int pretend_clock_gettime(clockid_t clock, struct timespec *now) {
  if (clock != CLOCK_MONOTONIC) return clock_gettime(clock, now);
  *now = (struct timespec){1 + world.now_ms / 1000, world.now_ms % 1000 * 1000000};
  return 0;
}

pid_t pretend_fork(void) {
  return fail_with(EAGAIN);
}

int pretend_execve(const char *path, char **arguments, char **variables) {
  (void)path, (void)arguments, (void)variables;
  return fail_with(ENOENT);
}

int pretend_kill(pid_t pid, int number) {
  (void)pid, (void)number;
  return 0;
}

int pretend_socket(int family, int type, int protocol) {
  (void)family, (void)protocol;
  int ends[2];
  if (socketpair(AF_UNIX, type | SOCK_NONBLOCK, 0, ends) < 0) return -1;
  if (world.keeps_far_end) {
    world.far_end = ends[1];
  } else {
    close(ends[1]);
  }
  world.keeps_far_end = false;
  return ends[0];
}

int pretend_connect(int fd, const struct sockaddr *address, socklen_t size) {
  (void)fd, (void)address, (void)size;
  return world.connects ? 0 : fail_with(ECONNREFUSED);
}

int pretend_bind(int fd, const struct sockaddr *address, socklen_t size) {
  (void)fd, (void)address, (void)size;
  return 0;
}

int pretend_listen(int fd, int backlog) {
  (void)fd, (void)backlog;
  return 0;
}

ssize_t pretend_sendto(int fd, const void *bytes, size_t size, int flags,
                       const struct sockaddr *address, socklen_t address_size) {
  (void)address, (void)address_size;
  return send(fd, bytes, size, flags);
}

int pretend_accept4(int fd, struct sockaddr *address, socklen_t *size, int flags) {
  (void)address, (void)size, (void)flags;
  eventfd_t count;
  return fd == listener && eventfd_read(fd, &count) == 0 ? arriving : fail_with(EMFILE);
}

int world_listen(void) {
  return listener = eventfd(0, EFD_NONBLOCK);
}

int world_connect(void) {
  int ends[2];
  check(socketpair(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK, 0, ends) == 0, "a socket can be made");
  arriving = ends[0];
  eventfd_write(listener, 1);
  world_settle();
  return ends[1];
}

int pretend_open(const char *path, int flags, ...) {
  if (world.table && strncmp(path, "/etc/", 5) == 0) return file_of(world.table, world.table_size);
  // Such a file is named through /proc, which would lead out of a target's root.
  if ((flags & O_TMPFILE) == O_TMPFILE) return fail_with(EOPNOTSUPP);
  va_list rest;
  va_start(rest, flags);
  mode_t mode = flags & O_CREAT ? va_arg(rest, mode_t) : 0;
  va_end(rest);
  return open(path, flags, mode);
}
