#include "name_ports.h"

#include <stdlib.h>
#include <sys/socket.h>
#include <unistd.h>

#include "egress.h"
#include "loop.h"

// Longer than the answers live, and than programs commonly keep them beyond that.
enum { MAX_PORTS = 256, LIFE_MS = 5 * 60 * 1000 };

struct name_port {
  struct name_port *next;
  struct sockaddr_in address;
  struct listener listener;
  struct timer expiry;
};

static struct name_port *ports;  // The last one used comes first.
static int port_count;

static struct name_port **find(const struct sockaddr_in *address) {
  struct name_port **link = &ports;
  while (*link && ((*link)->address.sin_addr.s_addr != address->sin_addr.s_addr ||
                   (*link)->address.sin_port != address->sin_port)) {
    link = &(*link)->next;
  }
  return link;
}

static void expire(void *owner) {
  struct name_port *self = owner;
  struct name_port **link = find(&self->address);
  if (*link) *link = self->next;
  port_count--;
  timer_cancel(&self->expiry);
  timer_cancel(&self->listener.pause);
  watch_close(&self->listener.watch);
  free(self);
}

static void put_first(struct name_port *self) {
  self->next = ports;
  ports = self;
  timer_start(&self->expiry, LIFE_MS);
}

static bool renew(const struct sockaddr_in *address) {
  struct name_port **link = find(address);
  struct name_port *self = *link;
  if (!self) return false;
  *link = self->next;
  put_first(self);
  return true;
}

static void accepted(int client) {
  struct sockaddr_in own = {0};
  getsockname(client, (struct sockaddr *)&own, &(socklen_t){sizeof own});
  renew(&own);
  egress_carry(client, &own);
}

bool name_port_open(const struct sockaddr_in *address) {
  if (renew(address)) return true;
  if (port_count == MAX_PORTS) {
    struct name_port *last = ports;
    while (last->next) last = last->next;
    expire(last);
  }
  struct name_port *self = calloc(1, sizeof *self);
  int fd = self ? egress_bind(SOCK_STREAM, address) : -1;
  if (fd < 0 || !listener_start(&self->listener, fd, accepted)) {
    if (fd >= 0) close(fd);
    free(self);
    return false;
  }
  self->address = *address;
  self->expiry = (struct timer){.due = expire, .owner = self};
  port_count++;
  put_first(self);
  return true;
}
