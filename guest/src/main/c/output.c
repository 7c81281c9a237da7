#include "output.h"

#include <errno.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <unistd.h>

#include "loop.h"

// Each part is 1 MiB and one chunk more, since its outermost chunk may be nearly empty.
enum { CHUNK_BYTES = 128 << 10, HEAD_CHUNKS = 9, TAIL_CHUNKS = 9, SPARE_LIFE_MS = 200 };

struct chunk {
  struct chunk *next;
  int64_t offset;
  size_t size;
  uint8_t bytes[CHUNK_BYTES];
};

static bool has_room(const struct output *output) {
  return output->last && output->last->size < CHUNK_BYTES;
}

// Fresh pages cost more than the copying does, so freed chunks are kept for a moment.
static struct chunk *spares;
static int spare_count;

static void free_spares(void *owner) {
  (void)owner;
  for (; spare_count > 0; spare_count--) {
    struct chunk *chunk = spares;
    spares = chunk->next;
    munmap(chunk, sizeof *chunk);
  }
}

static void free_chunk(struct chunk *chunk) {
  static struct timer expiry = {.due = free_spares};
  if (spare_count == HEAD_CHUNKS) return (void)munmap(chunk, sizeof *chunk);
  chunk->next = spares;
  spares = chunk;
  spare_count++;
  if (!expiry.armed) timer_start(&expiry, SPARE_LIFE_MS);
}

// A mapping of its own costs only the pages in use, goes straight back to the kernel, and can be
// kept from long-lived children.
static struct chunk *new_chunk(int64_t offset) {
  struct chunk *chunk = spares;
  if (chunk) {
    spares = chunk->next;
    spare_count--;
  } else {
    chunk = mmap(NULL, sizeof *chunk, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (chunk == MAP_FAILED) return NULL;
    madvise(chunk, sizeof *chunk, MADV_DONTFORK);
  }
  chunk->next = NULL;
  chunk->offset = offset;
  chunk->size = 0;
  return chunk;
}

static void drop_chunk(struct output *output, struct chunk **link) {
  struct chunk *chunk = *link;
  *link = chunk->next;
  if (--output->chunk_count == 0) output->last = NULL;
  free_chunk(chunk);
}

ssize_t output_read(struct output *output, int fd) {
  struct chunk *chunk = has_room(output) ? output->last : new_chunk(output->total);
  if (!chunk) {
    errno = EAGAIN;
    return -1;
  }
  ssize_t count = read(fd, chunk->bytes + chunk->size, CHUNK_BYTES - chunk->size);
  if (count <= 0) {
    if (chunk != output->last) free_chunk(chunk);
    return count;
  }
  if (chunk != output->last) {
    *(output->last ? &output->last->next : &output->first) = chunk;
    output->last = chunk;
    output->chunk_count++;
  }
  chunk->size += (size_t)count;
  output->total += count;
  return count;
}

bool output_head_is_full(const struct output *output) {
  return output->chunk_count >= HEAD_CHUNKS + has_room(output);
}

void output_trim_tail(struct output *output) {
  while (output->chunk_count > HEAD_CHUNKS + TAIL_CHUNKS) {
    struct chunk **link = &output->first;
    for (int i = 0; i < HEAD_CHUNKS; i++) link = &(*link)->next;
    drop_chunk(output, link);
  }
}

struct slice output_slice(const struct output *output, int64_t offset) {
  struct chunk *chunk = output->first;
  for (int i = 0; chunk && i < HEAD_CHUNKS; i++, chunk = chunk->next) {
    int64_t start = MAX(offset, chunk->offset);
    size_t skipped = (size_t)(start - chunk->offset);
    if (skipped < chunk->size) {
      return (struct slice){start, chunk->bytes + skipped, chunk->size - skipped};
    }
  }
  return (struct slice){0};
}

void output_acknowledge(struct output *output, int64_t offset) {
  output->acknowledged = MAX(output->acknowledged, MIN(offset, output->total));
  while (output->first && output->first->offset + (int64_t)output->first->size <= offset) {
    drop_chunk(output, &output->first);
  }
}
