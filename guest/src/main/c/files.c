#include "files.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/xattr.h>
#include <unistd.h>

#include "account.h"
#include "arrange.h"
#include "changes.h"
#include "details.h"
#include "folders.h"
#include "helper.h"
#include "reply.h"
#include "root.h"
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

static int open_regular(const char *path, struct stat *status) {
  // Merely opening a device or FIFO has effects, so look first; and again, in case it was swapped.
  if (stat(path, status) < 0) fail_with_errno(path);
  require_regular(status, path);
  int file = open(path, O_RDONLY | O_NONBLOCK | O_NOCTTY);
  if (file < 0 || fstat(file, status) < 0) fail_with_errno(path);
  require_regular(status, path);
  return file;
}

static void send_range(int file, off_t size, const char *path, struct reader *range) {
  int64_t offset = get_i64(range);
  int64_t length = get_i64(range);
  if (offset == 0 || lseek(file, offset, SEEK_SET) >= 0) {
    send_content(file, length, path);
  } else if (offset < size) {
    fail_with_errno(path);
  }
}

static void read_file(const char *path, struct reader *request) {
  struct stat status;
  int file = open_regular(path, &status);
  send_range(file, status.st_size, path, request);
}

// The size and the bytes are those of one file, even if it is replaced in between.
static void open_file(const char *path) {
  struct stat status;
  int file = open_regular(path, &status);
  struct entry entry = entry_of("", &status);
  send_entry(&entry);
  struct reader range;
  if (receive_next(FRAME_RANGE, &range)) send_range(file, status.st_size, path, &range);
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

// Finds where a write lands, and says whether a file is there. If not, it makes the folders above.
static bool prepare_target(char path[PATH_MAX], const char *requested, struct stat *old) {
  follow_links(path, requested);
  if (path[strlen(path) - 1] == '/') fail(REFUSED_NOT_A_FILE, requested, "a folder");
  if (stat(path, old) == 0) {
    require_regular(old, requested);
    return true;
  }
  if (errno != ENOENT) fail_with_errno(requested);
  make_parents(path);
  return false;
}

static void write_file(const char *requested, struct reader *request) {
  uint32_t mode = get_u32(request);
  char path[PATH_MAX];
  struct stat old;
  bool exists = prepare_target(path, requested, &old);
  if (exists) {
    if (faccessat(AT_FDCWD, path, W_OK, AT_EACCESS) < 0) fail_with_errno(requested);
    bool may_change_mode = geteuid() == 0 || geteuid() == old.st_uid;
    if (mode == KEEP_MODE) {
      // As with a write in place, which would clear these.
      mode = old.st_mode & (geteuid() == 0 ? 07777U : 01777U);
    } else if (mode != (old.st_mode & 01777) && !may_change_mode) {
      fail(REFUSED_FORBIDDEN, requested, "only its owner may change its mode");
    }
  } else if (mode == KEEP_MODE) {
    mode = DEFAULT_MODE;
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

static void put_file(const char *requested, struct reader *request) {
  char path[PATH_MAX];
  struct stat old;
  // The file passes to the user, and a change of owner clears the set-id bits.
  mode_t mode = prepare_target(path, requested, &old) ? old.st_mode & 01777 : DEFAULT_MODE;
  int file = stage_file(path);
  for (uint32_t left = get_u32(request); left > 0; left--) {
    const char *name = get_text(request);
    const char *value = get_text(request);
    require_whole(request);
    if (fsetxattr(file, name, value, strlen(value), 0) < 0) fail_with_errno(requested);
  }
  send_empty(FRAME_OK);
  receive_content(file, requested);
  if (fchmod(file, mode) < 0) fail_with_errno(requested);
  commit_file(file, path);
}

static void send_home(const struct account *account) {
  put_text(begin_sending(FRAME_OK), account->home);
  end_sending();
}

static bool has_root_rights(enum frame type) {
  return type >= FRAME_DESCRIBE && type <= FRAME_WATCH;
}

static noreturn void serve(enum frame type, const char *user, const char *path,
                           struct reader *request) {
  fcntl(STDIN_FILENO, F_SETFL, 0);
  offer_to_oom_killer();
  // These two must work whatever has become of /etc/passwd.
  if (type == FRAME_WALK) root_walk(path, request);
  if (type == FRAME_APPLY) root_apply();
  if (type == FRAME_WALK || type == FRAME_APPLY) send_end();
  // The real uid stays root's, so that the user's own processes cannot signal this one.
  struct account account;
  if (!account_find(user, &account) || !account_join_groups(&account) || seteuid(account.uid) < 0) {
    fail(REFUSED_NO_USER, "", "");
  }
  if (has_root_rights(type) && !account_keep_root_rights()) fail_with_errno(path);
  prctl(PR_SET_DUMPABLE, 0);

  if (type == FRAME_STAT) stat_path(path);
  if (type == FRAME_LIST) list_folder(path);
  if (type == FRAME_READ) read_file(path, request);
  if (type == FRAME_WRITE) write_file(path, request);
  if (type == FRAME_READ_TREE) send_folder(path);
  if (type == FRAME_WRITE_TREE) receive_folder(path);
  if (type == FRAME_READ_SELECTION) send_selection(path, request);
  if (type == FRAME_REMOVE) remove_path(path);
  if (type == FRAME_HOME) send_home(&account);
  if (type == FRAME_DESCRIBE) describe(path, request);
  if (type == FRAME_OPEN) open_file(path);
  if (type == FRAME_PUT) put_file(path, request);
  if (type == FRAME_MAKE_FOLDER) make_folder(path);
  if (type == FRAME_MOVE) move_path(path, request);
  if (type == FRAME_WATCH) send_changes(path, request);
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
