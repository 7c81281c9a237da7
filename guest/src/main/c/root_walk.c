#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <sys/xattr.h>
#include <time.h>
#include <unistd.h>

#include "folders.h"
#include "root.h"
#include "transfer.h"
#include "usage.h"

enum { MAX_EXCLUDED = 32, MAX_NAME_BYTES = 4090, MAX_RUNS = 4096, MAX_XATTR_BYTES = 64 << 10 };

enum walk_mode { WALK_ALL = 0, WALK_ONE = 1, WALK_MEASURE = 2 };

struct run {
  int64_t offset, length;
};

static struct timespec marked;

static char path[PATH_MAX + NAME_MAX + 1];
static enum walk_mode mode;
static const char *excluded[MAX_EXCLUDED];
static uint32_t excluded_count;
static dev_t root_device;
static int64_t changed_bytes;

// Files are stamped by the coarse clock, which lags.
void root_mark_time(void) {
  clock_gettime(CLOCK_REALTIME_COARSE, &marked);
}

bool root_is_changed(const struct stat *status) {
  return status->st_ctim.tv_sec != marked.tv_sec ? status->st_ctim.tv_sec > marked.tv_sec
                                                 : status->st_ctim.tv_nsec >= marked.tv_nsec;
}

// What is deleted or replaced while the walk passes is left out.
static void fail_unless_gone(void) {
  if (errno != ENOENT && errno != ENOTDIR && errno != ELOOP && errno != EINVAL) {
    fail_with_errno(path);
  }
}

static enum item_type type_of(mode_t bits) {
  return S_ISREG(bits)    ? ITEM_FILE
         : S_ISDIR(bits)  ? ITEM_FOLDER
         : S_ISLNK(bits)  ? ITEM_SYMLINK
         : S_ISFIFO(bits) ? ITEM_FIFO
                          : ITEM_DEVICE;
}

static struct writer *begin_item(enum item_type type, const struct stat *status, const char *target,
                                 bool in_full) {
  struct writer *item = begin_sending(FRAME_ITEM);
  put_u8(item, (uint8_t)type);
  put_text(item, path + 1);
  put_text(item, target);
  put_u32(item, status->st_mode & 07777);
  put_u32(item, status->st_uid);
  put_u32(item, status->st_gid);
  put_i64(item, status->st_mtim.tv_sec);
  put_u32(item, (uint32_t)status->st_mtim.tv_nsec);
  put_i64(item, type == ITEM_FILE ? status->st_size : 0);
  put_u8(item, in_full);
  return item;
}

// Ends with an empty name, and then whether some did not fit.
static void put_xattrs(struct writer *item) {
  static char names[MAX_XATTR_BYTES];
  static uint8_t value[MAX_XATTR_BYTES];
  ssize_t length = llistxattr(path, names, sizeof names);
  bool left_out = length < 0 && errno == ERANGE;
  ssize_t room = MAX_XATTR_BYTES;
  for (const char *name = names; name < names + MAX(length, 0); name += strlen(name) + 1) {
    ssize_t size = lgetxattr(path, name, value, sizeof value);
    left_out |= size >= room;
    if (size < 0 || size >= room) continue;
    room -= size + 4;
    put_text(item, name);
    put_u32(item, (uint32_t)size);
    put_bytes(item, value, (size_t)size);
  }
  put_text(item, "");
  put_u8(item, left_out);
}

// The parts of a file that are no holes. The last takes in all the rest, if there are too many.
static uint32_t find_runs(int file, const struct stat *status, struct run *runs) {
  uint32_t count = 0;
  bool sparse = status->st_blocks * 512 < status->st_size;
  for (off_t at = 0; at < status->st_size; count++) {
    off_t start = sparse ? lseek(file, at, SEEK_DATA) : at;
    if (start >= status->st_size || (start < 0 && errno == ENXIO)) break;
    start = MAX(start, at);
    off_t end = sparse && count + 1 < MAX_RUNS ? lseek(file, start, SEEK_HOLE) : -1;
    at = end > start ? MIN(end, status->st_size) : status->st_size;
    runs[count] = (struct run){start, at - start};
  }
  return count;
}

