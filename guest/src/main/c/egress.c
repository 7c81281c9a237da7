#include "egress.h"

#include <arpa/inet.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/param.h>
#include <sys/resource.h>
#include <unistd.h>

#include "gateway.h"
#include "pod.h"
#include "proxy.h"
#include "relay.h"
#include "socket_owner.h"

enum { MAX_CONNECTIONS = 1024, VERDICT_TIMEOUT_MS = 60000, SO_ORIGINAL_DST = 80, ALLOWED = 0 };

struct pending {
  struct watch client;
  struct proxy_request *request;  // NULL unless it came to the proxy.
  struct gateway_call call;
};

static int connection_count;
static int connection_limit;

static void release(struct pending *self) {
  gateway_call_end(&self->call);
  free(self->request);
  free(self);
}

// Nothing has been sent on these sockets, so a little goes whole or not at all.
static bool send_whole(int fd, const char *bytes, size_t size) {
  return size == 0 || write(fd, bytes, size) == (ssize_t)size;
}

static void turn_away(void *owner) {
  static const char answer[] =
      "HTTP/1.1 502 Cubby refused or could not make this connection\r\n"
      "Content-Length: 0\r\nConnection: close\r\n\r\n";
  struct pending *self = owner;
  int client = watch_take(&self->client);
  if (self->request && send_whole(client, answer, sizeof answer - 1)) {
    close(client);
  } else {
    reset_connection(client);
  }
  release(self);
  connection_count--;
}

static bool pass_request_on(const struct pending *self) {
  static const char answer[] = "HTTP/1.1 200 Connected\r\n\r\n";
  const struct proxy_request *request = self->request;
  return send_whole(self->call.watch.fd, request->bytes, request->size) &&
         (!request->tunnel || send_whole(self->client.fd, answer, sizeof answer - 1));
}

static void on_verdict(void *owner, uint32_t events) {
  (void)events;
  struct pending *self = owner;
  uint8_t verdict;
  ssize_t count = read(self->call.watch.fd, &verdict, 1);
  if (count < 0 && errno == EAGAIN) return;
  if (count != 1 || verdict != ALLOWED) return turn_away(self);
  if (self->request && !pass_request_on(self)) return turn_away(self);
  relay_start(self->client.fd, watch_take(&self->call.watch), &connection_count);
  release(self);
}

// `dialled` is the address that the program connected to.
static void ask(struct pending *self, const char *host, unsigned port,
                const struct sockaddr_in *dialled) {
  const struct command *owner = socket_owner(self->client.fd, dialled);
  char purpose[sizeof "tcp  65535 " + MAX_HOST_BYTES + MAX_ID_BYTES];
  snprintf(purpose, sizeof purpose, "tcp %s %u %s", host, port, owner ? owner->id : "-");
  gateway_call(&self->call, purpose, "", 0, VERDICT_TIMEOUT_MS);
}

static void on_proxy_request(void *owner, uint32_t events) {
  (void)events;
  struct pending *self = owner;
  enum proxy_progress progress = proxy_read(self->request, self->client.fd);
  if (progress == PROXY_MALFORMED) return turn_away(self);
  watch_for(&self->client, progress == PROXY_PENDING ? EPOLLIN : 0);
  struct sockaddr_in proxy = ipv4(INADDR_LOOPBACK, EGRESS_PORT);
  if (progress == PROXY_UNDERSTOOD) ask(self, self->request->host, self->request->port, &proxy);
}

// Resets the connection if there is no room for it.
static struct pending *admit(int client) {
  struct pending *self = connection_count < connection_limit ? malloc(sizeof *self) : NULL;
  if (!self) return reset_connection(client), NULL;
  *self = (struct pending){
      .client = {.fd = client, .ready = on_proxy_request, .owner = self},
      .call = {.watch = {.fd = -1, .ready = on_verdict, .owner = self}, .failed = turn_away},
  };
  connection_count++;
  return self;
}

void egress_carry(int client, const struct sockaddr_in *destination) {
  struct pending *self = admit(client);
  if (self) ask(self, inet_ntoa(destination->sin_addr), ntohs(destination->sin_port), destination);
}

static void accepted_as_proxy(int client) {
  struct pending *self = admit(client);
  if (!self) return;
  self->request = calloc(1, sizeof *self->request);
  if (!self->request) return turn_away(self);
  on_proxy_request(self, EPOLLIN);
}

static void accepted_by_redirect(int client) {
  struct sockaddr_in destination;
  socklen_t size = sizeof destination;
  // It may have been aimed at the egress port itself.
  if (getsockopt(client, IPPROTO_IP, SO_ORIGINAL_DST, &destination, &size) < 0 ||
      destination.sin_addr.s_addr == htonl(INADDR_LOOPBACK)) {
    return reset_connection(client);
  }
  egress_carry(client, &destination);
}

struct sockaddr_in ipv4(uint32_t address, uint16_t port) {
  return (struct sockaddr_in){
      .sin_family = AF_INET,
      .sin_port = htons(port),
      .sin_addr.s_addr = htonl(address),
  };
}

int egress_bind(int type, const struct sockaddr_in *address) {
  int fd = socket(AF_INET, type | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
  if (type == SOCK_STREAM) setsockopt(fd, SOL_SOCKET, SO_REUSEADDR, &(int){1}, sizeof(int));
  if (fd < 0 || bind(fd, (const struct sockaddr *)address, sizeof *address) == 0) return fd;
  close(fd);
  return -1;
}

void egress_open(void) {
  // A connection takes two descriptors, and half of them all must stay free for the server.
  struct rlimit descriptors;
  getrlimit(RLIMIT_NOFILE, &descriptors);
  connection_limit = (int)MIN(descriptors.rlim_cur / 4, MAX_CONNECTIONS);

  static struct listener listener;
  struct sockaddr_in address = ipv4(INADDR_LOOPBACK, EGRESS_PORT);
  int fd = egress_bind(SOCK_STREAM, &address);
  if (fd < 0) return;
  if (!listener_start(&listener, fd, in_pod() ? accepted_as_proxy : accepted_by_redirect)) {
    close(fd);
  }
}
