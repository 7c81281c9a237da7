#include "vm.h"

#include <errno.h>
#include <fcntl.h>
#include <stdnoreturn.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "egress.h"
#include "helper.h"
#include "kernel.h"
#include "reply.h"

#define COMMANDS "/sys/fs/cgroup/commands"

// From linux/fs.h, which musl does not carry.
#define FIFREEZE _IOWR('X', 119, int)
#define FITHAW _IOWR('X', 120, int)

static bool opened;

int vm_open(void) {
  struct sockaddr_in own = ipv4(VM_ADDRESS, VM_PORT);
  opened = true;
  return egress_bind(SOCK_STREAM, &own);
}

bool in_vm(void) {
  return opened;
}

// Any user, and any container of Docker's, can reach the port.
bool vm_is_from_monitor(int accepted) {
  struct sockaddr_in peer;
  socklen_t size = sizeof peer;
  return getpeername(accepted, (struct sockaddr *)&peer, &size) == 0 &&
         peer.sin_addr.s_addr == htonl(MONITOR_ADDRESS);
}

void vm_join_commands(void) {
  if (in_vm()) write_kernel_file(COMMANDS "/cgroup.procs", "0");
}

void handle_vm_usage(int fd) {
  int64_t kibibytes =
      kernel_number("/proc/meminfo", "\nAnonPages:") + kernel_number("/proc/meminfo", "\nShmem:");
  int64_t processes = kernel_number(COMMANDS "/pids.current", "") +
                      kernel_number("/sys/fs/cgroup/docker/pids.current", "");
  struct writer frames = {0};
  begin_frame(&frames, FRAME_OK);
  put_i64(&frames, kibibytes << 10);
  put_i64(&frames, 0);  // The host counts CPU time.
  put_u32(&frames, (uint32_t)processes + 1);
  end_frame(&frames, 0);
  reply(fd, &frames);
}

// Docker's data is a file system within one file, which a slow copy would tear. Until that is
// mounted, the folder is on virtiofs, which refuses to freeze.
static noreturn void settle(bool hold) {
  int docker = hold ? open("/var/lib/docker", O_RDONLY | O_DIRECTORY) : -1;
  bool frozen = docker >= 0 && syscall(SYS_ioctl, docker, FIFREEZE, 0) == 0;
  sync();
  static const uint8_t done[] = {FRAME_OK, 0, 0, 0, 0};
  write(STDIN_FILENO, done, sizeof done);
  if (frozen) {
    fcntl(STDIN_FILENO, F_SETFL, 0);
    read(STDIN_FILENO, &(char){0}, 1);
    syscall(SYS_ioctl, docker, FITHAW, 0);
  }
  _exit(0);
}

void handle_settle(int fd, struct reader *request) {
  bool hold = get_u8(request);
  if (request->failed) return refuse_malformed(fd);
  pid_t helper = helper_fork(&fd, 1);
  if (helper < 0) return refuse(fd, REFUSED_EXHAUSTED, strerror(errno));
  if (helper == 0) settle(hold);
  close(fd);
}
