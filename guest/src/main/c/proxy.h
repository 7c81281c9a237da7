// Reads what a program asks of an HTTP proxy, where no rule redirects its connections.
#pragma once

#include <stdbool.h>
#include <stddef.h>

enum { MAX_HEAD_BYTES = 32 << 10, MAX_HOST_BYTES = 253 };

struct proxy_request {
  char host[MAX_HOST_BYTES + 1];
  unsigned port;
  bool tunnel;  // CONNECT
  // What has arrived; once it is understood, what goes on to the host.
  size_t size;
  char bytes[MAX_HEAD_BYTES + 64];
};

enum proxy_progress { PROXY_PENDING, PROXY_UNDERSTOOD, PROXY_MALFORMED };

enum proxy_progress proxy_read(struct proxy_request *request, int client);
