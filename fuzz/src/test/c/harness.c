#include "harness.h"

#include <dirent.h>
#include <limits.h>
#include <sanitizer/common_interface_defs.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <unistd.h>

enum { MAX_SEEDS = 64, MAX_REPLY_BYTES = (256 << 10) + 9 };

static struct writer seeds[MAX_SEEDS];
static size_t seed_count;

// A small quarantine keeps forking cheap.
const char *__asan_default_options(void) {
  return "quarantine_size_mb=4:max_allocation_size_mb=64";
}

const char *__ubsan_default_options(void) {
  return "print_stacktrace=1";
}

void check(bool holds, const char *property) {
  if (holds) return;
  fprintf(stderr, "ERROR: This does not hold: %s\n", property);
  __sanitizer_print_stack_trace();
  abort();
}

void check_frames(uint8_t *bytes, size_t size) {
  for (struct reader frames = {.next = bytes, .left = size}; frames.left > 0;) {
    uint8_t type = get_u8(&frames);
    uint32_t length = get_u32(&frames);
    get_bytes(&frames, length);
    check(!frames.failed, "an answer is made of whole frames");
    check(type >= FRAME_OK && length <= MAX_REPLY_BYTES, "the server takes each frame");
  }
}

void add_seed(struct writer *seed) {
  check(seed_count < MAX_SEEDS && seed->size > 0, "a seed has a place and some bytes");
  seeds[seed_count++] = *seed;
  *seed = (struct writer){0};
}

void add_text_seed(const char *text, size_t size) {
  struct writer seed = {0};
  put_bytes(&seed, text, size);
  add_seed(&seed);
}

const struct writer *seed_at(size_t index) {
  return index < seed_count ? &seeds[index] : NULL;
}

struct reader take(struct reader *input, size_t size) {
  struct reader part = {.next = input->next, .left = MIN(size, input->left)};
  get_bytes(input, part.left);
  return part;
}

int file_of(const void *bytes, size_t size) {
  int fd = memfd_create("input", 0);
  check(fd >= 0 && pwrite(fd, bytes, size, 0) == (ssize_t)size, "a file can be made in memory");
  return fd;
}

void read_waiting(int fd, struct writer *bytes) {
  static uint8_t piece[64 << 10];
  for (ssize_t count; (count = read(fd, piece, sizeof piece)) > 0;) {
    put_bytes(bytes, piece, (size_t)count);
  }
}

int count_descriptors(void) {
  DIR *folder = opendir("/proc/self/fd");
  check(folder, "descriptors can be counted");
  int count = 0;
  while (readdir(folder)) count++;
  closedir(folder);
  return count;
}

static void write_seeds(const char *folder) {
  for (size_t i = 0; i < seed_count; i++) {
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/seed-%zu", folder, i);
    FILE *file = fopen(path, "w");
    check(file && fwrite(seeds[i].bytes, seeds[i].size, 1, file) == 1 && fclose(file) == 0,
          "a seed can be written");
  }
}

int LLVMFuzzerInitialize(int *count, char ***arguments) {
  (void)count;
  (void)arguments;
  // The guest's code would otherwise be one missing stand-in away from this machine's processes.
  if (getpid() != 1) {
    fputs("A target runs only under fuzz/confine.\n", stderr);
    exit(2);
  }
  signal(SIGPIPE, SIG_IGN);
  target_seeds();
  if (getenv("SEEDS_TO")) write_seeds(getenv("SEEDS_TO"));
  target_open();
  return 0;
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
  if (size == 0) return 0;
  uint8_t *copy = memcpy(malloc(size), bytes, size);
  target_run(&(struct reader){.next = copy, .left = size});
  free(copy);
  return 0;
}
