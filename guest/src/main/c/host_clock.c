#include "host_clock.h"

#include <time.h>
#include <unistd.h>

#include "egress.h"
#include "helper.h"
#include "loop.h"
#include "vm.h"

enum { INTERVAL_MS = 60000, SECOND_NS = 1000000000 };
// An answer is stale when it comes, so the clock is set ahead by this much, and left up to twice
// that.
enum { LEAD_NS = 50000000 };

static int64_t now_ns(void) {
  struct timespec now;
  clock_gettime(CLOCK_REALTIME, &now);
  return (int64_t)now.tv_sec * SECOND_NS + now.tv_nsec;
}

void host_clock_tell(int fd) {
  int64_t now = now_ns();
  write(fd, &now, sizeof now);
  close(fd);
}

static bool adjust(void) {
  struct sockaddr_in monitor = ipv4(MONITOR_ADDRESS, VM_PORT);
  int fd = socket(AF_INET, SOCK_STREAM, 0);
  int64_t asked = now_ns(), host = 0;
  bool answered = connect(fd, (struct sockaddr *)&monitor, sizeof monitor) == 0 &&
                  read(fd, &host, sizeof host) == sizeof host;
  close(fd);
  if (answered && (now_ns() < host || asked > host + 2 * LEAD_NS)) {
    host += LEAD_NS;
    clock_settime(CLOCK_REALTIME, &(struct timespec){host / SECOND_NS, host % SECOND_NS});
  }
  return answered;
}

static void adjust_aside(void *owner) {
  if (helper_fork(NULL, 0) == 0) _exit(!adjust());
  timer_start(owner, INTERVAL_MS);
}

bool host_clock_follow(void) {
  static struct timer timer = {.due = adjust_aside, .owner = &timer};
  timer_start(&timer, INTERVAL_MS);
  return adjust();
}
