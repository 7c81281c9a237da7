#include "account.h"

#include <errno.h>
#include <fcntl.h>
#include <grp.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { MAX_TABLE_BYTES = 4 << 20, MAX_FIELDS = 7, MAX_NAME_BYTES = 255 };
enum { NAME = 0, ID = 2, PASSWD_GID = 3, PASSWD_HOME = 5, GROUP_MEMBERS = 3 };

// The sandbox can put anything at the path: what is not a regular file counts as empty.
static char *read_table(const char *path) {
  int fd = open(path, O_RDONLY | O_NONBLOCK | O_NOCTTY | O_CLOEXEC);
  if (fd < 0) return NULL;
  char *text = NULL;
  struct stat status;
  if (fstat(fd, &status) == 0 && S_ISREG(status.st_mode)) {
    size_t size = (size_t)MIN(status.st_size, MAX_TABLE_BYTES);
    text = calloc(size + 1, 1);
    if (text) read(fd, text, size);
  }
  close(fd);
  return text;
}

static bool parse_id(const char *text, uint32_t *id) {
  size_t digits = strspn(text, "0123456789");
  if (digits == 0 || digits > 10 || text[digits]) return false;
  unsigned long long value = strtoull(text, NULL, 10);
  if (value >= UINT32_MAX) return false;
  *id = (uint32_t)value;
  return true;
}

// Splits off the next line that has an id. Missing fields are empty.
static bool next_row(char **table, char *fields[MAX_FIELDS], uint32_t *id) {
  static char empty[1];
  while (*table) {
    char *line = strsep(table, "\r\n");
    for (int i = 0; i < MAX_FIELDS; i++) fields[i] = line ? strsep(&line, ":") : empty;
    if (parse_id(fields[ID], id)) return true;
  }
  return false;
}

static bool find_user(const char *user, struct account *account) {
  bool numeric = parse_id(user, &account->uid);
  char *table = read_table("/etc/passwd");
  char *fields[MAX_FIELDS];
  uint32_t uid;
  while (next_row(&table, fields, &uid)) {
    bool matches = numeric ? uid == account->uid : strcmp(fields[NAME], user) == 0;
    if (matches && parse_id(fields[PASSWD_GID], &account->gid)) {
      account->uid = uid;
      account->name = fields[NAME];
      if (*fields[PASSWD_HOME]) account->home = fields[PASSWD_HOME];
      return true;
    }
  }
  // Root always exists, so that a broken /etc/passwd can be repaired.
  if (numeric ? account->uid == 0 : strcmp(user, "root") == 0) {
    account->name = "root";
    account->home = "/root";
    return true;
  }
  return numeric;
}

static bool is_member(const char *name, char *members) {
  while (name && members) {
    if (strcmp(strsep(&members, ","), name) == 0) return true;
  }
  return false;
}

static bool find_groups(const char *group, struct account *account) {
  bool found = !group || parse_id(group, &account->gid);
  char *table = read_table("/etc/group");
  char *fields[MAX_FIELDS];
  uint32_t gid;
  while (next_row(&table, fields, &gid)) {
    if (!found && strcmp(fields[NAME], group) == 0) {
      found = true;
      account->gid = gid;
    }
    if (account->group_count < MAX_GROUPS && is_member(account->name, fields[GROUP_MEMBERS])) {
      account->groups[account->group_count++] = gid;
    }
  }
  return found;
}

bool account_find(const char *wanted, struct account *account) {
  *account = (struct account){.home = "/"};
  char *group = strdup(wanted);
  const char *user = strsep(&group, ":");
  return user && find_user(user, account) && find_groups(group, account);
}

bool account_join_groups(const struct account *account) {
  // A user namespace that maps a single id forbids setgroups altogether.
  if (setgroups(account->group_count, account->groups) < 0 && errno != EPERM) return false;
  return setgid(account->gid) == 0;
}

bool account_keep_root_rights(void) {
  // As in linux/capability.h, version 3.
  struct {
    uint32_t version;
    int pid;
  } header = {.version = 0x20080522};
  struct {
    uint32_t effective, permitted, inheritable;
  } sets[2];
  if (syscall(SYS_capget, &header, sets) < 0) return false;
  for (int i = 0; i < 2; i++) sets[i].effective = sets[i].permitted;
  return syscall(SYS_capset, &header, sets) == 0;
}

// Neighbouring files mostly share an owner, so the last answer is kept.
struct last_name {
  uint32_t id;
  char text[MAX_NAME_BYTES + 1];
};

static const char *name_in(const char *path, uint32_t wanted, struct last_name *last) {
  if (*last->text && last->id == wanted) return last->text;
  last->id = wanted;
  snprintf(last->text, sizeof last->text, "%u", wanted);
  char *text = read_table(path);
  char *table = text;
  char *fields[MAX_FIELDS];
  for (uint32_t id; next_row(&table, fields, &id);) {
    if (id != wanted) continue;
    strlcpy(last->text, fields[NAME], sizeof last->text);
    break;
  }
  free(text);
  return last->text;
}

const char *account_user_name(uid_t uid) {
  static struct last_name last;
  return name_in("/etc/passwd", uid, &last);
}

const char *account_group_name(gid_t gid) {
  static struct last_name last;
  return name_in("/etc/group", gid, &last);
}
