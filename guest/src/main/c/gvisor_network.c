#include "gvisor_network.h"

#include <errno.h>
#include <netinet/in.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#include "egress.h"

// As in the worker's SandboxNetwork: 192.0.0.2 and 198.18.0.1.
static const uint32_t OWN_ADDRESS = 0xc0000002, NAME_SERVER = 0xc6120001;

// From linux/rtnetlink.h and linux/netfilter_ipv4/ip_tables.h, which musl does not carry.
enum { RTM_NEWADDR = 20, REQUEST_AND_ACKNOWLEDGE = 5, IFA_LOCAL = 2, LOOPBACK_INDEX = 1 };
enum { IPT_SO_SET_REPLACE = 64, VERDICT_ACCEPT = -2, RANGE_HAS_PORTS = 2 };
enum hook { PREROUTING, INPUT, FORWARD, OUTPUT, POSTROUTING, HOOKS };

struct address_request {
  uint32_t length;
  uint16_t type, flags;
  uint32_t sequence, port;
  uint8_t family, prefix_length, address_flags, scope;
  uint32_t interface;
  uint16_t attribute_length, attribute_type;
  uint32_t address;
};

struct rule {
  uint32_t source, destination, source_mask, destination_mask;
  char interfaces[64];
  uint16_t protocol, flags;
  uint32_t cache;
  uint16_t target_offset, next_offset;
  uint32_t came_from;
  uint64_t counters[2];
  struct {
    uint16_t size;
    char name[30];
    union {
      int32_t verdict;
      struct {
        uint32_t count, flags, addresses[2];
        uint16_t ports[2];
      } range;
      char error[32];
    };
  } target;
};

// gVisor insists on each target's exact size, padded to 8 bytes.
enum { ACCEPT_BYTES = 40, REDIRECT_BYTES = 56, ERROR_BYTES = 64, MAX_RULES = 9 };

struct table {
  char name[32];
  uint32_t hooks, count, size, first_rule[HOOKS], last_rule[HOOKS], counter_count;
  void *counters;
  uint8_t rules[MAX_RULES * sizeof(struct rule)];
};

// A packet needs a route before the rules see it, and gVisor takes all of a loopback address's
// network for its own. With no prefix, that is every address.
static bool add_address(void) {
  struct address_request request = {
      .length = sizeof request,
      .type = RTM_NEWADDR,
      .flags = REQUEST_AND_ACKNOWLEDGE,
      .family = AF_INET,
      .interface = LOOPBACK_INDEX,
      .attribute_length = 8,
      .attribute_type = IFA_LOCAL,
      .address = htonl(OWN_ADDRESS),
  };
  struct {
    uint32_t header[4];
    int32_t error;
  } reply;
  int fd = socket(AF_NETLINK, SOCK_RAW, 0);
  if (fd < 0) return false;
  bool answered = write(fd, &request, sizeof request) == sizeof request &&
                  read(fd, &reply, sizeof reply) == sizeof reply;
  close(fd);
  if (answered) errno = -reply.error;
  return answered && reply.error == 0;
}

static void add_rule(struct table *table, struct rule rule) {
  rule.target_offset = offsetof(struct rule, target);
  rule.next_offset = (uint16_t)(rule.target_offset + rule.target.size);
  memcpy(table->rules + table->size, &rule, rule.next_offset);
  table->size += rule.next_offset;
  table->count++;
}

static void accept_for(struct table *table, uint32_t destination, uint32_t mask) {
  add_rule(table, (struct rule){.destination = htonl(destination),
                                .destination_mask = htonl(mask),
                                .target = {.size = ACCEPT_BYTES, .verdict = VERDICT_ACCEPT}});
}

static void redirect(struct table *table, uint16_t protocol, uint32_t destination, uint32_t mask) {
  struct rule rule = {
      .destination = htonl(destination),
      .destination_mask = htonl(mask),
      .protocol = protocol,
      .target = {.size = REDIRECT_BYTES, .name = "REDIRECT"},
  };
  rule.target.range.count = 1;
  rule.target.range.flags = RANGE_HAS_PORTS;
  rule.target.range.ports[0] = rule.target.range.ports[1] = htons(EGRESS_PORT);
  add_rule(table, rule);
}

static void add_chain(struct table *table, enum hook hook) {
  table->hooks |= 1U << hook;
  table->first_rule[hook] = table->size;
  if (hook == OUTPUT) {
    accept_for(table, INADDR_LOOPBACK & IN_CLASSA_NET, IN_CLASSA_NET);
    accept_for(table, OWN_ADDRESS, ~0U);
    redirect(table, IPPROTO_TCP, 0, 0);
    redirect(table, IPPROTO_UDP, NAME_SERVER, ~0U);
  }
  table->last_rule[hook] = table->size;
  accept_for(table, 0, 0);
}

static bool set_rules(void) {
  struct table table = {.name = "nat"};
  for (enum hook hook = PREROUTING; hook < HOOKS; hook++) {
    if (hook != FORWARD) add_chain(&table, hook);
  }
  add_rule(&table,
           (struct rule){.target = {.size = ERROR_BYTES, .name = "ERROR", .error = "ERROR"}});
  int fd = socket(AF_INET, SOCK_RAW, IPPROTO_RAW);
  if (fd < 0) return false;
  socklen_t size = (socklen_t)offsetof(struct table, rules) + table.size;
  bool set = setsockopt(fd, IPPROTO_IP, IPT_SO_SET_REPLACE, &table, size) == 0;
  close(fd);
  return set;
}

bool gvisor_network_open(void) {
  return add_address() && set_rules();
}
