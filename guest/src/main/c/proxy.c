#include "proxy.h"

#include <ctype.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <unistd.h>

static const char HOST_CHARACTERS[] =
    "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789.-_";

static bool starts_with(const char *text, const char *start) {
  return strncasecmp(text, start, strlen(start)) == 0;
}

// Returns what follows the host and port, or NULL.
static char *read_authority(struct proxy_request *request, char *text) {
  size_t length = strspn(text, HOST_CHARACTERS);
  if (length == 0 || length > MAX_HOST_BYTES) return NULL;
  strlcpy(request->host, text, length + 1);
  char *rest = text + length;
  // strtoul would skip white space, even past the end of the head.
  unsigned long port =
      *rest == ':' && isdigit((unsigned char)rest[1]) ? strtoul(rest + 1, &rest, 10) : 80;
  request->port = (unsigned)port;
  return port >= 1 && port <= 65535 && *rest && strchr("/? ", *rest) ? rest : NULL;
}

// Puts `with` in the place of the bytes from `from` to `to`, and keeps the NUL after the last.
static void replace(struct proxy_request *request, char *from, const char *to, const char *with) {
  size_t length = strlen(with);
  size_t after = (size_t)(request->bytes + request->size - to);
  memmove(from + length, to, after + 1);
  memcpy(from, with, length);
  request->size = (size_t)(from - request->bytes) + length + after;
}

// The next request on this connection could be for another host, so the host is asked to end it.
static void rewrite_headers(struct proxy_request *request) {
  char *line = strstr(request->bytes, "\r\n") + 2;
  bool upgrade = false;
  while (!starts_with(line, "\r\n")) {
    char *next = strstr(line, "\r\n") + 2;
    upgrade |= starts_with(line, "upgrade:");
    if (starts_with(line, "connection:") || starts_with(line, "proxy-")) {
      replace(request, line, next, "");
    } else {
      line = next;
    }
  }
  replace(request, line, line, upgrade ? "Connection: Upgrade\r\n" : "Connection: close\r\n");
}

static bool understand(struct proxy_request *request, char *body) {
  char *target = strchr(request->bytes, ' ');
  if (!target || ++target > strstr(request->bytes, "\r\n")) return false;
  request->tunnel = starts_with(request->bytes, "CONNECT ");
  if (request->tunnel) {
    if (!read_authority(request, target)) return false;
    replace(request, request->bytes, body, "");
    return true;
  }
  char *rest = starts_with(target, "http://") ? read_authority(request, target + 7) : NULL;
  if (!rest) return false;
  replace(request, target, rest, *rest == '/' ? "" : "/");
  rewrite_headers(request);
  return true;
}

enum proxy_progress proxy_read(struct proxy_request *request, int client) {
  ssize_t count = read(client, request->bytes + request->size, MAX_HEAD_BYTES - request->size);
  if (count < 0 && errno == EAGAIN) return PROXY_PENDING;
  if (count <= 0) return PROXY_MALFORMED;
  request->size += (size_t)count;
  request->bytes[request->size] = '\0';
  char *end = strstr(request->bytes, "\r\n\r\n");
  if (end) return understand(request, end + 4) ? PROXY_UNDERSTOOD : PROXY_MALFORMED;
  bool is_text = strlen(request->bytes) == request->size;
  return is_text && request->size < MAX_HEAD_BYTES ? PROXY_PENDING : PROXY_MALFORMED;
}
