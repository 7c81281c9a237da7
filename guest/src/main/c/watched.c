#include "watched.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/inotify.h>

#include "transfer.h"

enum { MAX_FOLDERS = 32768 };

static const uint32_t EVENTS = IN_CREATE | IN_MODIFY | IN_ATTRIB | IN_DELETE | IN_MOVE |
                               IN_DELETE_SELF | IN_MOVE_SELF | IN_EXCL_UNLINK;

struct folder {
  int descriptor;
  bool absent;
  uint32_t cookie;  // Of the move by which it is absent. Its name is then relative to what moved.
  char *name;
};

static int inotify;
static struct folder *folders;  // By descriptor.
static size_t count;

static noreturn void fail_for_room(void) {
  fail(REFUSED_EXHAUSTED, "", "out of memory");
}

int watched_open(void) {
  folders = calloc(MAX_FOLDERS, sizeof *folders);
  if (!folders) fail_for_room();
  inotify = inotify_init1(IN_NONBLOCK);
  if (inotify < 0) fail(REFUSED_CANNOT_WATCH, "", "the sandbox has used up its inotify instances");
  return inotify;
}

// Where the descriptor is, or belongs.
static size_t position(int descriptor) {
  size_t low = 0;
  for (size_t high = count; low < high;) {
    size_t middle = (low + high) / 2;
    if (folders[middle].descriptor < descriptor) {
      low = middle + 1;
    } else {
      high = middle;
    }
  }
  return low;
}

static struct folder *find(int descriptor) {
  size_t at = position(descriptor);
  return at < count && folders[at].descriptor == descriptor ? &folders[at] : NULL;
}

static struct folder *insert(int descriptor) {
  if (count == MAX_FOLDERS) fail(REFUSED_CANNOT_WATCH, "", "it holds more than 32,768 folders");
  size_t at = position(descriptor);
  memmove(&folders[at + 1], &folders[at], (count++ - at) * sizeof *folders);
  folders[at] = (struct folder){.descriptor = descriptor};
  return &folders[at];
}

static void set_name(struct folder *folder, const char *start, const char *end) {
  char *name;
  if (asprintf(&name, "%s%s", start, end) < 0) fail_for_room();
  free(folder->name);
  folder->name = name;
  folder->absent = false;
}

bool watched_add(const char *path, const char *name) {
  int descriptor = inotify_add_watch(inotify, path, EVENTS | IN_ONLYDIR | IN_DONT_FOLLOW);
  if (descriptor < 0) {
    if (errno == ENOSPC) {
      fail(REFUSED_CANNOT_WATCH, "", "the sandbox has used up its inotify watches");
    }
    if (errno == ENOENT || errno == ENOTDIR) return false;
    fail_with_errno(path);
  }
  struct folder *folder = find(descriptor);
  if (folder && !folder->absent && strcmp(folder->name, name) == 0) return false;
  set_name(folder ? folder : insert(descriptor), name, "");
  return true;
}

const char *watched_name(int descriptor) {
  const struct folder *folder = find(descriptor);
  return folder && !folder->absent ? folder->name : NULL;
}

void watched_forget(int descriptor) {
  struct folder *folder = find(descriptor);
  if (!folder) return;
  free(folder->name);
  count--;
  memmove(folder, folder + 1, (size_t)(&folders[count] - folder) * sizeof *folders);
}

void watched_leave(const char *name, uint32_t cookie) {
  size_t length = strlen(name);
  for (struct folder *folder = folders; folder < &folders[count]; folder++) {
    if (folder->absent || strncmp(folder->name, name, length) != 0) continue;
    set_name(folder, "", folder->name + length);
    folder->absent = true;
    folder->cookie = cookie;
  }
}

void watched_arrive(const char *name, uint32_t cookie) {
  for (struct folder *folder = folders; folder < &folders[count]; folder++) {
    if (folder->absent && folder->cookie == cookie) set_name(folder, name, folder->name);
  }
}

void watched_drop_absent(void) {
  size_t kept = 0;
  for (size_t i = 0; i < count; i++) {
    if (folders[i].absent) {
      inotify_rm_watch(inotify, folders[i].descriptor);
      free(folders[i].name);
    } else {
      folders[kept++] = folders[i];
    }
  }
  count = kept;
}
