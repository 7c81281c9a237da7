#include "helper.h"

#include <limits.h>
#include <signal.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "kernel.h"
#include "token.h"
#include "vm.h"

#ifndef SYS_close_range
#define SYS_close_range 436
#endif

// Enough for every command and connection that the guest allows.
enum { WANTED_DESCRIPTORS = 16384 };

// The guest shares the sandbox's CPU time with its commands. As their equal, it would wait minutes
// for its turn among a thousand busy processes; 19 steps give it the weight of 68.
enum { NICENESS_BELOW_GUEST = 19 };

static struct rlimit inherited_limit;

pid_t helper_fork(const int *fds, int count) {
  pid_t pid = fork();
  if (pid != 0) return pid;
  token_forget();
  setsid();
  for (int fd = 0; fd < count; fd++) dup2(fds[fd], fd);
  close_from(count);
  return 0;
}

void offer_to_oom_killer(void) {
  // In a machine the kernel spares PID 1 anyway, and this would put commands before any container.
  if (!in_vm()) write_kernel_file("/proc/self/oom_score_adj", "1000");
}

void close_from(int first_fd) {
  // gVisor refuses a higher bound.
  if (syscall(SYS_close_range, first_fd, INT_MAX, 0) == 0) return;
  // Linux before 5.9.
  for (int fd = first_fd; fd < WANTED_DESCRIPTORS; fd++) close(fd);
}

void raise_descriptor_limit(void) {
  getrlimit(RLIMIT_NOFILE, &inherited_limit);
  struct rlimit limit = inherited_limit;
  limit.rlim_cur = limit.rlim_max < WANTED_DESCRIPTORS ? limit.rlim_max : WANTED_DESCRIPTORS;
  setrlimit(RLIMIT_NOFILE, &limit);
}

void begin_as_command(void) {
  setrlimit(RLIMIT_NOFILE, &inherited_limit);
  nice(NICENESS_BELOW_GUEST);
  sigset_t none;
  sigemptyset(&none);
  sigprocmask(SIG_SETMASK, &none, NULL);
}
