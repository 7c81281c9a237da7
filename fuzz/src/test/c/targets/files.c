// A file helper's whole conversation, in a root of its own. It must end, answer in whole frames,
// leave no temporary file, and keep a folder that it receives inside that folder.
//
// An input is frames whose length is one byte. The first is the request.
#include <fcntl.h>
#include <ftw.h>
#include <sanitizer/common_interface_defs.h>
#include <sched.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/mount.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <sys/xattr.h>
#include <unistd.h>

#include "files.h"
#include "harness.h"
#include "root.h"
#include "transfer.h"

enum { PATIENCE_SECONDS = 20, PASSED = 42 };

// libFuzzer's counters, which a child hands back through shared memory. A rehearsal has none.
static uint8_t *counters, *shared_counters;
static size_t counter_count;

static const char *const OUTSIDE[] = {"/", "/out", "/out/file", "/etc", "/etc/passwd"};
enum { OUTSIDE_COUNT = sizeof OUTSIDE / sizeof *OUTSIDE };
static struct stat outside_before[OUTSIDE_COUNT];

static bool stays_inside;
static bool names_a_temporary;
static int server;

__attribute__((weak)) void __real___sanitizer_cov_8bit_counters_init(uint8_t *start, uint8_t *end);
void __wrap___sanitizer_cov_8bit_counters_init(uint8_t *start, uint8_t *end) {
  counters = start;
  counter_count = (size_t)(end - start);
  __real___sanitizer_cov_8bit_counters_init(start, end);
}

static void copy_counters(uint8_t *to, const uint8_t *from) {
  if (counter_count > 0) memcpy(to, from, counter_count);
}

static void put_file(const char *path, const char *text) {
  int fd = creat(path, 0666);
  check(fd >= 0 && write(fd, text, strlen(text)) >= 0 && close(fd) == 0, "a file can be made");
}

static void enter_new_root(void) {
  const char *folder = getenv("TMPDIR");
  check(folder && unshare(CLONE_NEWNS) == 0 &&
            mount("root", folder, "tmpfs", MS_NODEV, "size=1m,nr_inodes=512") == 0 &&
            chroot(folder) == 0 && chdir("/") == 0,
        "a root can be made");
  umask(0);
  check(!mkdir("/etc", 0755) && !mkdir("/out", 0777) && !mkdir("/w", 0777) &&
            !mkdir("/w/d", 0777) && !symlink("../out", "/w/l") && !mkfifo("/w/p", 0666),
        "a tree can be made");
  put_file("/etc/passwd", "u:x:1000:1000::/w:/bin/sh\n");
  put_file("/out/file", "outside");
  put_file("/w/d/f", "inside");
  setxattr("/w/d/f", "user.a", "b", 1, 0);
  // A time that no change can leave as it is, however coarse the clock.
  for (int i = 0; i < OUTSIDE_COUNT; i++) {
    utimensat(AT_FDCWD, OUTSIDE[i], (struct timespec[]){{1, 0}, {1, 0}}, 0);
    lstat(OUTSIDE[i], &outside_before[i]);
  }
}

static void check_outside(void) {
  for (int i = 0; i < OUTSIDE_COUNT; i++) {
    struct stat now, *before = &outside_before[i];
    check(lstat(OUTSIDE[i], &now) == 0 && now.st_ino == before->st_ino &&
              now.st_mode == before->st_mode && now.st_nlink == before->st_nlink &&
              now.st_mtime == before->st_mtime,
          "nothing outside the folder changes");
  }
}

static int check_name(const char *path, const struct stat *status, int kind, struct FTW *place) {
  (void)status, (void)kind;
  check(strncmp(path + place->base, ".cubby-", 7) != 0, "no temporary file is left");
  return 0;
}

// The helper leaves through exit(3), and its own handlers run before this one.
static void judge(void) {
  copy_counters(shared_counters, counters);
  struct writer answer = {0};
  read_waiting(server, &answer);
  if (answer.size < DATA_BYTES / 2) check_frames(answer.bytes, answer.size);
  seteuid(0);
  if (stays_inside) check_outside();
  if (!names_a_temporary) nftw("/", check_name, 16, FTW_PHYS);
  _exit(PASSED);
}

