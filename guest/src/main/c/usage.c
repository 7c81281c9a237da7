#include "usage.h"

#include <stdatomic.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <time.h>

#include "kernel.h"
#include "reply.h"

enum { CPU_STEP_MS = 10 };

static _Atomic int64_t *excused_us;  // Shared with the helpers.

static int64_t own_cpu_us(void) {
  struct timespec used = {0};
  clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &used);
  return used.tv_sec * 1000000 + used.tv_nsec / 1000;
}

void usage_open(void) {
  void *page =
      mmap(NULL, sizeof *excused_us, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  if (page != MAP_FAILED) excused_us = page;
}

void usage_excuse_helper(void) {
  if (excused_us) atomic_fetch_add(excused_us, own_cpu_us());
}

// Of each pair of files, one is missing and counts as 0: the first is cgroup v2's.
void handle_usage(int fd) {
  static int64_t cpu_ms;
  int64_t memory = kernel_number("/sys/fs/cgroup/memory.current", "") +
                   kernel_number("/sys/fs/cgroup/memory/memory.usage_in_bytes", "");
  int64_t cache = kernel_number("/sys/fs/cgroup/memory.stat", "\ninactive_file ") +
                  kernel_number("/sys/fs/cgroup/memory/memory.stat", "\ntotal_inactive_file ");
  int64_t cpu_us = kernel_number("/sys/fs/cgroup/cpu.stat", "usage_usec ") +
                   kernel_number("/sys/fs/cgroup/cpuacct/cpuacct.usage", "") / 1000;
  int64_t processes = kernel_number("/sys/fs/cgroup/pids.current", "") +
                      kernel_number("/sys/fs/cgroup/pids/pids.current", "");
  cpu_us -= own_cpu_us() + (excused_us ? *excused_us : 0);
  cpu_ms = MAX(cpu_ms, (cpu_us / 1000 / CPU_STEP_MS + 1) * CPU_STEP_MS);
  struct writer frames = {0};
  begin_frame(&frames, FRAME_OK);
  put_i64(&frames, MAX(memory - cache, 0));
  put_i64(&frames, cpu_ms);
  put_u32(&frames, (uint32_t)processes);
  end_frame(&frames, 0);
  reply(fd, &frames);
}
