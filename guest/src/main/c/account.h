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
