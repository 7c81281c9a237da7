// Frames and their fields: big-endian integers and NUL-terminated text.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "protocol.h"

// Reading past the end sets `failed` and gives zeros, so callers check once, after the last field.
struct reader {
  uint8_t *next;
  size_t left;
  bool failed;
};

uint8_t get_u8(struct reader *reader);
uint32_t get_u32(struct reader *reader);
int64_t get_i64(struct reader *reader);
char *get_text(struct reader *reader);
const uint8_t *get_bytes(struct reader *reader, size_t size);

// A growing run of frames. A failed allocation sets `failed`.
struct writer {
  uint8_t *bytes;
  size_t size;
  size_t capacity;
  size_t frame_start;
  bool failed;
};

void begin_frame(struct writer *writer, enum frame type);
void put_u8(struct writer *writer, uint8_t value);
void put_u32(struct writer *writer, uint32_t value);
void put_i64(struct writer *writer, int64_t value);
void put_bytes(struct writer *writer, const void *bytes, size_t size);
void put_text(struct writer *writer, const char *text);
// `trailing` counts payload that the caller sends itself, right after these bytes.
void end_frame(struct writer *writer, size_t trailing);
void put_empty_frame(struct writer *writer, enum frame type);
void put_refusal(struct writer *writer, enum refusal reason, const char *subject,
                 const char *detail);

// Receives one frame at a time and never reads past it, so the socket can be handed on.
struct inbox {
  uint8_t header[FRAME_HEADER_BYTES];
  size_t received;
  uint8_t *payload;
  size_t capacity;
};

enum receipt { RECEIPT_PENDING, RECEIPT_COMPLETE, RECEIPT_BROKEN };

// The payload stays valid until the next call. Free `inbox->payload` when done.
enum receipt receive_frame(struct inbox *inbox, int fd, enum frame *type, struct reader *payload);
