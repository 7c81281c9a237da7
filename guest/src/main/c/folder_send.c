#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "folders.h"
#include "pattern.h"
#include "transfer.h"

// The entry being sent. Its relative name starts at `name_start`.
static char path[PATH_MAX];
static size_t name_start;

enum { MAX_PATTERNS = 256 };

static const char *patterns[MAX_PATTERNS];  // Of what to leave out.
static uint32_t pattern_count;
static bool entries_only;

int is_child(const struct dirent *entry) {
  return strcmp(entry->d_name, ".") != 0 && strcmp(entry->d_name, "..") != 0;
}

int by_bytes(const struct dirent **left, const struct dirent **right) {
  return strcmp((*left)->d_name, (*right)->d_name);
}

static void append(const char *text) {
  if (strlcat(path, text, sizeof path) < sizeof path) return;
  errno = ENAMETOOLONG;
  fail_with_errno(path);
}

// What is deleted while the folder is on its way is left out.
static void fail_unless_deleted(void) {
  if (errno != ENOENT) fail_with_errno(path);
}

static void send_file(void) {
  int file = open(path, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_NOCTTY);
  if (file < 0) return fail_unless_deleted();
  struct stat status;
  if (fstat(file, &status) == 0 && S_ISREG(status.st_mode)) {
    struct entry entry = entry_of(path + name_start, &status);
    send_entry(&entry);
    if (send_content(file, entry.size, path) < entry.size) {
      fail(REFUSED_BAD_PATH, path, "it shrank while it was being read");
    }
  }
  close(file);
}

static void send_symlink(struct entry *entry) {
  static char target[PATH_MAX];
  ssize_t length = readlink(path, target, sizeof target - 1);
  if (length < 0) return fail_unless_deleted();
  target[length] = '\0';
  entry->link = target;
  send_entry(entry);
}

static bool is_left_out(const struct entry *entry) {
  for (uint32_t i = 0; i < pattern_count; i++) {
    if (pattern_matches(patterns[i], entry->name, entry->kind == ENTRY_FOLDER)) return true;
  }
  return false;
}

static void send_children(struct dirent **children, int count);

static void send_path(void) {
  struct stat status;
  if (lstat(path, &status) < 0) return fail_unless_deleted();
  struct entry entry = entry_of(path + name_start, &status);
  if (is_left_out(&entry)) return;
  if (entry.kind == ENTRY_FILE) return entries_only ? send_entry(&entry) : send_file();
  if (entry.kind == ENTRY_SYMLINK) return send_symlink(&entry);
  if (entry.kind != ENTRY_FOLDER) return;

  struct dirent **children;
  int count = scandir(path, &children, is_child, by_bytes);
  if (count < 0) return fail_unless_deleted();
  send_entry(&entry);
  append("/");
  send_children(children, count);
}

// PATH_MAX bounds the depth of this recursion.
static void send_children(struct dirent **children, int count) {
  size_t folder_length = strlen(path);
  for (int i = 0; i < count; i++) {
    path[folder_length] = '\0';
    append(children[i]->d_name);
    free(children[i]);
    send_path();
  }
  free(children);
}

static void enter(const char *root) {
  if (chdir(root) < 0) fail_with_errno(root);
  append(root);
  if (path[strlen(path) - 1] != '/') append("/");
  name_start = strlen(path);
}

void send_folder(const char *root) {
  struct dirent **children;
  int count = scandir(root, &children, is_child, by_bytes);
  if (count < 0) fail_with_errno(root);
  enter(root);
  send_empty(FRAME_OK);
  send_children(children, count);
}

void send_selection(const char *root, struct reader *request) {
  const char *child = get_text(request);
  pattern_count = get_u32(request);
  if (pattern_count > MAX_PATTERNS) fail(REFUSED_UNSUPPORTED, "", "too many patterns");
  for (uint32_t i = 0; i < pattern_count; i++) patterns[i] = get_text(request);
  entries_only = request->left > 0 && get_u8(request);
  if (request->failed) fail(REFUSED_UNSUPPORTED, "", "malformed selection");
  if (!*child) return send_folder(root);
  enter(root);
  append(child);
  struct stat status;
  if (lstat(path, &status) < 0) fail_with_errno(path);
  send_empty(FRAME_OK);
  send_path();
}
