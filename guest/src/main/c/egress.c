#include "egress.h"

#include <arpa/inet.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/param.h>
#include <sys/resource.h>
#include <unistd.h>

#include "gateway.h"
#include "relay.h"
#include "socket_owner.h"

enum { MAX_CONNECTIONS = 1024, VERDICT_TIMEOUT_MS = 60000, SO_ORIGINAL_DST = 80, ALLOWED = 0 };

struct pending {
  int client;
  struct gateway_call call;
};

static int connection_count;
static int connection_limit;

static void turn_away(void *owner) {
  struct pending *self = owner;
  reset_connection(self->client);
  gateway_call_end(&self->call);
  free(self);
  connection_count--;
}

static void on_verdict(void *owner, uint32_t events) {
  (void)events;
  struct pending *self = owner;
  uint8_t verdict;
  ssize_t count = read(self->call.watch.fd, &verdict, 1);
  if (count < 0 && errno == EAGAIN) return;
  if (count != 1 || verdict != ALLOWED) return turn_away(self);
  relay_start(self->client, watch_take(&self->call.watch), &connection_count);
  gateway_call_end(&self->call);
  free(self);
}

// Fails for a connection that was aimed at the egress port itself.
static bool find_destination(int client, struct sockaddr_in *destination) {
  socklen_t size = sizeof *destination;
  return getsockopt(client, IPPROTO_IP, SO_ORIGINAL_DST, destination, &size) == 0 &&
         destination->sin_addr.s_addr != htonl(INADDR_LOOPBACK);
}

static void accepted(int client) {
  struct sockaddr_in destination;
  struct pending *self = NULL;
  if (connection_count < connection_limit && find_destination(client, &destination)) {
    self = malloc(sizeof *self);
  }
  if (!self) return reset_connection(client);
  *self = (struct pending){
      .client = client,
      .call = {.watch = {.ready = on_verdict, .owner = self}, .failed = turn_away},
  };
  connection_count++;

  const struct command *owner = socket_owner(client, &destination);
  char purpose[sizeof "tcp 255.255.255.255 65535 " + MAX_ID_BYTES];
  snprintf(purpose, sizeof purpose, "tcp %s %d %s", inet_ntoa(destination.sin_addr),
           ntohs(destination.sin_port), owner ? owner->id : "-");
  gateway_call(&self->call, purpose, "", 0, VERDICT_TIMEOUT_MS);
}

int egress_bind(int type) {
  struct sockaddr_in address = {
      .sin_family = AF_INET,
      .sin_port = htons(EGRESS_PORT),
      .sin_addr.s_addr = htonl(INADDR_LOOPBACK),
  };
  int fd = socket(AF_INET, type | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
  if (fd < 0 || bind(fd, (struct sockaddr *)&address, sizeof address) == 0) return fd;
  close(fd);
  return -1;
}

void egress_open(void) {
  // A connection takes two descriptors, and half of them all must stay free for the server.
  struct rlimit descriptors;
  getrlimit(RLIMIT_NOFILE, &descriptors);
  connection_limit = (int)MIN(descriptors.rlim_cur / 4, MAX_CONNECTIONS);

  static struct listener listener;
  int fd = egress_bind(SOCK_STREAM);
  if (fd >= 0 && !listener_start(&listener, fd, accepted)) close(fd);
}
