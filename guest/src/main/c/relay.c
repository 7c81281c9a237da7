#include "relay.h"

#include <errno.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <unistd.h>

#include "loop.h"

enum { INSIDE, OUTSIDE, STEP_BYTES = 64 << 10 };

struct side {
  struct relay *relay;
  struct side *other;
  struct watch watch;
  enum { AWAITS_DATA, AWAITS_ROOM, ENDED } flow;  // Of the bytes that come from this side.
};

struct relay {
  struct side sides[2];
  int *count;
};

void reset_connection(int fd) {
  struct linger at_once = {.l_onoff = 1, .l_linger = 0};
  setsockopt(fd, SOL_SOCKET, SO_LINGER, &at_once, sizeof at_once);
  close(fd);
}

static void finish(struct relay *relay, bool failed) {
  if (failed) reset_connection(watch_take(&relay->sides[INSIDE].watch));
  watch_close(&relay->sides[INSIDE].watch);
  watch_close(&relay->sides[OUTSIDE].watch);
  if (relay->count) --*relay->count;
  free(relay);
}

// Peeks, and then takes only what the other side accepted. Waiting bytes thus stay in the kernel,
// and a connection needs no buffer of its own.
static bool move_from(struct side *side) {
  static uint8_t bytes[STEP_BYTES];
  int from = side->watch.fd;
  int to = side->other->watch.fd;
  ssize_t available = recv(from, bytes, sizeof bytes, MSG_PEEK);
  if (available < 0) {
    side->flow = AWAITS_DATA;
    return errno == EAGAIN;
  }
  if (available == 0) {
    side->flow = ENDED;
    shutdown(to, SHUT_WR);
    return true;
  }
  ssize_t sent = write(to, bytes, (size_t)available);
  if (sent < 0) {
    // A receiver that is gone may still have left an answer to pass on.
    side->flow = errno == EAGAIN ? AWAITS_ROOM : ENDED;
    return true;
  }
  side->flow = sent < available ? AWAITS_ROOM : AWAITS_DATA;
  return read(from, bytes, (size_t)sent) == sent;
}

static void watch_side(struct side *side) {
  uint32_t events = side->flow == AWAITS_DATA ? EPOLLIN : side->flow == ENDED ? EPOLLHUP : 0;
  watch_for(&side->watch, events | (side->other->flow == AWAITS_ROOM ? EPOLLOUT : 0));
}

static void on_ready(void *owner, uint32_t events) {
  struct side *side = owner;
  struct side *other = side->other;
  bool hung_up = events & (EPOLLHUP | EPOLLERR);
  bool sound = true;
  if (other->flow == AWAITS_ROOM && (hung_up || (events & EPOLLOUT))) sound = move_from(other);
  if (sound && side->flow == AWAITS_DATA && (hung_up || (events & EPOLLIN))) {
    sound = move_from(side);
  }
  if (!sound || (side->flow == ENDED && (hung_up || other->flow == ENDED))) {
    return finish(side->relay, !sound);
  }
  watch_side(side);
  watch_side(other);
}

void relay_start(int inside, int outside, int *count) {
  struct relay *relay = malloc(sizeof *relay);
  if (!relay) {
    reset_connection(inside);
    close(outside);
    if (count) --*count;
    return;
  }
  setsockopt(inside, IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int));
  relay->count = count;
  for (int i = INSIDE; i <= OUTSIDE; i++) {
    struct side *side = &relay->sides[i];
    *side = (struct side){
        .relay = relay,
        .other = &relay->sides[!i],
        .watch = {.fd = i == INSIDE ? inside : outside, .ready = on_ready, .owner = side},
    };
    watch_for(&side->watch, EPOLLIN);
  }
}
