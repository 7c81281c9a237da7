// The one event loop of PID 1. A callback must never block.
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <stdnoreturn.h>
#include <sys/epoll.h>

struct watch {
  int fd;  // -1 when closed.
  void (*ready)(void *owner, uint32_t events);
  void *owner;
  uint32_t events;
};

struct timer {
  void (*due)(void *owner);
  void *owner;
  bool armed;
  int64_t due_ms;
  struct timer *next;
};

// Accepts connections, and hands each on as a non-blocking socket.
struct listener {
  void (*accepted)(int fd);
  struct watch watch;
  struct timer pause;
};

bool loop_open(void);
noreturn void loop_run(void);
int64_t now_ms(void);

// Replaces the events of interest. With none, not even a hang-up is reported.
void watch_for(struct watch *watch, uint32_t events);
// Ends the watch and gives its descriptor to the caller.
int watch_take(struct watch *watch);
void watch_close(struct watch *watch);

void timer_start(struct timer *timer, int64_t delay_ms);
void timer_cancel(struct timer *timer);

bool listener_start(struct listener *listener, int fd, void (*accepted)(int fd));
