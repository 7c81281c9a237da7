// A file helper's conversation with the server, on its standard input. Everything here blocks, and
// any failure ends the helper.
#pragma once

#include <stdnoreturn.h>
#include <sys/stat.h>
#include <unistd.h>

#include "wire.h"

enum { SERVER_FD = STDIN_FILENO };

struct entry {
  enum entry_kind kind;
  mode_t mode;
  int64_t size;
  int64_t modified_ms;
  const char *name;
  const char *link;  // Empty unless it is a link.
};

struct entry entry_of(const char *name, const struct stat *status);

// Frames are queued, and leave when enough have gathered or before the helper waits or exits.
void send_empty(enum frame type);
void send_entry(const struct entry *entry);
// Each begins a frame, to which the caller adds fields until `end_sending`.
struct writer *begin_sending(enum frame type);
struct writer *begin_entry(const struct entry *entry);
void end_sending(void);
void send_queued(void);
// Sends up to `length` bytes from the file's position, and returns how many there were.
int64_t send_content(int file, int64_t length, const char *path);
noreturn void send_end(void);

// False at the end of a run of `wanted` frames.
bool receive_next(enum frame wanted, struct reader *payload);
// The next entry, valid until the next receive; false at the end.
bool receive_entry(struct entry *entry);
// Writes data frames to the file until their end.
void receive_content(int file, const char *path);

// Refuses the request. These leave through exit(3), so that its handlers can clean up.
noreturn void fail(enum refusal reason, const char *path, const char *detail);
noreturn void fail_with_errno(const char *path);
// Refuses unless every field that was read was there.
void require_whole(const struct reader *fields);
