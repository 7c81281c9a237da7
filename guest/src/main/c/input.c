#include "input.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <termios.h>
#include <unistd.h>

#include "reply.h"

enum { MAX_EOF_CHARACTERS = 2 };

struct feed {
  struct feed *next;
  struct input *input;
  struct watch peer;
  struct timer patience;
  bool then_close;
  size_t size;
  size_t written;
  uint8_t bytes[];
};

// Returns the socket that awaits the answer.
static int remove_feed(struct feed *feed) {
  struct input *input = feed->input;
  struct feed **link = &input->queue;
  while (*link != feed) link = &(*link)->next;
  *link = feed->next;
  if (!input->queue) watch_for(&input->watch, 0);
  timer_cancel(&feed->patience);
  int peer = watch_take(&feed->peer);
  free(feed);
  return peer;
}

static void on_patience_over(void *owner) {
  refuse(remove_feed(owner), REFUSED_NOT_READING, "");
}

static void on_peer_gone(void *owner, uint32_t events) {
  (void)events;
  close(remove_feed(owner));
}

static void write_queue(void *owner, uint32_t events) {
  struct input *input = owner;
  if (events & EPOLLHUP) return input_close(input);
  while (input->queue) {
    struct feed *feed = input->queue;
    ssize_t count = write(input->watch.fd, feed->bytes + feed->written, feed->size - feed->written);
    if (count < 0 && errno != EAGAIN) return input_close(input);
    if (count > 0) feed->written += (size_t)count;
    if (feed->written < feed->size) return watch_for(&input->watch, EPOLLOUT);
    bool then_close = feed->then_close;
    reply_answer(remove_feed(feed), true);
    if (then_close) return input_close(input);
  }
}

// In the middle of a line, the first end-of-file character only hands that line over.
static void type_end_of_file(struct input *input, struct feed *feed) {
  struct termios settings;
  if (tcgetattr(input->watch.fd, &settings) < 0) return;
  if (input->mid_line && (settings.c_lflag & ICANON)) {
    feed->bytes[feed->size++] = settings.c_cc[VEOF];
  }
  feed->bytes[feed->size++] = settings.c_cc[VEOF];
}

void input_open(struct input *input, int fd, bool is_terminal) {
  *input = (struct input){
      .watch = {.fd = fd, .ready = write_queue, .owner = input},
      .is_terminal = is_terminal,
  };
}

void input_feed(struct input *input, int peer, const uint8_t *bytes, size_t size, bool then_close,
                int64_t patience_ms) {
  if (input->watch.fd < 0) return reply_answer(peer, false);
  struct feed *feed = malloc(sizeof *feed + size + MAX_EOF_CHARACTERS);
  if (!feed) return refuse(peer, REFUSED_EXHAUSTED, "out of memory");
  *feed = (struct feed){
      .input = input,
      .peer = {.fd = peer, .ready = on_peer_gone, .owner = feed},
      .patience = {.due = on_patience_over, .owner = feed},
      .then_close = then_close,
      .size = size,
  };
  memcpy(feed->bytes, bytes, size);
  if (size > 0) input->mid_line = bytes[size - 1] != '\n' && bytes[size - 1] != '\r';
  if (then_close && input->is_terminal) type_end_of_file(input, feed);

  struct feed **link = &input->queue;
  while (*link) link = &(*link)->next;
  *link = feed;
  watch_for(&feed->peer, EPOLLRDHUP);
  timer_start(&feed->patience, patience_ms);
  write_queue(input, EPOLLOUT);
}

void input_close(struct input *input) {
  watch_close(&input->watch);
  while (input->queue) reply_answer(remove_feed(input->queue), false);
}
