// Nothing but this helper has run in the sandbox, and a layer can reach nothing outside it. So
// links are simply followed.
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <sys/xattr.h>
#include <unistd.h>

#include "folders.h"
#include "root.h"
#include "staging.h"
#include "transfer.h"

struct item {
  enum item_type type;
  char path[PATH_MAX];
  const char *target;
  mode_t mode;
  uid_t uid;
  gid_t gid;
  struct timespec modified;
  int64_t size;
  struct reader xattrs;
  struct reader runs;
};

static void require(bool done, const char *path) {
  if (!done) fail_with_errno(path);
}

static void join(char result[PATH_MAX], const char *folder, const char *name) {
  errno = ENAMETOOLONG;
  require(snprintf(result, PATH_MAX, "%s/%s", folder, name) < PATH_MAX, folder);
}

static void read_item(struct item *item, struct reader *fields) {
  item->type = get_u8(fields);
  join(item->path, "", get_text(fields));
  item->target = get_text(fields);
  item->mode = get_u32(fields) & 07777;
  item->uid = get_u32(fields);
  item->gid = get_u32(fields);
  item->modified.tv_sec = get_i64(fields);
  item->modified.tv_nsec = get_u32(fields);
  item->size = get_i64(fields);
  item->xattrs = *fields;
  while (*get_text(fields)) get_bytes(fields, get_u32(fields));
  item->runs = *fields;
  require_whole(fields);
}

// Deletes what the image has in a folder, and keeps what this layer has put there.
static void empty(char folder[PATH_MAX]) {
  struct dirent **children;
  int count = scandir(folder, &children, is_child, NULL);
  size_t length = strlen(folder);
  for (int i = 0; i < count; i++, folder[length] = '\0') {
    struct stat status;
    strlcat(folder, "/", PATH_MAX);
    strlcat(folder, children[i]->d_name, PATH_MAX);
    free(children[i]);
    if (lstat(folder, &status) < 0) continue;
    if (!root_is_changed(&status)) {
      remove_path(folder);
    } else if (S_ISDIR(status.st_mode)) {
      empty(folder);
    }
  }
  if (count >= 0) free(children);
}

static void write_file(struct item *item) {
  int file = open(item->path, O_WRONLY | O_CREAT | O_EXCL, 0600);
  require(file >= 0, item->path);
  for (uint32_t left = get_u32(&item->runs); left > 0; left--) {
    require(lseek(file, get_i64(&item->runs), SEEK_SET) >= 0, item->path);
    receive_content(file, item->path);
  }
  require(ftruncate(file, item->size) == 0 && close(file) == 0, item->path);
}

// In this order, since a change of owner clears the set-id bits and the capabilities.
static void set_attributes(struct item *item) {
  const char *path = item->path;
  require(lchown(path, item->uid, item->gid) == 0, path);
  if (item->type != ITEM_SYMLINK) {
    lremovexattr(path, "system.posix_acl_access");  // It may have inherited these.
    lremovexattr(path, "system.posix_acl_default");
    require(chmod(path, item->mode) == 0, path);
  }
  // As in any container, the node's file system may not take every attribute.
  for (const char *name; *(name = get_text(&item->xattrs));) {
    uint32_t size = get_u32(&item->xattrs);
    lsetxattr(path, name, get_bytes(&item->xattrs, size), size, 0);
  }
  struct timespec times[] = {item->modified, item->modified};
  require(utimensat(AT_FDCWD, path, times, AT_SYMLINK_NOFOLLOW) == 0, path);
}

static void make(struct item *item) {
  char *path = item->path;
  char earlier[PATH_MAX];
  struct stat old;
  if (item->type == ITEM_EMPTIED) return empty(path);
  bool stays = item->type == ITEM_FOLDER && lstat(path, &old) == 0 && S_ISDIR(old.st_mode);
  if (!stays) remove_path(path);
  switch (item->type) {
    case ITEM_FILE:
      write_file(item);
      break;
    case ITEM_FOLDER:
      require(stays || mkdir(path, 0700) == 0, path);
      break;
    case ITEM_SYMLINK:
      require(symlink(item->target, path) == 0, path);
      break;
    case ITEM_FIFO:
      require(mkfifo(path, 0600) == 0, path);
      break;
    case ITEM_HARD_LINK:
      join(earlier, "", item->target);
      return require(link(earlier, path) == 0, path);
    default:
      return;
  }
  set_attributes(item);
}

// A folder's time is set before its children come, so each of them puts it back.
static void apply(struct item *item) {
  char folder[PATH_MAX];
  struct stat before;
  strcpy(folder, item->path);
  strrchr(folder, '/')[1] = '\0';
  bool known = strcmp(item->path, "/") != 0 && stat(folder, &before) == 0;
  if (!known && item->type != ITEM_DELETED) make_parents(item->path);
  make(item);
  if (known) utimensat(AT_FDCWD, folder, (struct timespec[]){before.st_atim, before.st_mtim}, 0);
}

void root_apply(void) {
  static struct item item;
  send_empty(FRAME_OK);
  for (struct reader frame; receive_next(FRAME_ITEM, &frame);) {
    if (frame.left == 0) fail(REFUSED_UNSUPPORTED, "", "malformed request");
    // The next frame takes this one's place.
    uint8_t *copy = malloc(frame.left);
    require(copy, "/");
    frame.next = memcpy(copy, frame.next, frame.left);
    read_item(&item, &frame);
    apply(&item);
    free(copy);
  }
}
