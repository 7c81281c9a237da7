#include "gateway.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include "pod.h"
#include "token.h"

enum { RETRY_MS = 10, MAX_LINE_BYTES = MAX_TOKEN_BYTES + 384 };

static void forget_message(struct gateway_call *call) {
  // Children inherit this heap, and the message holds the token.
  if (call->message) explicit_bzero(call->message, call->size);
  free(call->message);
  call->message = NULL;
}

static void attempt(void *owner) {
  static const struct sockaddr_un local = {AF_UNIX, "/run/cubby/host/gateway/socket"};
  struct gateway_call *call = owner;
  int64_t left_ms = call->deadline_ms - now_ms();
  if (left_ms <= 0) return call->failed(call->watch.owner);
  const void *address = in_pod() ? (const void *)&pod_gateway()->address : &local;
  if (connect(call->watch.fd, address, in_pod() ? pod_gateway()->size : sizeof local) < 0 &&
      errno != EISCONN) {
    // A Unix socket gives no event when a full queue has room again.
    if (errno == EAGAIN) return timer_start(&call->timer, RETRY_MS);
    if (errno != EINPROGRESS && errno != EALREADY) return call->failed(call->watch.owner);
    call->connecting.fd = call->watch.fd;
    watch_for(&call->connecting, EPOLLOUT);
    return timer_start(&call->timer, left_ms);
  }
  // The socket is empty and the message small, so it goes whole or not at all.
  if (write(call->watch.fd, call->message, call->size) != (ssize_t)call->size) {
    return call->failed(call->watch.owner);
  }
  forget_message(call);
  watch_for(&call->watch, EPOLLIN);
  timer_start(&call->timer, left_ms);
}

static void on_connected(void *owner, uint32_t events) {
  struct gateway_call *call = owner;
  watch_take(&call->connecting);
  if (events != EPOLLOUT) return call->failed(call->watch.owner);
  attempt(call);
}

void gateway_call(struct gateway_call *call, const char *purpose, const void *body,
                  size_t body_size, int64_t timeout_ms) {
  call->timer = (struct timer){.due = attempt, .owner = call};
  call->deadline_ms = now_ms() + timeout_ms;
  call->connecting = (struct watch){.fd = -1, .ready = on_connected, .owner = call};
  int family = in_pod() ? pod_gateway()->address.ss_family : AF_UNIX;
  call->watch.fd = socket(family, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
  if (in_pod()) pod_tune(call->watch.fd);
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
  watch_take(&call->connecting);
  watch_close(&call->watch);
}
