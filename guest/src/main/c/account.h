// The sandbox's users and groups. Only short-lived children look them up, never PID 1.
#pragma once

#include <stdbool.h>
#include <sys/types.h>

enum { MAX_GROUPS = 256 };

struct account {
  uid_t uid;
  gid_t gid;
  const char *name;  // NULL for a uid that /etc/passwd does not list.
  const char *home;
  gid_t groups[MAX_GROUPS];
  size_t group_count;
};

// Resolves `user` or `user:group`, each a name or a number.
bool account_find(const char *wanted, struct account *account);

// Takes on the account's groups; changing the uid is left to the caller.
bool account_join_groups(const struct account *account);

// After seteuid(2): takes root's rights back, while the user still owns what is created.
bool account_keep_root_rights(void);

// The name, or else the number. It is valid until the next call.
const char *account_user_name(uid_t uid);
const char *account_group_name(gid_t gid);
