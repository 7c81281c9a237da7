// A program's DNS query and the gateway's answer, in a pod, where ports come before the message.
// A query must get one reply, and nothing may stay open.
//
// An input is a length byte, the query, and the answer as it travels.
#include "dns.h"

#include <stdlib.h>
#include <sys/socket.h>
#include <unistd.h>

#include "harness.h"
#include "loop.h"
#include "pod.h"
#include "pretend.h"

enum { HEADER_BYTES = 12, FLAG_RESPONSE = 0x80 };

static int program;

void target_run(struct reader *input) {
  int descriptors = count_descriptors();
  struct reader query = take(input, get_u8(input));
  bool is_query = query.left >= HEADER_BYTES && !(query.next[2] & FLAG_RESPONSE);
  world.keeps_far_end = true;
  send(program, query.next, query.left, 0);
  world_settle();
  check(world.keeps_far_end != is_query, "queries, and nothing else, go to the gateway");
  if (is_query) {
    // In two parts, the first of which splits the length.
    for (size_t size = 1; input->left > 0; size = input->left) {
      struct reader part = take(input, size);
      write(world.far_end, part.next, part.left);
      world_settle();
    }
    world_pass_ages();
    close(world.far_end);
  }
  int replies = 0;
  while (recv(program, &(char){0}, 1, 0) >= 0) replies++;
  check(replies == is_query, "a query gets one reply");
  check(count_descriptors() == descriptors, "no descriptor is left open");
}

void target_open(void) {
  close(pod_open("127.0.0.1"));
  check(in_pod() && loop_open(), "the guest starts");
  world.connects = world.keeps_far_end = true;
  dns_open();
  program = world.far_end;
}

#define QUERY "\23\0\1\1\0\0\1\0\0\0\0\0\0\1a\0\0\1\0\1"

void target_seeds(void) {
  ADD_TEXT_SEED(QUERY "\0\31\2\177\23\0\1\0\0\1\273\0\0\0\120\0\1\201\200\0\0\0\0\0\0\0\0");
  ADD_TEXT_SEED(QUERY "\0\21\0\0\0\0\0\0\1\201\203\0\0\0\0\0\0\0\0");
  ADD_TEXT_SEED(QUERY "\20\1");
}
