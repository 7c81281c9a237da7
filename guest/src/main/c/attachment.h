// The connection, if any, on which the server follows one command.
#pragma once

#include "command.h"

// Takes over the socket, ends any earlier attachment, and acknowledges all before `from`.
void attachment_open(struct command *command, int fd, const int64_t from[STREAMS]);
// Sends as much as the socket and the window take.
void attachment_send(struct command *command);
// Says that the command could not start, and closes.
void attachment_refuse(struct command *command, enum refusal reason, const char *detail);
void attachment_close(struct command *command);
