// The secret with which this guest identifies itself to the gateway.
#pragma once

enum { MAX_TOKEN_BYTES = 255 };

// Moves CUBBY_TOKEN out of the environment, where /proc would show it.
void token_take(void);
const char *token(void);
void token_forget(void);
