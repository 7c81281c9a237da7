// The bytes of one output stream that the server has not acknowledged yet.
//
// They form a list of chunks. Only the first chunks, the head, are ever sent, and they leave only
// by acknowledgement, so nothing that was sent can be lost. The rest is the tail, whose oldest
// chunks may be dropped while nobody reads.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/types.h>

struct output {
  struct chunk *first;
  struct chunk *last;
  int chunk_count;
  int64_t acknowledged;
  int64_t total;
};

struct slice {
  int64_t offset;
  uint8_t *bytes;
  size_t size;
};

// Appends one read from `fd`, and returns as read(2) does.
ssize_t output_read(struct output *output, int fd);
bool output_head_is_full(const struct output *output);
void output_trim_tail(struct output *output);

// The first bytes of the head at or after `offset`: none if it ends before.
struct slice output_slice(const struct output *output, int64_t offset);
void output_acknowledge(struct output *output, int64_t offset);
