// A command's standard input, and the requests that wait to be written to it.
#pragma once

#include <stddef.h>

#include "loop.h"

struct input {
  struct watch watch;
  bool is_terminal;
  bool mid_line;
  struct feed *queue;
};

// `fd` is -1 for an input that is closed from the start.
void input_open(struct input *input, int fd, bool is_terminal);

// Writes after all earlier requests, then answers on `peer`, which it takes over.
void input_feed(struct input *input, int peer, const uint8_t *bytes, size_t size, bool then_close,
                int64_t patience_ms);

void input_close(struct input *input);
