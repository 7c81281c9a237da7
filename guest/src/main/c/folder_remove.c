#include <errno.h>
#include <limits.h>
#include <string.h>
#include <unistd.h>

#include "folders.h"
#include "transfer.h"

static char path[PATH_MAX];

static void append(const char *text) {
  if (strlcat(path, text, sizeof path) < sizeof path) return;
  errno = ENAMETOOLONG;
  fail_with_errno(path);
}

static void remove_present(void);

// PATH_MAX bounds the depth of this recursion.
static void remove_children(void) {
  DIR *folder = opendir(path);
  if (!folder) fail_with_errno(path);
  size_t length = strlen(path);
  for (const struct dirent *found; (found = readdir(folder)); path[length] = '\0') {
    if (!is_child(found)) continue;
    append("/");
    append(found->d_name);
    remove_present();
  }
  closedir(folder);
}

static void remove_present(void) {
  struct stat status;
  if (lstat(path, &status) == 0 && S_ISDIR(status.st_mode)) {
    // Some tools, such as Go's, leave their folders read-only.
    if ((status.st_mode & S_IRWXU) != S_IRWXU) chmod(path, status.st_mode | S_IRWXU);
    remove_children();
    if (rmdir(path) < 0) fail_with_errno(path);
  } else if (unlink(path) < 0 && errno != ENOENT && errno != ENOTDIR) {
    fail_with_errno(path);
  }
}

void remove_path(const char *root) {
  *path = '\0';
  append(root);
  remove_present();
}
