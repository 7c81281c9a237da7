// Signals for every process of a command.
#pragma once

#include "command.h"

// Sends each process one TERM.
void tree_terminate(const struct command *command);
// One attempt; repeat it until the command is gone.
void tree_kill(const struct command *command);
