// A user to look up, a NUL, and what /etc/passwd and /etc/group both hold.
#include <stdlib.h>
#include <string.h>

#include "account.h"
#include "harness.h"
#include "pretend.h"

enum { MAX_BLOCKS = 16 };

// Only a helper that is about to exit looks an account up, so it frees nothing. This does.
static void *blocks[MAX_BLOCKS];
static int block_count = -1;

static void *remember(void *block) {
  if (block_count >= 0 && block_count < MAX_BLOCKS) blocks[block_count++] = block;
  return block;
}

void *__real_calloc(size_t count, size_t size);
void *__wrap_calloc(size_t count, size_t size) {
  return remember(__real_calloc(count, size));
}

char *__real_strdup(const char *text);
char *__wrap_strdup(const char *text) {
  return remember(__real_strdup(text));
}

static void check_account(const struct account *account) {
  // To setuid(2) and its like, -1 means "stay root".
  check(account->uid != (uid_t)-1 && account->gid != (gid_t)-1, "no id is -1");
  check(*account->home && !strpbrk(account->home, ":\r\n"), "a home is one field");
  check(!account->name || !strpbrk(account->name, ":\r\n"), "a name is one field");
  check(account->group_count <= MAX_GROUPS, "the groups fit");
}

void target_run(struct reader *input) {
  const char *wanted = get_text(input);
  world.table = input->next;
  world.table_size = input->left;
  block_count = 0;
  struct account account, root;
  if (account_find(wanted, &account)) check_account(&account);
  check(account_find("0", &root) && root.uid == 0, "root is always found");
  while (block_count > 0) free(blocks[--block_count]);
  block_count = -1;
  // Two ids, since the last answer is kept.
  for (uint32_t id = 0; id < 2; id++) {
    check(strlen(account_user_name(id)) < 256 && strlen(account_group_name(id)) < 256,
          "the server takes each name");
  }
}

void target_open(void) {
}

void target_seeds(void) {
  ADD_TEXT_SEED("user:staff\0root:x:0:0::/root:/bin/sh\nuser:x:1:1::/home:\nstaff:x:50:a,user\n");
  ADD_TEXT_SEED("4294967294:7\0a:x:4294967294:4294967295\r\n::1");
  ADD_TEXT_SEED("a\0a:x:4294967295:0\n");

  struct writer crowded = {0};
  put_bytes(&crowded, "a\0a::1:1\n", 9);
  for (int i = 0; i < MAX_GROUPS + 2; i++) put_bytes(&crowded, "::2:a\n", 6);
  add_seed(&crowded);
}
