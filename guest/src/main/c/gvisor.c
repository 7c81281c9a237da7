#include "gvisor.h"

#include <errno.h>
#include <fcntl.h>
#include <sched.h>
#include <stdint.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/un.h>
#include <unistd.h>

// A folder of the host, which the worker deletes before the first command runs.
#define DOOR "/run/cubby/door"

// From linux/capability.h, linux/filter.h and linux/seccomp.h, which musl does not carry.
enum { CAP_NET_ADMIN = 12, CAP_NET_RAW = 13, CAP_SYS_ADMIN = 21, CAPABILITY_VERSION = 0x20080522 };
enum { LOAD = 0x20, IF_EQUAL = 0x15, IF_ANY_BIT = 0x45, RETURN = 0x06 };
enum { NUMBER_AT = 0, FIRST_ARGUMENT_AT = 16, SECCOMP_MODE_FILTER = 2 };
enum { ALLOW = 0x7fff0000, FAIL_WITH = 0x50000, NR_CLONE3 = 435 };

struct instruction {
  uint16_t code;
  uint8_t skip_if_so, skip_if_not;
  uint32_t value;
};

static bool begun;

static bool send_errors_to(const char *path) {
  int fd = open(path, O_WRONLY | O_CREAT, 0600);
  return fd >= 0 && dup2(fd, STDERR_FILENO) >= 0 && close(fd) == 0;
}

void gvisor_begin(void) {
  begun = true;
  send_errors_to(DOOR "/report");
}

bool on_gvisor(void) {
  return begun;
}

// A new user namespace would give back every capability, and with them an escape from the limit on
// processes. The flags of clone3 are out of a filter's sight; C libraries fall back to clone.
static bool forbid_user_namespaces(void) {
  static const struct instruction filter[] = {
      {LOAD, 0, 0, NUMBER_AT},
      {IF_EQUAL, 0, 1, NR_CLONE3},
      {RETURN, 0, 0, FAIL_WITH | ENOSYS},
      {IF_EQUAL, 1, 0, SYS_clone},
      {IF_EQUAL, 0, 3, SYS_unshare},
      {LOAD, 0, 0, FIRST_ARGUMENT_AT},
      {IF_ANY_BIT, 0, 1, CLONE_NEWUSER},
      {RETURN, 0, 0, FAIL_WITH | EPERM},
      {RETURN, 0, 0, ALLOW},
  };
  struct {
    uint16_t length;
    const struct instruction *instructions;
  } program = {sizeof filter / sizeof *filter, filter};
  return prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &program) == 0;
}

static bool drop_capability(int capability) {
  struct {
    uint32_t version;
    int pid;
  } header = {CAPABILITY_VERSION, 0};
  struct {
    uint32_t effective, permitted, inheritable;
  } sets[2];
  if (prctl(PR_CAPBSET_DROP, capability) < 0 || syscall(SYS_capget, &header, sets) < 0) {
    return false;
  }
  sets[0].effective &= ~(1U << capability);
  sets[0].permitted &= ~(1U << capability);
  sets[0].inheritable = 0;
  return syscall(SYS_capset, &header, sets) == 0;
}

bool gvisor_confine(void) {
  return forbid_user_namespaces() && drop_capability(CAP_NET_ADMIN) &&
         drop_capability(CAP_NET_RAW) && drop_capability(CAP_SYS_ADMIN);
}

int gvisor_listen(void) {
  static const struct sockaddr_un address = {AF_UNIX, DOOR "/socket"};
  int fd = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
  if (bind(fd, (const struct sockaddr *)&address, sizeof address) < 0) return -1;
  // An open file of the host's would let root here fill the host's /run.
  return send_errors_to("/dev/null") ? fd : -1;
}
