#include "token.h"

#include <stdlib.h>
#include <string.h>

static char secret[MAX_TOKEN_BYTES + 1];

void token_take(void) {
  char *value = getenv("CUBBY_TOKEN");
  if (!value) return;
  strlcpy(secret, value, sizeof secret);
  explicit_bzero(value, strlen(value));
}

const char *token(void) {
  return secret;
}

bool token_is(const char *offered) {
  size_t length = strlen(secret);
  if (length == 0 || strlen(offered) != length) return false;
  int difference = 0;
  for (size_t i = 0; i < length; i++) difference |= secret[i] ^ offered[i];
  return difference == 0;
}

void token_forget(void) {
  explicit_bzero(secret, sizeof secret);
}
