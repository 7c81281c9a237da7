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

void token_forget(void) {
  explicit_bzero(secret, sizeof secret);
}
