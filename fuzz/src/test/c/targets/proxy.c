// What a program sends to a pod's HTTP proxy. The host goes into a line to the gateway, so it must
// be one word, and a plain request must go on without the headers that were for the proxy.
//
// The first byte says how much arrives at a time.
#include "proxy.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "harness.h"

static void check_understood(struct proxy_request *request) {
  size_t length = strnlen(request->host, sizeof request->host);
  check(length > 0 && length <= MAX_HOST_BYTES, "a host has a length that DNS allows");
  for (size_t i = 0; i < length; i++) check(request->host[i] > ' ', "a host is one word");
  check(request->port >= 1 && request->port <= 65535, "a port is one");
  if (request->tunnel) return;
  char *end = strstr(request->bytes, "\r\n\r\n");
  check(end, "a head keeps its end");
  *end = '\0';
  check(!strcasestr(request->bytes, "\r\nproxy-"), "the proxy's headers go no further");
  const char *connection = strcasestr(request->bytes, "\r\nconnection:");
  check(connection && !strstr(connection + 2, "\r\n"), "only the guest's Connection goes on");
}

void target_run(struct reader *input) {
  size_t piece_size = 1 + (size_t)get_u8(input) * 200;
  struct proxy_request *request = calloc(1, sizeof *request);
  int ends[2];
  check(pipe2(ends, O_NONBLOCK) == 0, "a pipe can be made");
  enum proxy_progress progress = PROXY_PENDING;
  while (progress == PROXY_PENDING && input->left > 0) {
    struct reader piece = take(input, piece_size);
    write(ends[1], piece.next, piece.left);
    progress = proxy_read(request, ends[0]);
    // ASan cannot see an overrun that stays inside the struct.
    check(request->size < sizeof request->bytes, "a request fits its buffer");
  }
  if (progress == PROXY_UNDERSTOOD) check_understood(request);
  close(ends[0]);
  close(ends[1]);
  free(request);
}

void target_open(void) {
}

void target_seeds(void) {
  ADD_TEXT_SEED("\1CONNECT a.test:443 HTTP/1.1\r\nHost: a.test\r\n\r\nhello");
  ADD_TEXT_SEED("\0GET http://a.test?b HTTP/1.1\r\nProxy-A: b\r\nConnection: c\r\n\r\n");
  ADD_TEXT_SEED("\1GET http://10.0.0.1:81/ HTTP/1.1\r\nUpgrade: websocket\r\n\r\nbody");

  ADD_TEXT_SEED("\1GET\r\n\r\n");

  static const char start[] = "\377GET http://a HTTP/1.1\r\nUpgrade: ";
  static char longest[1 + MAX_HEAD_BYTES];
  memset(longest, 'a', sizeof longest);
  memcpy(longest, start, sizeof start - 1);
  memcpy(longest + sizeof longest - 4, "\r\n\r\n", 4);
  add_text_seed(longest, sizeof longest);
}
