// One call to the egress gateway: connects, says who is calling and why, and awaits the answer.
#pragma once

#include <stddef.h>

#include "loop.h"

struct gateway_call {
  // Set by the caller. `watch.ready` runs when there is an answer to read.
  struct watch watch;
  void (*failed)(void *owner);

  struct watch connecting;  // The same socket, until TCP has connected.
  struct timer timer;
  int64_t deadline_ms;
  char *message;
  size_t size;
};

// Sends the line that ends in `purpose`, then `body`. May run `failed` before it returns.
void gateway_call(struct gateway_call *call, const char *purpose, const void *body,
                  size_t body_size, int64_t timeout_ms);
// Closes the socket too, unless the caller has taken it.
void gateway_call_end(struct gateway_call *call);
