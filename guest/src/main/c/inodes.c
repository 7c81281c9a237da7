#include "inodes.h"

#include <sys/param.h>
#include <unistd.h>

#include "helper.h"
#include "kernel.h"
#include "loop.h"

// The host cannot reclaim the memory behind these.
enum { MAX_REMEMBERED = 32768 };
enum { MAX_LOOKUPS_PER_MS = 100, MAX_INTERVAL_MS = 1000 };

static int64_t allowance;
static int64_t interval_ms;
// The fewest since the kernel was last told to forget: those that are in use, or on no share.
static int64_t fewest;

static void check(void *owner) {
  int64_t count = kernel_number("/proc/sys/fs/inode-nr", "");
  fewest = MIN(fewest, count);
  if (count - fewest > allowance) {
    fewest = count;
    if (helper_fork(NULL, 0) == 0) {
      // An inode stays for as long as any of its content is cached.
      write_kernel_file("/proc/sys/vm/drop_caches", "3");
      _exit(0);
    }
  }
  timer_start(owner, interval_ms);
}

void inodes_watch(int64_t host_descriptors) {
  static struct timer timer = {.due = check, .owner = &timer};
  allowance = MIN(host_descriptors / 4, MAX_REMEMBERED);
  interval_ms = MIN(host_descriptors / MAX_LOOKUPS_PER_MS + 1, MAX_INTERVAL_MS);
  fewest = INT64_MAX;
  check(&timer);
}