// The child is the helper already.
pid_t __wrap_helper_fork(const int *fds, int count) {
  (void)count;
  dup2(*fds, SERVER_FD);
  return 0;
}

// Nobody reads meanwhile, so a long answer ends as it does when the server hangs up.
ssize_t __real_write(int fd, const void *bytes, size_t size);
ssize_t __wrap_write(int fd, const void *bytes, size_t size) {
  return fd == SERVER_FD ? send(fd, bytes, size, MSG_DONTWAIT) : __real_write(fd, bytes, size);
}

// As TarUnpacker.relative leaves it.
static bool is_cleared(const char *name) {
  for (;; name++) {
    size_t length = strcspn(name, "/");
    if (length <= 2 && strspn(name, ".") >= length) return false;
    if (!*(name += length)) return true;
  }
}

static bool has_cleared_names(struct reader entry) {
  uint8_t kind = get_u8(&entry);
  get_bytes(&entry, 4 + 8 + 8);
  return is_cleared(get_text(&entry)) && (kind <= ENTRY_SYMLINK || is_cleared(get_text(&entry)));
}

static void send_rest(struct reader *input) {
  struct writer frames = {0};
  while (input->left > 0) {
    enum frame type = get_u8(input);
    struct reader fields = take(input, get_u8(input));
    if (type == FRAME_ENTRY) stays_inside &= has_cleared_names(fields);
    begin_frame(&frames, type);
    put_bytes(&frames, fields.next, fields.left);
    end_frame(&frames, 0);
  }
  if (frames.size > 0) write(server, frames.bytes, frames.size);
  shutdown(server, SHUT_WR);
}

static noreturn void be_the_helper(struct reader *input) {
  __sanitizer_set_death_callback(NULL);
  signal(SIGABRT, SIG_DFL);
  signal(SIGALRM, SIG_DFL);
  alarm(PATIENCE_SECONDS);
  enter_new_root();
  int ends[2];
  check(socketpair(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK, 0, ends) == 0, "a socket can be made");
  server = ends[1];

  names_a_temporary = memmem(input->next, input->left, ".cubby-", 7);
  enum frame type =
      FRAME_STAT + (uint8_t)(get_u8(input) - FRAME_STAT) % (FRAME_APPLY + 1 - FRAME_STAT);
  struct reader fields = take(input, get_u8(input));
  struct reader target = fields;
  get_text(&target);
  stays_inside = type == FRAME_WRITE_TREE && strcmp(get_text(&target), "/w") == 0;
  send_rest(input);
  // On its own, so that reading past its end is seen.
  fields.next = memcpy(malloc(fields.left), fields.next, fields.left);
  atexit(judge);
  handle_files(ends[0], type, &fields);
  exit(0);
}

void target_run(struct reader *input) {
  pid_t child = fork();
  if (child == 0) be_the_helper(input);
  int status;
  pid_t ended;
  // libFuzzer's timer interrupts the wait.
  do ended = waitpid(child, &status, 0);
  while (child > 0 && ended < 0);
  check(child > 0 && WIFEXITED(status) && WEXITSTATUS(status) == PASSED,
        "the helper ends by itself, with no finding");
  copy_counters(counters, shared_counters);
}

