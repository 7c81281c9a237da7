#include "files.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/prctl.h>
#include <unistd.h>

#include "account.h"
#include "folders.h"
#include "helper.h"
#include "reply.h"
#include "staging.h"
#include "transfer.h"

enum { MAX_LINKS_FOLLOWED = 40, DEFAULT_MODE = 0644 };

static const uint32_t KEEP_MODE = UINT32_MAX;

static void require_regular(const struct stat *status, const char *path) {
  if (S_ISREG(status->st_mode)) return;
  fail(REFUSED_NOT_A_FILE, path, S_ISDIR(status->st_mode) ? "a folder" : "a special file");
}

static void stat_path(const char *path) {
  struct stat status;
  if (stat(path, &status) < 0) fail_with_errno(path);
  struct entry entry = entry_of("", &status);
  send_entry(&entry);
}

static void list_folder(const char *path) {
  DIR *folder = opendir(path);
  if (!folder) fail_with_errno(path);
  for (const struct dirent *found; (found = readdir(folder));) {
    if (!is_child(found)) continue;
    struct stat status;
    if (fstatat(dirfd(folder), found->d_name, &status, AT_SYMLINK_NOFOLLOW) == 0) {
      struct entry entry = entry_of(found->d_name, &status);
      send_entry(&entry);
    } else if (errno != ENOENT) {
      fail_with_errno(path);
    }
  }
}

static void read_file(const char *path, struct reader *request) {
  int64_t offset = get_i64(request);
  int64_t length = get_i64(request);
  // Merely opening a device or FIFO has effects, so look first; and again, in case it was swapped.
  struct stat status;
  if (stat(path, &status) < 0) fail_with_errno(path);
  require_regular(&status, path);
  int file = open(path, O_RDONLY | O_NONBLOCK | O_NOCTTY);
  if (file < 0 || fstat(file, &status) < 0) fail_with_errno(path);
  require_regular(&status, path);
  if (offset == 0 || lseek(file, offset, SEEK_SET) >= 0) {
    send_content(file, length, path);
  } else if (offset < status.st_size) {
    fail_with_errno(path);
  }
}

// Unlike realpath(3), this also follows a link to a file that does not exist yet.
static void follow_links(char result[PATH_MAX], const char *path) {
  sibling_path(result, "", path);
  for (int i = 0; i < MAX_LINKS_FOLLOWED; i++) {
    char target[PATH_MAX];
    ssize_t length = readlink(result, target, sizeof target - 1);
    if (length < 0) return;
    target[length] = '\0';
    char next[PATH_MAX];
    sibling_path(next, result, target);
    strcpy(result, next);
  }
  errno = ELOOP;
  fail_with_errno(path);
}

// A user who may write to another's file may not give the replacement away, so root does that.
static bool set_owner_and_mode(int file, const struct stat *old, mode_t mode) {
  uid_t user = geteuid();
  return seteuid(0) == 0 && fchown(file, old->st_uid, old->st_gid) == 0 &&
         fchmod(file, mode) == 0 && seteuid(user) == 0;
}

static void write_file(const char *requested, struct reader *request) {
  uint32_t mode = get_u32(request);
  char path[PATH_MAX];
  follow_links(path, requested);
  if (path[strlen(path) - 1] == '/') fail(REFUSED_NOT_A_FILE, requested, "a folder");
  struct stat old;
  bool exists = stat(path, &old) == 0;
  if (exists) {
    require_regular(&old, requested);
    if (faccessat(AT_FDCWD, path, W_OK, AT_EACCESS) < 0) fail_with_errno(requested);
    bool may_change_mode = geteuid() == 0 || geteuid() == old.st_uid;
    if (mode == KEEP_MODE) {
      // As with a write in place, which would clear these.
      mode = old.st_mode & (geteuid() == 0 ? 07777U : 01777U);
    } else if (mode != (old.st_mode & 01777) && !may_change_mode) {
      fail(REFUSED_FORBIDDEN, requested, "only its owner may change its mode");
    }
  } else if (errno == ENOENT) {
    make_parents(path);
    if (mode == KEEP_MODE) mode = DEFAULT_MODE;
  } else {
    fail_with_errno(requested);
  }

  int file = stage_file(path);
  send_empty(FRAME_OK);
  receive_content(file, requested);
  name_staged_file(file, path);
  if (exists ? !set_owner_and_mode(file, &old, mode) : fchmod(file, mode) < 0) {
    fail_with_errno(requested);
  }
  commit_file(file, path);
}

static noreturn void serve(enum frame type, const char *user, const char *path,
                           struct reader *request) {
  fcntl(STDIN_FILENO, F_SETFL, 0);
  offer_to_oom_killer();
  // The real uid stays root's, so that the user's own processes cannot signal this one.
  struct account account;
  if (!account_find(user, &account) || !account_join_groups(&account) || seteuid(account.uid) < 0) {
    fail(REFUSED_NO_USER, "", "");
  }
  prctl(PR_SET_DUMPABLE, 0);

  if (type == FRAME_STAT) stat_path(path);
  if (type == FRAME_LIST) list_folder(path);
  if (type == FRAME_READ) read_file(path, request);
  if (type == FRAME_WRITE) write_file(path, request);
  if (type == FRAME_READ_TREE) send_folder(path);
  if (type == FRAME_WRITE_TREE) receive_folder(path);
  if (type == FRAME_READ_SELECTION) send_selection(path, request);
  if (type == FRAME_REMOVE) remove_path(path);
  send_end();
}

void handle_files(int fd, enum frame type, struct reader *request) {
  const char *user = get_text(request);
  const char *path = get_text(request);
  if (request->failed || *path != '/') return refuse_malformed(fd);
  pid_t helper = helper_fork(&fd, 1);
  if (helper < 0) return refuse(fd, REFUSED_EXHAUSTED, strerror(errno));
  if (helper == 0) serve(type, user, path, request);
  close(fd);
}