static void send_in_full(const struct stat *status, const char *target, int file) {
  static struct run runs[MAX_RUNS];
  uint32_t count = file < 0 ? 0 : find_runs(file, status, runs);
  struct writer *item = begin_item(type_of(status->st_mode), status, target, true);
  put_xattrs(item);
  put_u32(item, count);
  for (uint32_t i = 0; i < count; i++) {
    put_i64(item, runs[i].offset);
    put_i64(item, runs[i].length);
  }
  put_i64(item, status->st_nlink > 1 && !S_ISDIR(status->st_mode) ? (int64_t)status->st_ino : 0);
  end_sending();
  // A file that shrinks meanwhile ends early, and the server fills it up with zeros.
  for (uint32_t i = 0; i < count; i++) {
    if (lseek(file, runs[i].offset, SEEK_SET) < 0) fail_with_errno(path);
    if (send_content(file, runs[i].length, path) < runs[i].length) break;
  }
  if (count > 0) send_empty(FRAME_END);
}

// Returns whether it was still there.
static bool send_item(struct stat *status) {
  static char target[PATH_MAX];
  ssize_t length = S_ISLNK(status->st_mode) ? readlink(path, target, sizeof target - 1) : 0;
  if (length < 0) return fail_unless_gone(), false;
  target[length] = '\0';
  // A folder always, since a layer must hold those above what has changed.
  if (mode == WALK_ALL && !root_is_changed(status) && !S_ISDIR(status->st_mode)) {
    begin_item(type_of(status->st_mode), status, target, false);
    end_sending();
  } else if (S_ISREG(status->st_mode)) {
    int file = open(path, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_NOCTTY);
    if (file < 0) return fail_unless_gone(), false;
    if (fstat(file, status) == 0 && S_ISREG(status->st_mode)) send_in_full(status, "", file);
    close(file);
  } else {
    send_in_full(status, target, -1);
  }
  return true;
}

// Each name of a file bears its share.
static void measure(const struct stat *status) {
  int64_t names = S_ISDIR(status->st_mode) ? 1 : MAX((int64_t)status->st_nlink, 1);
  if (root_is_changed(status)) changed_bytes += status->st_blocks * 512 / names;
}

static bool is_excluded(void) {
  for (uint32_t i = 0; i < excluded_count; i++) {
    if (strcmp(excluded[i], path + 1) == 0) return true;
  }
  return false;
}

static void visit(void);

// MAX_NAME_BYTES bounds the depth of this recursion.
static void visit_children(void) {
  struct dirent **children;
  int count = scandir(path, &children, is_child, by_bytes);
  if (count < 0) return fail_unless_gone();
  char *end = path + strlen(path);
  if (end > path + 1) *end++ = '/';
  for (int i = 0; i < count; i++) {
    strcpy(end, children[i]->d_name);
    free(children[i]);
    visit();
  }
  free(children);
}

static void visit(void) {
  struct stat status = {0};
  if (strlen(path + 1) > MAX_NAME_BYTES) {
    if (mode == WALK_MEASURE) return;
    begin_item(ITEM_TOO_LONG, &status, "", false);
    return end_sending();
  }
  if (is_excluded()) return;
  if (lstat(path, &status) < 0) return fail_unless_gone();
  if (mode == WALK_MEASURE) {
    measure(&status);
  } else if (!send_item(&status)) {
    return;
  }
  // gVisor mounts a tmpfs over an empty /tmp.
  bool own =
      status.st_dev == root_device || strncmp(path, "/tmp/", 5) == 0 || strcmp(path, "/tmp") == 0;
  if (mode != WALK_ONE && S_ISDIR(status.st_mode) && own) visit_children();
}

void root_walk(const char *start, struct reader *request) {
  mode = get_u8(request);
  excluded_count = get_u32(request);
  if (excluded_count > MAX_EXCLUDED) fail(REFUSED_UNSUPPORTED, "", "too many exclusions");
  for (uint32_t i = 0; i < excluded_count; i++) excluded[i] = get_text(request);
  require_whole(request);
  struct stat root;
  if (stat("/", &root) < 0) fail_with_errno("/");
  root_device = root.st_dev;
  strlcpy(path, start, PATH_MAX);
  visit();
  if (mode == WALK_MEASURE) {
    put_i64(begin_sending(FRAME_OK), changed_bytes);
    end_sending();
  }
  usage_excuse_helper();
}
