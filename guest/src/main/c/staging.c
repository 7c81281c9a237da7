#include "staging.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include "transfer.h"

static char temporary[PATH_MAX];  // Empty while nothing staged has a name.

static void remove_temporary(void) {
  // A file that was given to its final owner may be beyond the user, in a sticky folder.
  if (*temporary && unlink(temporary) < 0 && errno == EPERM && seteuid(0) == 0) {
    unlink(temporary);
    _exit(1);
  }
  *temporary = '\0';
}

void sibling_path(char result[PATH_MAX], const char *path, const char *name) {
  const char *slash = strrchr(path, '/');
  int folder_length = slash && *name != '/' ? (int)(slash + 1 - path) : 0;
  if (snprintf(result, PATH_MAX, "%.*s%s", folder_length, path, name) >= PATH_MAX) {
    *result = '\0';
    errno = ENAMETOOLONG;
    fail_with_errno(path);
  }
}

static const char *name_temporary(const char *path) {
  static bool registered;
  if (!registered) registered = atexit(remove_temporary) == 0;
  struct timespec now;
  clock_gettime(CLOCK_REALTIME, &now);
  char name[64];
  struct stat status;
  // A rename does not tell a watcher whether it replaced something, so the name does.
  const char *purpose = lstat(path, &status) == 0 ? "over" : "new";
  snprintf(name, sizeof name, ".cubby-%s-%d-%ld", purpose, getpid(), now.tv_nsec);
  sibling_path(temporary, path, name);
  return temporary;
}

enum staged staged_kind(const char *name) {
  char purpose[5];
  int length = 0;
  sscanf(name, ".cubby-%4[a-z]-%*[0-9]-%*[0-9]%n", purpose, &length);
  if (length == 0 || name[length]) return STAGED_NOT;
  if (strcmp(purpose, "new") == 0) return STAGED_NEW;
  return strcmp(purpose, "over") == 0 ? STAGED_OVER : STAGED_NOT;
}

static void rename_temporary(const char *path) {
  if (rename(temporary, path) < 0) fail_with_errno(path);
}

int stage_file(const char *path) {
  // A file with no name vanishes even if this process is killed. Overlays have them from
  // Linux 6.10.
  char folder[PATH_MAX];
  sibling_path(folder, path, ".");
  int file = open(folder, O_WRONLY | O_TMPFILE, 0600);
  if (file < 0) file = open(name_temporary(path), O_WRONLY | O_CREAT | O_EXCL, 0600);
  if (file < 0) fail_with_errno(path);
  return file;
}

void name_staged_file(int file, const char *path) {
  if (*temporary) return;
  char self[32];
  snprintf(self, sizeof self, "/proc/self/fd/%d", file);
  if (linkat(AT_FDCWD, self, AT_FDCWD, name_temporary(path), AT_SYMLINK_FOLLOW) < 0) {
    fail_with_errno(path);
  }
}

void commit_file(int file, const char *path) {
  name_staged_file(file, path);
  if (close(file) < 0) fail_with_errno(path);
  rename_temporary(path);
  *temporary = '\0';
}

void place_symlink(const char *target, const char *path) {
  if (symlink(target, name_temporary(path)) < 0) fail_with_errno(path);
  rename_temporary(path);
  *temporary = '\0';
}

void place_hard_link(const char *existing, const char *path) {
  if (link(existing, name_temporary(path)) < 0) fail_with_errno(existing);
  rename_temporary(path);
  // Renaming does nothing if both names are the same file already.
  remove_temporary();
}

void make_parents(const char *path) {
  char folder[PATH_MAX];
  sibling_path(folder, path, "");
  if (access(folder, F_OK) == 0) return;
  for (char *slash = folder; *folder && (slash = strchr(slash + 1, '/'));) {
    *slash = '\0';
    if (mkdir(folder, 0755) < 0 && errno != EEXIST) fail_with_errno(folder);
    *slash = '/';
  }
}
