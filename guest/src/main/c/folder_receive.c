#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "folders.h"
#include "staging.h"
#include "transfer.h"

// A folder gets its mode and time last: writing into it changes the one, and may need the other.
struct unfinished {
  struct unfinished *next;
  mode_t mode;
  int64_t modified_ms;
  char path[];
};

static char root[PATH_MAX];  // Without links, and ending in a slash.
static struct unfinished *unfinished;
static char entered[PATH_MAX];  // The last folder that was found to lie inside the root.

static void set_time(int fd, const char *path, int64_t modified_ms) {
  int64_t milliseconds = (modified_ms % 1000 + 1000) % 1000;
  struct timespec times[2] = {
      {.tv_nsec = UTIME_OMIT},
      {.tv_sec = modified_ms / 1000 - (modified_ms % 1000 < 0), .tv_nsec = milliseconds * 1000000},
  };
  if (path) {
    utimensat(fd, path, times, AT_SYMLINK_NOFOLLOW);
  } else {
    futimens(fd, times);
  }
}

static bool leads_inside(const char *link) {
  char target[PATH_MAX + 1];
  return realpath(link, target) && strncmp(strcat(target, "/"), root, strlen(root)) == 0;
}

// Makes a folder if it is missing. A link may stand in for it, if that stays inside the root.
static void require_folder(const char *path) {
  struct stat status;
  if (lstat(path, &status) < 0) {
    if (errno != ENOENT || (mkdir(path, 0755) < 0 && errno != EEXIST)) fail_with_errno(path);
    return;
  }
  if (S_ISLNK(status.st_mode) && !leads_inside(path)) fail(REFUSED_LEAVES_FOLDER, path, "");
  if (stat(path, &status) < 0) fail_with_errno(path);
  if (!S_ISDIR(status.st_mode)) fail(REFUSED_NOT_A_FOLDER, path, "");
}

// Writes the full path of `name`, which the server has cleared of `..`, and makes its parents.
static void locate(char path[PATH_MAX], const char *name) {
  sibling_path(path, root, name);
  char folder[PATH_MAX];
  sibling_path(folder, path, "");
  if (strcmp(folder, entered) == 0) return;
  for (char *slash = folder + strlen(root); (slash = strchr(slash, '/')); *slash++ = '/') {
    *slash = '\0';
    require_folder(folder);
  }
  strcpy(entered, folder);
}

static void receive_file(const struct entry *entry, const char *path) {
  int file = stage_file(path);
  receive_content(file, path);
  name_staged_file(file, path);
  if (fchmod(file, entry->mode) < 0) fail_with_errno(path);
  set_time(file, NULL, entry->modified_ms);
  commit_file(file, path);
}

static void receive_subfolder(const struct entry *entry, const char *path) {
  require_folder(path);
  struct unfinished *folder = malloc(sizeof *folder + strlen(path) + 1);
  if (!folder) fail_with_errno(path);
  *folder = (struct unfinished){unfinished, entry->mode, entry->modified_ms};
  strcpy(folder->path, path);
  unfinished = folder;
  // An earlier copy of the same archive may have left it read-only.
  chmod(path, entry->mode | S_IRWXU);
}

static void receive_link(const struct entry *entry, const char *path) {
  if (entry->kind == ENTRY_SYMLINK) {
    place_symlink(entry->link, path);
    set_time(AT_FDCWD, path, entry->modified_ms);
  } else {
    char existing[PATH_MAX];
    locate(existing, entry->link);
    place_hard_link(existing, path);
  }
  // It may have replaced a link on the way to that folder.
  *entered = '\0';
}

// The user may write into a folder without owning it, so a failure here is none.
static void finish_folders(void) {
  for (const struct unfinished *folder = unfinished; folder; folder = folder->next) {
    if (!leads_inside(folder->path)) continue;
    set_time(AT_FDCWD, folder->path, folder->modified_ms);
    chmod(folder->path, folder->mode);
  }
}

static void enter_root(const char *requested) {
  char inside[PATH_MAX + 1];
  sibling_path(inside, "", requested);
  make_parents(strcat(inside, "/"));
  if (chdir(requested) < 0 || !getcwd(root, sizeof root - 1)) fail_with_errno(requested);
  if (strcmp(root, "/") != 0) strcat(root, "/");
}

void receive_folder(const char *requested) {
  enter_root(requested);
  send_empty(FRAME_OK);
  struct entry entry;
  while (receive_entry(&entry)) {
    char path[PATH_MAX];
    locate(path, entry.name);
    if (entry.kind == ENTRY_FILE) {
      receive_file(&entry, path);
    } else if (entry.kind == ENTRY_FOLDER) {
      receive_subfolder(&entry, path);
    } else {
      receive_link(&entry, path);
    }
  }
  finish_folders();
}
