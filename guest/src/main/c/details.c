#include "details.h"

#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/xattr.h>

#include "account.h"
#include "folders.h"
#include "transfer.h"

enum { MAX_LIST_BYTES = 64 << 10, MAX_ATTRIBUTE_BYTES = 16 << 10 };

// Those that are not text, or for which no room is left, are left out.
static void put_attributes(struct writer *frame, const char *path, const char *prefix) {
  static char names[MAX_LIST_BYTES + 1];
  static char texts[MAX_ATTRIBUTE_BYTES];  // Names and values in turn.
  size_t used = 0;
  uint32_t count = 0;
  ssize_t length = listxattr(path, names, MAX_LIST_BYTES);
  for (const char *name = names; length > 0 && name < names + length; name += strlen(name) + 1) {
    size_t value_start = used + strlen(name) + 1;
    if (strncmp(name, prefix, strlen(prefix)) != 0 || value_start + 2 > sizeof texts) continue;
    char *value = texts + value_start;
    ssize_t size = getxattr(path, name, value, sizeof texts - value_start - 1);
    if (size < 0 || memchr(value, 0, (size_t)size)) continue;
    value[size] = '\0';
    strcpy(texts + used, name);
    used = value_start + (size_t)size + 1;
    count++;
  }
  put_u32(frame, count);
  for (size_t at = 0; at < used; at += strlen(texts + at) + 1) put_text(frame, texts + at);
}

void send_details(const char *path, const char *name, const struct stat *status,
                  const char *prefix) {
  static char link[PATH_MAX];
  struct entry entry = entry_of(name, status);
  struct entry target = entry;
  if (entry.kind == ENTRY_SYMLINK) {
    struct stat followed;
    if (realpath(path, link) && stat(link, &followed) == 0) {
      target = entry_of(name, &followed);
    } else {
      ssize_t length = readlink(path, link, sizeof link - 1);
      link[length < 0 ? 0 : length] = '\0';
    }
    entry.link = link;
  }
  struct writer *frame = begin_entry(&entry);
  put_u8(frame, (uint8_t)target.kind);
  put_u32(frame, target.mode);
  put_text(frame, account_user_name(status->st_uid));
  put_text(frame, account_group_name(status->st_gid));
  put_attributes(frame, path, prefix);
  end_sending();
}

// The entry being sent. Its relative name starts at `name_start`.
static char path[PATH_MAX];
static size_t name_start;

static void append(const char *text) {
  if (strlcat(path, text, sizeof path) < sizeof path) return;
  errno = ENAMETOOLONG;
  fail_with_errno(path);
}

// PATH_MAX bounds the depth of this recursion. What is deleted meanwhile is left out.
static void describe_children(uint32_t depth, const char *prefix) {
  struct dirent **children;
  int count = scandir(path, &children, is_child, by_bytes);
  size_t folder_length = strlen(path);
  if (count < 0 && errno == ENOENT && folder_length > name_start) return;
  if (count < 0) fail_with_errno(path);
  for (int i = 0; i < count; i++) {
    path[folder_length] = '\0';
    append(children[i]->d_name);
    free(children[i]);
    struct stat status;
    if (lstat(path, &status) < 0) {
      if (errno == ENOENT) continue;
      fail_with_errno(path);
    }
    send_details(path, path + name_start, &status, prefix);
    if (depth > 1 && S_ISDIR(status.st_mode)) {
      append("/");
      describe_children(depth - 1, prefix);
    }
  }
  free(children);
}

void describe(const char *root, struct reader *request) {
  uint32_t depth = get_u32(request);
  const char *prefix = get_text(request);
  require_whole(request);
  struct stat status;
  if ((depth == 0 ? lstat(root, &status) : stat(root, &status)) < 0) {
    if (errno == ENOTDIR) errno = ENOENT;  // Nothing exists below a file.
    fail_with_errno(root);
  }
  if (depth == 0) return send_details(root, "", &status, prefix);
  if (!S_ISDIR(status.st_mode)) fail(REFUSED_NOT_A_FOLDER, root, "");
  append(root);
  if (path[strlen(path) - 1] != '/') append("/");
  name_start = strlen(path);
  describe_children(depth, prefix);
}
