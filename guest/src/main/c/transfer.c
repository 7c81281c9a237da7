#include "transfer.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <sys/socket.h>
#include <unistd.h>

enum { FLUSH_BYTES = 32 << 10, SEND_AHEAD_BYTES = 1 << 20 };

static struct writer queued;
static struct inbox inbox;

static bool write_all(int fd, const uint8_t *bytes, size_t size) {
  while (size > 0) {
    ssize_t count = write(fd, bytes, size);
    if (count < 0) return false;
    bytes += count;
    size -= (size_t)count;
  }
  return true;
}

void send_queued(void) {
  if (queued.failed || !write_all(SERVER_FD, queued.bytes, queued.size)) exit(1);
  queued.size = 0;
}

noreturn void fail(enum refusal reason, const char *path, const char *detail) {
  put_refusal(&queued, reason, path, detail);
  send_queued();
  exit(1);
}

static enum refusal refusal_for(int error) {
  switch (error) {
    case ENOENT:
      return REFUSED_NO_PATH;
    case EACCES:
    case EPERM:
    case EROFS:
      return REFUSED_FORBIDDEN;
    case EISDIR:
      return REFUSED_NOT_A_FILE;
    case ENOTDIR:
      return REFUSED_NOT_A_FOLDER;
    case ENOSPC:
    case EDQUOT:
    case EFBIG:
      return REFUSED_DISK_FULL;
    case ENOMEM:
    case EMFILE:
    case ENFILE:
      return REFUSED_EXHAUSTED;
    default:
      return REFUSED_BAD_PATH;
  }
}

noreturn void fail_with_errno(const char *path) {
  fail(refusal_for(errno), path, strerror(errno));
}

void require_whole(const struct reader *fields) {
  if (fields->failed) fail(REFUSED_UNSUPPORTED, "", "malformed request");
}

struct entry entry_of(const char *name, const struct stat *status) {
  mode_t mode = status->st_mode;
  return (struct entry){
      .kind = S_ISREG(mode)   ? ENTRY_FILE
              : S_ISDIR(mode) ? ENTRY_FOLDER
              : S_ISLNK(mode) ? ENTRY_SYMLINK
                              : ENTRY_OTHER,
      .mode = mode & 07777,
      .size = status->st_size,
      // A file system may hold times that milliseconds cannot.
      .modified_ms = MIN(MAX(status->st_mtim.tv_sec, INT32_MIN), 1LL << 37) * 1000 +
                     status->st_mtim.tv_nsec / 1000000,
      .name = name,
      .link = "",
  };
}

void send_empty(enum frame type) {
  put_empty_frame(&queued, type);
}

struct writer *begin_sending(enum frame type) {
  begin_frame(&queued, type);
  return &queued;
}

void end_sending(void) {
  end_frame(&queued, 0);
  if (queued.size >= FLUSH_BYTES) send_queued();
}

struct writer *begin_entry(const struct entry *entry) {
  begin_frame(&queued, FRAME_ENTRY);
  put_u8(&queued, (uint8_t)entry->kind);
  put_u32(&queued, entry->mode);
  put_i64(&queued, entry->size);
  put_i64(&queued, entry->modified_ms);
  put_text(&queued, entry->name);
  put_text(&queued, entry->link);
  return &queued;
}

void send_entry(const struct entry *entry) {
  begin_entry(entry);
  end_sending();
}

// Unlike TCP's, a Unix socket's buffer does not grow, and the usual one stalls a download.
static void widen_connection(void) {
  int family = 0;
  getsockopt(SERVER_FD, SOL_SOCKET, SO_DOMAIN, &family, &(socklen_t){sizeof family});
  if (family != AF_UNIX) return;
  setsockopt(SERVER_FD, SOL_SOCKET, SO_SNDBUF, &(int){SEND_AHEAD_BYTES}, sizeof(int));
}

int64_t send_content(int file, int64_t length, const char *path) {
  static uint8_t bytes[DATA_BYTES];
  int64_t sent = 0;
  while (sent < length) {
    ssize_t count = read(file, bytes, (size_t)MIN(length - sent, DATA_BYTES));
    if (count < 0) fail_with_errno(path);
    if (count == 0) break;
    if (sent == 0 && count == DATA_BYTES) widen_connection();
    begin_frame(&queued, FRAME_DATA);
    end_frame(&queued, (size_t)count);
    send_queued();
    if (!write_all(SERVER_FD, bytes, (size_t)count)) exit(1);
    sent += count;
  }
  return sent;
}

noreturn void send_end(void) {
  send_empty(FRAME_END);
  send_queued();
  exit(0);
}

bool receive_next(enum frame wanted, struct reader *payload) {
  send_queued();
  enum frame type;
  if (receive_frame(&inbox, SERVER_FD, &type, payload) != RECEIPT_COMPLETE) exit(1);
  if (type != wanted && type != FRAME_END) fail(REFUSED_UNSUPPORTED, "", "unexpected frame");
  return type == wanted;
}

bool receive_entry(struct entry *entry) {
  struct reader payload;
  if (!receive_next(FRAME_ENTRY, &payload)) return false;
  entry->kind = get_u8(&payload);
  entry->mode = get_u32(&payload) & 07777;
  entry->size = get_i64(&payload);
  entry->modified_ms = get_i64(&payload);
  entry->name = get_text(&payload);
  entry->link = get_text(&payload);
  if (payload.failed) fail(REFUSED_UNSUPPORTED, "", "malformed entry");
  return true;
}

void receive_content(int file, const char *path) {
  struct reader payload;
  while (receive_next(FRAME_DATA, &payload)) {
    if (!write_all(file, payload.next, payload.left)) fail_with_errno(path);
  }
}
