#include "gateway.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include "token.h"

enum { RETRY_MS = 10, MAX_LINE_BYTES = MAX_TOKEN_BYTES + 128 };

static void forget_message(struct gateway_call *call) {
  // Children inherit this heap, and the message holds the token.
  if (call->message) explicit_bzero(call->message, call->size);
  free(call->message);
  call->message = NULL;
}

static void attempt(void *owner) {
  static const struct sockaddr_un address = {AF_UNIX, "/run/cubby/host/gateway/socket"};
  struct gateway_call *call = owner;
  int64_t left_ms = call->deadline_ms - now_ms();
  if (left_ms <= 0) return call->failed(call->watch.owner);

  if (connect(call->watch.fd, (const struct sockaddr *)&address, sizeof address) < 0) {
    // A Unix socket gives no event when a full queue has room again.
    if (errno == EAGAIN) return timer_start(&call->timer, RETRY_MS);
    return call->failed(call->watch.owner);
  }
  // The socket is empty and the message small, so it goes whole or not at all.
  if (write(call->watch.fd, call->message, call->size) != (ssize_t)call->size) {
    return call->failed(call->watch.owner);
  }
  forget_message(call);
  watch_for(&call->watch, EPOLLIN);
  timer_start(&call->timer, left_ms);
}

void gateway_call(struct gateway_call *call, const char *purpose, const void *body,
                  size_t body_size, int64_t timeout_ms) {
  call->timer = (struct timer){.due = attempt, .owner = call};
  call->deadline_ms = now_ms() + timeout_ms;
  call->watch.fd = socket(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
  call->message = malloc(MAX_LINE_BYTES + body_size);
  if (call->watch.fd < 0 || !call->message) return call->failed(call->watch.owner);

  call->size = (size_t)snprintf(call->message, MAX_LINE_BYTES, "CUBBY1 %s %s\n", token(), purpose);
  memcpy(call->message + call->size, body, body_size);
  call->size += body_size;
  attempt(call);
}

void gateway_call_end(struct gateway_call *call) {
  forget_message(call);
  timer_cancel(&call->timer);
  watch_close(&call->watch);
}
