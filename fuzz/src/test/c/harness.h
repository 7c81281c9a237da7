// What each target in targets/ defines, and what it can use.
#pragma once

#include "wire.h"

void target_open(void);
// Passes each seed to `add_seed`.
void target_seeds(void);
// The input is the target's to change, and is followed by no byte that it may read.
void target_run(struct reader *input);

// Also empties the writer.
void add_seed(struct writer *seed);
void add_text_seed(const char *text, size_t size);
#define ADD_TEXT_SEED(literal) add_text_seed(literal, sizeof literal - 1)

// Reports a finding unless the property holds.
void check(bool holds, const char *property);
// That the guest sent whole frames, each of a type and size that the server takes.
void check_frames(uint8_t *bytes, size_t size);

// The next `size` bytes, or as many as are left.
struct reader take(struct reader *input, size_t size);
// A file in memory, to be read from its start.
int file_of(const void *bytes, size_t size);
// Appends all that can be read without waiting.
void read_waiting(int fd, struct writer *bytes);
int count_descriptors(void);

// For rehearse.c, which stands in for libFuzzer.
int LLVMFuzzerInitialize(int *count, char ***arguments);
int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size);
const struct writer *seed_at(size_t index);  // NULL after the last.
