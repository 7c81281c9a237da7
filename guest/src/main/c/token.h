// The secret with which this guest identifies itself to the gateway.
#pragma once

#include <stdbool.h>

enum { MAX_TOKEN_BYTES = 255 };

// Moves CUBBY_TOKEN out of the environment, where /proc would show it.
void token_take(void);
const char *token(void);
// Takes the same time whatever is wrong with it.
bool token_is(const char *offered);
void token_forget(void);
