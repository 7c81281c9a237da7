#include "wire.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static uint64_t get_number(struct reader *reader, size_t width) {
  if (reader->left < width) {
    reader->failed = true;
    return 0;
  }
  uint64_t value = 0;
  for (size_t i = 0; i < width; i++) value = value << 8 | *reader->next++;
  reader->left -= width;
  return value;
}

uint8_t get_u8(struct reader *reader) {
  return (uint8_t)get_number(reader, 1);
}

uint32_t get_u32(struct reader *reader) {
  return (uint32_t)get_number(reader, 4);
}

int64_t get_i64(struct reader *reader) {
  return (int64_t)get_number(reader, 8);
}

char *get_text(struct reader *reader) {
  static char empty[1];
  uint8_t *end = reader->left ? memchr(reader->next, 0, reader->left) : NULL;
  if (!end) {
    reader->failed = true;
    return empty;
  }
  char *text = (char *)reader->next;
  reader->left -= (size_t)(end + 1 - reader->next);
  reader->next = end + 1;
  return text;
}

const uint8_t *get_bytes(struct reader *reader, size_t size) {
  const uint8_t *bytes = reader->next;
  reader->failed |= size > reader->left;
  if (size > reader->left) size = reader->left;
  reader->next += size;
  reader->left -= size;
  return bytes;
}

void put_bytes(struct writer *writer, const void *bytes, size_t size) {
  if (writer->size + size > writer->capacity) {
    size_t capacity = 2 * (writer->size + size) + 32;
    uint8_t *grown = realloc(writer->bytes, capacity);
    if (!grown) {
      writer->failed = true;
      return;
    }
    writer->bytes = grown;
    writer->capacity = capacity;
  }
  memcpy(writer->bytes + writer->size, bytes, size);
  writer->size += size;
}

static void encode_number(uint8_t *target, uint64_t value, size_t width) {
  for (; width > 0; value >>= 8) target[--width] = (uint8_t)value;
}

static void put_number(struct writer *writer, uint64_t value, size_t width) {
  uint8_t bytes[8];
  encode_number(bytes, value, width);
  put_bytes(writer, bytes, width);
}

void put_u8(struct writer *writer, uint8_t value) {
  put_number(writer, value, 1);
}

void put_u32(struct writer *writer, uint32_t value) {
  put_number(writer, value, 4);
}

void put_i64(struct writer *writer, int64_t value) {
  put_number(writer, (uint64_t)value, 8);
}

void put_text(struct writer *writer, const char *text) {
  put_bytes(writer, text, strlen(text) + 1);
}

void begin_frame(struct writer *writer, enum frame type) {
  writer->frame_start = writer->size;
  put_u8(writer, (uint8_t)type);
  put_u32(writer, 0);
}

void end_frame(struct writer *writer, size_t trailing) {
  if (writer->failed) return;
  size_t length = writer->size - writer->frame_start - FRAME_HEADER_BYTES + trailing;
  encode_number(writer->bytes + writer->frame_start + 1, length, 4);
}

void put_empty_frame(struct writer *writer, enum frame type) {
  begin_frame(writer, type);
  end_frame(writer, 0);
}

void put_refusal(struct writer *writer, enum refusal reason, const char *subject,
                 const char *detail) {
  begin_frame(writer, FRAME_REFUSED);
  put_u8(writer, (uint8_t)reason);
  put_text(writer, subject);
  put_text(writer, detail);
  end_frame(writer, 0);
}

// Fills `target`, which takes the bytes from `start` to `end` of the frame.
static enum receipt fill(struct inbox *inbox, int fd, uint8_t *target, size_t start, size_t end) {
  while (inbox->received < end) {
    ssize_t count = read(fd, target + (inbox->received - start), end - inbox->received);
    if (count < 0 && errno == EAGAIN) return RECEIPT_PENDING;
    if (count <= 0) return RECEIPT_BROKEN;
    inbox->received += (size_t)count;
  }
  return RECEIPT_COMPLETE;
}

enum receipt receive_frame(struct inbox *inbox, int fd, enum frame *type, struct reader *payload) {
  enum receipt receipt = fill(inbox, fd, inbox->header, 0, FRAME_HEADER_BYTES);
  if (receipt != RECEIPT_COMPLETE) return receipt;

  struct reader header = {.next = inbox->header, .left = FRAME_HEADER_BYTES};
  *type = get_u8(&header);
  size_t length = get_u32(&header);
  if (length > MAX_FRAME_BYTES) return RECEIPT_BROKEN;
  if (length > inbox->capacity) {
    free(inbox->payload);
    inbox->payload = malloc(length);
    if (!inbox->payload) return RECEIPT_BROKEN;
    inbox->capacity = length;
  }

  receipt = fill(inbox, fd, inbox->payload, FRAME_HEADER_BYTES, FRAME_HEADER_BYTES + length);
  if (receipt == RECEIPT_COMPLETE) {
    inbox->received = 0;
    *payload = (struct reader){.next = inbox->payload, .left = length};
  }
  return receipt;
}
