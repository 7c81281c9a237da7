#include "changes.h"

#include <errno.h>
#include <limits.h>
#include <poll.h>
#include <stdalign.h>
#include <stdlib.h>
#include <string.h>
#include <sys/inotify.h>
#include <sys/ioctl.h>

#include "details.h"
#include "folders.h"
#include "staging.h"
#include "transfer.h"
#include "watched.h"

// The second half of a move follows the first at once, though others' events may come between.
enum { MOVE_PATIENCE_MS = 100, REMEMBERED_MOVES = 64 };

// What a change is about. Its relative name starts at `name_start`. The helper does not enter the
// folder, since the kernel reports the removal of one only when nothing uses it.
static char path[PATH_MAX];
static size_t name_start;

static bool recursive;
static bool detailed;
static const char *prefix;
static bool folders_left;

static struct staged_move {
  uint32_t cookie;
  enum staged kind;
} staged_moves[REMEMBERED_MOVES];

static void append(const char *text) {
  if (strlcat(path, text, sizeof path) < sizeof path) return;
  fail(REFUSED_CANNOT_WATCH, "", "a path in it is longer than 4,095 bytes");
}

static void report(enum change change) {
  const char *name = path[name_start] ? path + name_start : ".";
  struct stat status;
  bool gone = change == CHANGE_REMOVE || change == CHANGE_RENAME;
  bool with_details = detailed && !gone && lstat(path, &status) == 0;
  struct writer *frame = begin_sending(FRAME_CHANGE);
  put_u8(frame, (uint8_t)change);
  put_text(frame, name);
  put_u8(frame, with_details);
  end_sending();
  if (with_details) send_details(path, "", &status, prefix);
}

static void watch_subfolder(bool is_new);

// What was put in a new folder before its watch began has no event, and is reported from here.
// PATH_MAX bounds the depth of this recursion.
static void visit_children(bool is_new) {
  struct dirent **children;
  int count = scandir(path, &children, is_child, by_bytes);
  if (count < 0 && (errno == ENOENT || errno == ENOTDIR)) return;
  if (count < 0) fail_with_errno(path);
  size_t folder_length = strlen(path);
  for (int i = 0; i < count; i++) {
    path[folder_length] = '\0';
    append(children[i]->d_name);
    bool skipped = staged_kind(children[i]->d_name) != STAGED_NOT ||
                   (!is_new && children[i]->d_type == DT_REG);
    free(children[i]);
    struct stat status;
    if (skipped || lstat(path, &status) < 0) continue;
    if (is_new) report(CHANGE_CREATE);
    if (is_new && S_ISREG(status.st_mode) && status.st_size > 0) report(CHANGE_WRITE);
    if (S_ISDIR(status.st_mode)) watch_subfolder(is_new);
  }
  free(children);
}

static void watch_subfolder(bool is_new) {
  // With its final slash, a path would be followed if a link had taken the folder's place.
  static char bare[PATH_MAX];
  strcpy(bare, path);
  append("/");
  if (watched_add(bare, path + name_start)) visit_children(is_new);
}

// The kernel calls a file that was made with no name by a number, also after it has been given one.
static bool is_nameless(const char *name) {
  struct stat status;
  return *name == '#' && !name[1 + strspn(name + 1, "0123456789")] && lstat(path, &status) < 0;
}

static void remember_staged_move(uint32_t cookie, enum staged kind) {
  static size_t next;
  staged_moves[next++ % REMEMBERED_MOVES] = (struct staged_move){cookie, kind};
}

// A file helper's atomic write is reported as one in place would be.
static void report_arrival(uint32_t cookie) {
  enum staged kind = STAGED_NOT;
  for (size_t i = 0; i < REMEMBERED_MOVES; i++) {
    if (staged_moves[i].cookie == cookie) kind = staged_moves[i].kind;
  }
  if (kind != STAGED_OVER) report(CHANGE_CREATE);
  if (kind != STAGED_NOT) report(CHANGE_WRITE);
}