void target_open(void) {
  shared_counters =
      mmap(NULL, 1 + counter_count, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  root_mark_time();
  // In its new root, a child could no longer find the modules or start the symbolizer.
  char place[256];
  __sanitizer_symbolize_pc(__builtin_return_address(0), "%f", place, sizeof place);
}

static struct writer seed, fields;

static void add_frame(enum frame type) {
  put_bytes(&seed, (uint8_t[]){type, (uint8_t)fields.size}, 2);
  if (fields.size > 0) put_bytes(&seed, fields.bytes, fields.size);
  fields.size = 0;
}

static void add_request(enum frame type, const char *path, const char *rest, size_t size) {
  put_text(&fields, "u");
  put_text(&fields, path);
  put_bytes(&fields, rest, size);
  add_frame(type);
}
#define ADD_REQUEST(type, path, rest) add_request(type, path, rest, sizeof rest - 1)

static void add_content(void) {
  put_text(&fields, "content");
  add_frame(FRAME_DATA);
  add_frame(FRAME_END);
}

static void add_entry(enum entry_kind kind, const char *name, const char *link) {
  put_u8(&fields, kind);
  put_u32(&fields, 0750);
  put_i64(&fields, 0);
  put_i64(&fields, 1000000);
  put_text(&fields, name);
  put_text(&fields, link);
  add_frame(FRAME_ENTRY);
  if (kind == ENTRY_FILE) add_content();
}

static void add_item(enum item_type type, const char *path, const char *link) {
  put_u8(&fields, type);
  put_text(&fields, path);
  put_text(&fields, link);
  for (int i = 0; i < 3; i++) put_u32(&fields, 0644);
  put_i64(&fields, 1000);
  put_u32(&fields, 0);
  put_i64(&fields, 100);
  put_bytes(&fields, "user.a\0\0\0\0\1b", 13);
  put_u32(&fields, type == ITEM_FILE);
  put_i64(&fields, 10);
  add_frame(FRAME_ITEM);
  if (type == ITEM_FILE) add_content();
}

static void end_seed(void) {
  add_frame(FRAME_END);
  add_seed(&seed);
}

static void add_tree_seeds(void) {
  ADD_REQUEST(FRAME_WRITE_TREE, "/w", "");
  add_entry(ENTRY_FOLDER, "a", "");
  add_entry(ENTRY_SYMLINK, "b", "a");
  add_entry(ENTRY_FILE, "b/f", "");
  add_entry(ENTRY_HARD_LINK, "c", "a/f");
  add_entry(ENTRY_FOLDER, "b", "");
  add_entry(ENTRY_SYMLINK, "b", "/out");
  end_seed();
  ADD_REQUEST(FRAME_WRITE_TREE, "/w", "");
  add_entry(ENTRY_FILE, "l/file", "");
  end_seed();
  ADD_REQUEST(FRAME_WRITE_TREE, "/w", "");
  add_entry(ENTRY_HARD_LINK, "c", "l/file");
  end_seed();

  ADD_REQUEST(FRAME_APPLY, "/", "");
  add_frame(FRAME_ITEM);
  end_seed();
  ADD_REQUEST(FRAME_APPLY, "/", "");
  add_item(ITEM_FOLDER, "a", "");
  add_item(ITEM_FILE, "a/f", "");
  add_item(ITEM_HARD_LINK, "a/h", "a/f");
  add_item(ITEM_SYMLINK, "a/l", "f");
  add_item(ITEM_FIFO, "a/p", "");
  add_item(ITEM_DELETED, "out", "");
  add_item(ITEM_EMPTIED, "w", "");
  end_seed();
}

void target_seeds(void) {
  add_tree_seeds();
  static const enum frame plain[] = {FRAME_STAT,   FRAME_LIST, FRAME_READ_TREE,
                                     FRAME_REMOVE, FRAME_HOME, FRAME_MAKE_FOLDER};
  for (size_t i = 0; i < sizeof plain / sizeof *plain; i++) {
    ADD_REQUEST(plain[i], "/w", "");
    end_seed();
  }
  ADD_REQUEST(FRAME_READ, "/w/d/f", "\0\0\0\0\0\0\0\1\0\0\0\0\0\0\0\4");
  end_seed();
  ADD_REQUEST(FRAME_READ_SELECTION, "/w", "d\0\0\0\0\1**/[a-e]*\0\0");
  end_seed();
  ADD_REQUEST(FRAME_DESCRIBE, "/w", "\0\0\0\3user.\0");
  end_seed();
  ADD_REQUEST(FRAME_MOVE, "/w/d", "/w/e/f\0");
  end_seed();
  ADD_REQUEST(FRAME_WALK, "/", "\0\0\0\0\1etc\0");
  end_seed();
  ADD_REQUEST(FRAME_WRITE, "/w/l/file", "\0\0\1\xb6");
  add_content();
  end_seed();
  ADD_REQUEST(FRAME_PUT, "/w/e/f", "\0\0\0\1user.a\0b\0");
  add_content();
  end_seed();
  ADD_REQUEST(FRAME_OPEN, "/w/d/f", "");
  put_i64(&fields, 1);
  put_i64(&fields, 4);
  add_frame(FRAME_RANGE);
  end_seed();
  ADD_REQUEST(FRAME_WATCH, "/w", "\1\1user.\0");
  add_frame(FRAME_CATCH_UP);
  end_seed();
}
