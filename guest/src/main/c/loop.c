#include "loop.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <sys/socket.h>
#include <time.h>
#include <unistd.h>

enum { BACKLOG = 4096, ACCEPT_PAUSE_MS = 50 };

static int epoll_fd;
static struct timer *timers;  // Earliest first.

bool loop_open(void) {
  epoll_fd = epoll_create1(EPOLL_CLOEXEC);
  return epoll_fd >= 0;
}

int64_t now_ms(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return now.tv_sec * 1000 + now.tv_nsec / 1000000;
}

static int wait_ms(void) {
  if (!timers) return -1;
  int64_t left = timers->due_ms - now_ms();
  return left < 0 ? 0 : left > INT_MAX ? INT_MAX : (int)left;
}

noreturn void loop_run(void) {
  for (;;) {
    // One event at a time, so that a callback may free any watch. The kernel rotates among them.
    struct epoll_event event;
    if (epoll_wait(epoll_fd, &event, 1, wait_ms()) == 1) {
      struct watch *watch = event.data.ptr;
      watch->ready(watch->owner, event.events);
    }
    if (wait_ms() == 0) {
      struct timer *timer = timers;
      timer_cancel(timer);
      timer->due(timer->owner);
    }
  }
}

void watch_for(struct watch *watch, uint32_t events) {
  if (watch->fd < 0 || events == watch->events) return;
  int operation = !events ? EPOLL_CTL_DEL : watch->events ? EPOLL_CTL_MOD : EPOLL_CTL_ADD;
  struct epoll_event event = {.events = events, .data.ptr = watch};
  if (epoll_ctl(epoll_fd, operation, watch->fd, &event) == 0) watch->events = events;
}

int watch_take(struct watch *watch) {
  watch_for(watch, 0);
  int fd = watch->fd;
  watch->fd = -1;
  return fd;
}

// Closing alone would leave the watch in place while a fresh child still shares the descriptor.
void watch_close(struct watch *watch) {
  if (watch->fd >= 0) close(watch_take(watch));
}

void timer_start(struct timer *timer, int64_t delay_ms) {
  timer_cancel(timer);
  timer->armed = true;
  timer->due_ms = now_ms() + delay_ms;
  struct timer **link = &timers;
  while (*link && (*link)->due_ms <= timer->due_ms) link = &(*link)->next;
  timer->next = *link;
  *link = timer;
}

void timer_cancel(struct timer *timer) {
  if (!timer->armed) return;
  timer->armed = false;
  struct timer **link = &timers;
  while (*link != timer) link = &(*link)->next;
  *link = timer->next;
}

static void on_connection(void *owner, uint32_t events) {
  (void)events;
  struct listener *listener = owner;
  int fd = accept4(listener->watch.fd, NULL, NULL, SOCK_NONBLOCK | SOCK_CLOEXEC);
  if (fd >= 0) {
    listener->accepted(fd);
  } else if (errno != EAGAIN && errno != ECONNABORTED) {
    // Out of descriptors or memory: the connection stays queued, and would spin the loop.
    watch_for(&listener->watch, 0);
    timer_start(&listener->pause, ACCEPT_PAUSE_MS);
  }
}

static void resume_accepting(void *owner) {
  struct listener *listener = owner;
  watch_for(&listener->watch, EPOLLIN);
}

bool listener_start(struct listener *listener, int fd, void (*accepted)(int fd)) {
  if (listen(fd, BACKLOG) < 0 || fcntl(fd, F_SETFL, O_NONBLOCK) < 0) return false;
  *listener = (struct listener){
      .accepted = accepted,
      .watch = {.fd = fd, .ready = on_connection, .owner = listener},
      .pause = {.due = resume_accepting, .owner = listener},
  };
  resume_accepting(listener);
  return true;
}