static void follow_subfolder(const struct inotify_event *event) {
  if (event->mask & IN_MOVE) {
    size_t length = strlen(path);
    append("/");
    if (event->mask & IN_MOVED_FROM) {
      watched_leave(path + name_start, event->cookie);
      folders_left = true;
    } else {
      watched_arrive(path + name_start, event->cookie);
    }
    path[length] = '\0';
  }
  if (event->mask & (IN_CREATE | IN_MOVED_TO)) watch_subfolder(true);
}

static void handle_child(const struct inotify_event *event) {
  uint32_t mask = event->mask;
  enum staged staged = staged_kind(event->name);
  if (staged != STAGED_NOT) {
    if (mask & IN_MOVED_FROM) remember_staged_move(event->cookie, staged);
    return;
  }
  append(event->name);
  if ((mask & (IN_MODIFY | IN_ATTRIB)) && is_nameless(event->name)) return;
  if (mask & IN_CREATE) report(CHANGE_CREATE);
  if (mask & IN_MOVED_TO) report_arrival(event->cookie);
  if (mask & IN_MODIFY) report(CHANGE_WRITE);
  if (mask & IN_ATTRIB) report(CHANGE_ATTRIBUTES);
  if (mask & IN_MOVED_FROM) report(CHANGE_RENAME);
  if (mask & IN_DELETE) report(CHANGE_REMOVE);
  if (recursive && (mask & IN_ISDIR)) follow_subfolder(event);
}

static void handle_top(uint32_t mask) {
  if (mask & IN_ATTRIB) report(CHANGE_ATTRIBUTES);
  if (mask & IN_DELETE_SELF) report(CHANGE_REMOVE);
  if (mask & IN_MOVE_SELF) {
    report(CHANGE_RENAME);
    watched_leave("", 0);
    watched_drop_absent();
  }
}

static void handle(const struct inotify_event *event) {
  if (event->mask & IN_Q_OVERFLOW) {
    fail(REFUSED_CANNOT_WATCH, "", "changes came faster than they were read, and some were lost");
  }
  if (event->mask & IN_IGNORED) return watched_forget(event->wd);
  const char *folder = watched_name(event->wd);
  if (!folder) return;
  path[name_start] = '\0';
  append(folder);
  if (event->len > 0) {
    handle_child(event);
  } else if (!*folder) {
    // Any other folder is reported by the one that holds it.
    handle_top(event->mask);
  }
}

// Only as many as are waiting now, so that a busy folder cannot keep the server waiting.
static void handle_waiting(int inotify) {
  static alignas(struct inotify_event) char events[32 << 10];
  int waiting = 0;
  ioctl(inotify, FIONREAD, &waiting);
  for (ssize_t size; waiting > 0 && (size = read(inotify, events, sizeof events)) > 0;) {
    waiting -= (int)size;
    for (const char *next = events; next < events + size;) {
      const struct inotify_event *event = (const void *)next;
      handle(event);
      next += sizeof *event + event->len;
    }
  }
}

static int begin_watching(const char *root) {
  struct stat status;
  if (!realpath(root, path) || stat(path, &status) < 0) fail_with_errno(root);
  if (!S_ISDIR(status.st_mode)) fail(REFUSED_NOT_A_FOLDER, root, "");
  if (strcmp(path, "/") != 0) append("/");
  name_start = strlen(path);
  int inotify = watched_open();
  if (!watched_add(path, "")) fail(REFUSED_NO_PATH, root, "");
  if (recursive) visit_children(false);
  return inotify;
}

void send_changes(const char *root, struct reader *request) {
  recursive = get_u8(request);
  detailed = get_u8(request);
  prefix = get_text(request);
  require_whole(request);
  int inotify = begin_watching(root);
  send_empty(FRAME_OK);
  for (;;) {
    send_queued();
    struct pollfd ready[] = {{inotify, POLLIN, 0}, {SERVER_FD, POLLIN, 0}};
    if (poll(ready, 2, folders_left ? MOVE_PATIENCE_MS : -1) == 0) {
      watched_drop_absent();
      folders_left = false;
    }
    struct reader unused;
    bool asked = ready[1].revents != 0;
    if (asked && !receive_next(FRAME_CATCH_UP, &unused)) return;
    handle_waiting(inotify);
    if (asked) send_empty(FRAME_OK);
  }
}
