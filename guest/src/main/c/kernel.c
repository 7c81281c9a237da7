#include "kernel.h"

#include <fcntl.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "gvisor.h"
#include "vm.h"

enum { MAX_RESERVED_PROCESSES = 32 };

size_t read_kernel_file(const char *path, char *text, size_t capacity) {
  ssize_t count = 0;
  int fd = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
  if (fd >= 0) {
    count = read(fd, text, capacity - 1);
    close(fd);
  }
  size_t length = count < 0 ? 0 : (size_t)count;
  text[length] = '\0';
  return length;
}

size_t read_process_file(pid_t pid, const char *name, char *text, size_t capacity) {
  char path[64];
  snprintf(path, sizeof path, "/proc/%d/%s", pid, name);
  return read_kernel_file(path, text, capacity);
}

void write_kernel_file(const char *path, const char *text) {
  int fd = open(path, O_WRONLY | O_CLOEXEC);
  if (fd < 0) return;
  write(fd, text, strlen(text));
  close(fd);
}

int64_t number_after(const char *text, const char *label) {
  const char *found = strstr(text, label);
  return found ? strtoll(found + strlen(label), NULL, 10) : 0;
}

int64_t kernel_number(const char *path, const char *label) {
  char text[4096];
  read_kernel_file(path, text, sizeof text);
  return number_after(text, label);
}

static int64_t cgroup_number(const char *v2_path, const char *v1_path, const char *label) {
  char text[512];
  if (!read_kernel_file(v2_path, text, sizeof text)) read_kernel_file(v1_path, text, sizeof text);
  return number_after(text, label);
}

int64_t oom_kills(void) {
  if (in_vm()) return kernel_number("/proc/vmstat", "\noom_kill ");
  return cgroup_number("/sys/fs/cgroup/memory.events", "/sys/fs/cgroup/memory/memory.oom_control",
                       "\noom_kill ");
}

// Sandboxes share host ids, so RLIMIT_NPROC would let one starve the others unless the kernel
// counts per user namespace. It does from Linux 5.14.
static bool processes_are_counted_per_sandbox(void) {
  struct utsname system;
  if (uname(&system) < 0) return false;
  long major = strtol(system.release, NULL, 10);
  if (major < 5 || (major == 5 && number_after(system.release, ".") < 14)) return false;
  char map[128];
  return read_kernel_file("/proc/self/uid_map", map, sizeof map) && !strstr(map, "4294967295");
}

int64_t process_allowance(void) {
  if (on_gvisor()) {
    // The cgroup is out of sight, and counts gVisor's threads.
    return kernel_number("/run/cubby/limits/processes", "");
  }
  int64_t limit = cgroup_number("/sys/fs/cgroup/pids.max", "/sys/fs/cgroup/pids/pids.max", "");
  if (limit <= 0 || !processes_are_counted_per_sandbox()) return 0;
  return limit - MIN(limit / 8, MAX_RESERVED_PROCESSES);
}
