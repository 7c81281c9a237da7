// Stands in for libFuzzer: runs a target on its seeds, and on the same mutations of them each time.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "harness.h"

enum { MUTATIONS = 200, MAX_CHANGES = 3 };

static size_t below(size_t limit) {
  return (size_t)random() % limit;
}

static void run_mutated(const struct writer *seed) {
  static const uint8_t edges[] = {0, 1, 0x7f, 0x80, 0xff, '/', '\n'};
  uint8_t *bytes = memcpy(malloc(seed->size), seed->bytes, seed->size);
  for (size_t left = 1 + below(MAX_CHANGES); left > 0; left--) {
    uint8_t value = below(2) ? edges[below(sizeof edges)] : (uint8_t)random();
    bytes[below(seed->size)] = value;
  }
  LLVMFuzzerTestOneInput(bytes, below(8) ? seed->size : below(seed->size));
  free(bytes);
}

int main(int count, char **arguments) {
  LLVMFuzzerInitialize(&count, &arguments);
  srandom(1);
  size_t seeds = 0;
  for (const struct writer *seed; (seed = seed_at(seeds)); seeds++) {
    LLVMFuzzerTestOneInput(seed->bytes, seed->size);
  }
  check(seeds > 0, "a target has seeds");
  for (size_t i = 0; i < MUTATIONS; i++) run_mutated(seed_at(i % seeds));
  printf("Ran %zu inputs.\n", seeds + MUTATIONS);
  return 0;
}
