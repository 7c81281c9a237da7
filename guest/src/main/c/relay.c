#include "relay.h"

#include <errno.h>
#include <fcntl.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <unistd.h>

#include "loop.h"

enum { INSIDE, OUTSIDE, STEP_BYTES = 64 << 10, LANE_BYTES = 1 << 20 };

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

// A pipe through which one side at a time moves a large transfer, without copying it. There is only
// one, since all sandboxes draw on one allowance of pipe buffers.
static struct {
  struct side *user;
  int ends[2];
  ssize_t held;
} lane;

static void leave_lane(void) {
  close(lane.ends[0]);
  close(lane.ends[1]);
  lane.user = NULL;
  lane.held = 0;
}

// An empty lane goes to whichever side has just shown that it is busy.
static void take_lane(struct side *side) {
  if (lane.held > 0) return;
  if (!lane.user) {
    if (pipe2(lane.ends, O_NONBLOCK | O_CLOEXEC) < 0) return;
    fcntl(lane.ends[0], F_SETPIPE_SZ, LANE_BYTES);
  }
  lane.user = side;
}

static void empty_lane(void) {
  struct side *side = lane.user;
  ssize_t sent =
      splice(lane.ends[0], NULL, side->other->watch.fd, NULL, (size_t)lane.held, SPLICE_F_NONBLOCK);
  if (sent < 0 && errno != EAGAIN) {
    side->flow = ENDED;
    return leave_lane();
  }
  if (sent > 0) lane.held -= sent;
  side->flow = lane.held > 0 ? AWAITS_ROOM : AWAITS_DATA;
}

void reset_connection(int fd) {
  struct linger at_once = {.l_onoff = 1, .l_linger = 0};
  setsockopt(fd, SOL_SOCKET, SO_LINGER, &at_once, sizeof at_once);
  close(fd);
}

static void finish(struct relay *relay, bool failed) {
  if (lane.user && lane.user->relay == relay) leave_lane();
  if (failed) reset_connection(watch_take(&relay->sides[INSIDE].watch));
  watch_close(&relay->sides[INSIDE].watch);
  watch_close(&relay->sides[OUTSIDE].watch);
  if (relay->count) --*relay->count;
  free(relay);
}

// Peeks, and then takes only what the other side accepted. Waiting bytes thus stay in the kernel,
// and a connection needs no buffer of its own.
static bool copy_from(struct side *side) {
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
  if (available == STEP_BYTES) take_lane(side);
  return read(from, bytes, (size_t)sent) == sent;
}

static bool move_from(struct side *side) {
  if (lane.user != side) return copy_from(side);
  if (lane.held == 0) {
    ssize_t taken = splice(side->watch.fd, NULL, lane.ends[1], NULL, LANE_BYTES, SPLICE_F_NONBLOCK);
    // EINVAL is from a kernel that cannot splice this socket.
    if (taken < 0 && errno != EAGAIN && errno != EINVAL) return false;
    if (taken <= 0) return copy_from(side);
    lane.held = taken;
  }
  empty_lane();
  return true;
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
