#include "monitor.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

#include "egress.h"
#include "helper.h"
#include "host_clock.h"
#include "loop.h"
#include "relay.h"
#include "vm.h"

enum { TIMING_NS = 20000000, TIMING_TRIES = 8 };

static pid_t machine;
static int server_fd;
static struct listener clock_listener;

static void pass_inside(int server) {
  struct sockaddr_in guest = ipv4(VM_ADDRESS, VM_PORT);
  int fd = socket(AF_INET, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
  if (connect(fd, (struct sockaddr *)&guest, sizeof guest) == 0 || errno == EINPROGRESS) {
    return relay_start(fd, server, NULL);
  }
  close(fd);
  close(server);
}

// The first time shows that the machine has booted.
static void on_asked_the_time(int fd) {
  static struct listener server;
  host_clock_tell(fd);
  if (!server.accepted && !listener_start(&server, server_fd, pass_inside)) exit(1);
}

struct reading {
  double ticks, nanoseconds;
};

// The tightest of some tries, since this process may be put aside between the two clocks.
static struct reading read_clocks(void) {
  struct reading best = {0};
#ifdef __x86_64__
  for (uint64_t least = UINT64_MAX, tries = 0; tries < TIMING_TRIES; tries++) {
    struct timespec now;
    uint64_t before = __builtin_ia32_rdtsc();
    clock_gettime(CLOCK_MONOTONIC, &now);
    uint64_t spent = __builtin_ia32_rdtsc() - before;
    if (spent >= least) continue;
    least = spent;
    best = (struct reading){(double)before, (double)now.tv_sec * 1e9 + (double)now.tv_nsec};
  }
#endif
  return best;
}

// An emulated processor counts the host's own ticks.
static double ticks_per_millisecond(void) {
  struct reading first = read_clocks();
  nanosleep(&(struct timespec){.tv_nsec = TIMING_NS}, NULL);
  struct reading last = read_clocks();
  return (last.ticks - first.ticks) / (last.nanoseconds - first.nanoseconds) * 1e6;
}

static noreturn void run(char **program) {
  char speed[32];
  snprintf(speed, sizeof speed, "TSC_KHZ=%.0f", ticks_per_millisecond());
  const char *const env[] = {"PATH=/usr/bin", speed, NULL};
  begin_as_command();
  execve(program[0], program, (char *const *)env);
  perror(program[0]);
  _exit(1);
}

bool monitor_open(int listener, char **program) {
  struct sockaddr_in own = ipv4(MONITOR_ADDRESS, VM_PORT);
  server_fd = listener;
  if (!listener_start(&clock_listener, egress_bind(SOCK_STREAM, &own), on_asked_the_time))
    return false;
  machine = helper_fork((int[]){STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}, 3);
  if (machine == 0) run(program);
  return machine > 0;
}

void monitor_child_ended(pid_t pid) {
  if (pid == machine) exit(0);
}
