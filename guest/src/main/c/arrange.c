#include "arrange.h"

#include <errno.h>
#include <stdio.h>

#include "staging.h"
#include "transfer.h"

void make_folder(const char *path) {
  make_parents(path);
  bool made = mkdir(path, 0755) == 0;
  if (!made && errno != EEXIST) fail_with_errno(path);
  struct stat status;
  if (!made && (stat(path, &status) < 0 || !S_ISDIR(status.st_mode))) {
    fail(REFUSED_NOT_A_FOLDER, path, "");
  }
  put_u8(begin_sending(FRAME_OK), made);
  end_sending();
}

void move_path(const char *path, struct reader *request) {
  const char *destination = get_text(request);
  require_whole(request);
  // A missing source must leave no new folders behind.
  struct stat status;
  if (lstat(path, &status) < 0) fail_with_errno(path);
  make_parents(destination);
  if (rename(path, destination) == 0) return;
  if (errno == EXDEV) fail(REFUSED_BAD_PATH, destination, "it is on another file system");
  fail_with_errno(destination);
}
