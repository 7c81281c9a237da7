#include "dns.h"

#include <errno.h>
#include <netinet/in.h>
#include <stdlib.h>
#include <unistd.h>

#include "egress.h"
#include "gateway.h"
#include "name_ports.h"
#include "pod.h"

enum { MAX_QUERIES = 256, MAX_MESSAGE_BYTES = 4096, TIMEOUT_MS = 15000 };
enum { LENGTH_BYTES = 2, HEADER_BYTES = 12, FLAG_RESPONSE = 0x80, SERVER_FAILURE = 2 };

enum { POD_RESOLVER = 0x7f000035, DNS_PORT = 53 };

struct query {
  struct gateway_call call;
  struct sockaddr_in client;
  size_t question_size;
  size_t answer_size;
  // Each is a length and a message.
  uint8_t question[LENGTH_BYTES + MAX_MESSAGE_BYTES];
  uint8_t answer[LENGTH_BYTES + MAX_MESSAGE_BYTES];
};

static struct watch server;
static int query_count;

static void finish(struct query *self, const uint8_t *framed, size_t size) {
  sendto(server.fd, framed + LENGTH_BYTES, size - LENGTH_BYTES, 0, (struct sockaddr *)&self->client,
         sizeof self->client);
  gateway_call_end(&self->call);
  free(self);
  query_count--;
  watch_for(&server, EPOLLIN);
}

// Silence would make the resolver wait out all of its retries.
static void answer_with_failure(void *owner) {
  struct query *self = owner;
  uint8_t *header = self->question + LENGTH_BYTES;
  header[2] |= FLAG_RESPONSE;
  header[3] = SERVER_FAILURE;
  finish(self, self->question, self->question_size);
}

// In a pod, a count of ports, an address and those ports come before the DNS message. Returns the
// length of all that, or 0 if one of them cannot be listened on.
static size_t open_ports(uint8_t *content, size_t size) {
  struct reader fields = {.next = content, .left = size};
  int count = get_u8(&fields);
  uint32_t address = get_u32(&fields);
  for (; count > 0 && !fields.failed; count--) {
    struct sockaddr_in place = ipv4(address, (uint16_t)get_u32(&fields));
    if (!fields.failed && !name_port_open(&place)) return 0;
  }
  return fields.failed ? 0 : size - fields.left;
}

static void on_answer(void *owner, uint32_t events) {
  (void)events;
  struct query *self = owner;
  ssize_t count = read(self->call.watch.fd, self->answer + self->answer_size,
                       sizeof self->answer - self->answer_size);
  if (count < 0 && errno == EAGAIN) return;
  if (count <= 0) return answer_with_failure(self);
  self->answer_size += (size_t)count;
  if (self->answer_size < LENGTH_BYTES) return;
  size_t whole = LENGTH_BYTES + (size_t)(self->answer[0] << 8 | self->answer[1]);
  if (whole > sizeof self->answer) return answer_with_failure(self);
  if (self->answer_size < whole) return;
  size_t skipped = in_pod() ? open_ports(self->answer + LENGTH_BYTES, whole - LENGTH_BYTES) : 0;
  // Or the name would lead to the program that has the port.
  if (in_pod() && skipped == 0) return answer_with_failure(self);
  finish(self, self->answer + skipped, whole - skipped);
}

static void on_query(void *owner, uint32_t events) {
  (void)owner;
  (void)events;
  struct query *self = malloc(sizeof *self);
  if (!self) return (void)recv(server.fd, NULL, 0, 0);
  socklen_t size = sizeof self->client;
  ssize_t count = recvfrom(server.fd, self->question + LENGTH_BYTES, MAX_MESSAGE_BYTES, MSG_TRUNC,
                           (struct sockaddr *)&self->client, &size);
  if (count < HEADER_BYTES || count > MAX_MESSAGE_BYTES ||
      (self->question[LENGTH_BYTES + 2] & FLAG_RESPONSE)) {
    return free(self);
  }
  self->question[0] = (uint8_t)(count >> 8);
  self->question[1] = (uint8_t)count;
  self->question_size = LENGTH_BYTES + (size_t)count;
  self->answer_size = 0;
  self->call = (struct gateway_call){
      .watch = {.ready = on_answer, .owner = self},
      .failed = answer_with_failure,
  };
  if (++query_count == MAX_QUERIES) watch_for(&server, 0);
  gateway_call(&self->call, in_pod() ? "ports" : "dns", self->question, self->question_size,
               TIMEOUT_MS);
}

void dns_open(void) {
  struct sockaddr_in address =
      in_pod() ? ipv4(POD_RESOLVER, DNS_PORT) : ipv4(INADDR_LOOPBACK, EGRESS_PORT);
  server = (struct watch){.fd = egress_bind(SOCK_DGRAM, &address), .ready = on_query};
  watch_for(&server, EPOLLIN);
}
