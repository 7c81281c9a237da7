// PID 1 of a sandbox. docs/guest.md describes what it offers and how it is started.
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "command.h"
#include "dns.h"
#include "egress.h"
#include "gvisor.h"
#include "gvisor_network.h"
#include "helper.h"
#include "host_clock.h"
#include "inodes.h"
#include "loop.h"
#include "monitor.h"
#include "on_demand.h"
#include "pod.h"
#include "request.h"
#include "root.h"
#include "token.h"
#include "usage.h"
#include "vm.h"

enum { LISTENER_FD = 3, REAPS_PER_TURN = 256 };

static void require(bool done, const char *what) {
  if (done) return;
  fprintf(stderr, "cubby-guest: cannot %s: %s\n", what, strerror(errno));
  exit(1);
}

static void reap_children(void) {
  for (int i = 0; i < REAPS_PER_TURN; i++) {
    int status;
    pid_t pid = waitpid(-1, &status, WNOHANG | WUNTRACED);
    if (pid <= 0) return;
    if (!WIFSTOPPED(status)) {
      monitor_child_ended(pid);
      on_demand_child_ended(pid);
      commands_child_ended(pid, status);
    } else if (commands_kept_by(pid)) {
      kill(pid, SIGCONT);
    }
  }
  // There are more, but requests get their turn first.
  kill(getpid(), SIGCHLD);
}

static void on_signal(void *owner, uint32_t events) {
  (void)events;
  const struct watch *watch = owner;
  struct signalfd_siginfo info;
  if (read(watch->fd, &info, sizeof info) != sizeof info) return;
  if (info.ssi_signo == SIGCHLD) reap_children();
  // A sender outside the sandbox has no pid here, and SI_USER cannot be forged.
  bool from_outside = info.ssi_code == SI_USER && info.ssi_pid == 0;
  // A pod that is evicted has its grace period, in which the server saves its files.
  if (info.ssi_signo == SIGTERM && from_outside && !in_pod()) exit(0);
}

static bool watch_signals(void) {
  // An ignored signal would stay ignored in every command. The C library's own call skips some.
  static const uint64_t default_action[4];
  for (int number = 1; number < _NSIG; number++) {
    syscall(SYS_rt_sigaction, number, default_action, NULL, _NSIG / 8);
  }
  sigset_t all;
  sigfillset(&all);
  sigprocmask(SIG_SETMASK, &all, NULL);

  static struct watch watch = {.ready = on_signal, .owner = &watch};
  watch.fd = signalfd(-1, &all, SFD_NONBLOCK | SFD_CLOEXEC);
  watch_for(&watch, EPOLLIN);
  return watch.fd >= 0;
}

// Later code counts on every new descriptor being above the listener's.
static bool tidy_descriptors(void) {
  close_from(LISTENER_FD + 1);
  for (int fd = 0; fd < LISTENER_FD; fd++) {
    if (fcntl(fd, F_GETFD) < 0 && open("/dev/null", O_RDWR) != fd) return false;
  }
  return true;
}

static int become_pod(const char *gateway) {
  root_mark_time();
  usage_open();
  int listener = pod_open(gateway);
  require(listener >= 0, "listen for the server");
  return listener;
}

static int settle_on_gvisor(void) {
  gvisor_begin();
  require(gvisor_network_open(), "set up the network");
  require(gvisor_confine(), "drop its rights");
  int listener = gvisor_listen();
  require(listener >= 0, "listen for the server");
  return listener;
}

static int find_listener(int count, char **arguments) {
  if (count == 3 && strcmp(arguments[1], "pod") == 0) return become_pod(arguments[2]);
  if (count == 2 && strcmp(arguments[1], "gvisor") == 0) return settle_on_gvisor();
  if (count == 3 && strcmp(arguments[1], "vm") == 0) return vm_open();
  return LISTENER_FD;
}

static void serve(int listener) {
  require(commands_open(), "make a pipe");
  require(requests_listen(listener), "listen for requests");
  on_demand_open();
}

int main(int count, char **arguments) {
  if (count == 3 && strcmp(arguments[1], "install") == 0) {
    require(pod_install(arguments[2]), "copy itself");
    return 0;
  }
  if (getpid() != 1) {
    fputs("cubby-guest runs only as PID 1 of a sandbox.\n", stderr);
    return 2;
  }
  require(prctl(PR_SET_DUMPABLE, 0) == 0, "hide its memory");
  token_take();
  umask(022);
  require(chdir("/") == 0, "enter /");
  require(tidy_descriptors(), "open /dev/null");
  raise_descriptor_limit();
  int listener = find_listener(count, arguments);
  require(loop_open(), "make an event loop");
  require(watch_signals(), "watch signals");
  if (count > 2 && strcmp(arguments[1], "monitor") == 0) {
    require(monitor_open(listener, arguments + 2), "start the virtual machine");
  } else {
    serve(listener);
  }
  if (in_vm()) {
    inodes_watch(atol(arguments[2]));
    require(host_clock_follow(), "reach its monitor");
  } else {
    egress_open();
    dns_open();
  }
  loop_run();
}
