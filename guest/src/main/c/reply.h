// The last words on a connection of PID 1. Each call takes over the socket, and closes it once all
// is sent.
#pragma once

#include "wire.h"

// Also takes over the writer's memory.
void reply(int fd, struct writer *frames);
void reply_ok(int fd);
void reply_answer(int fd, bool answer);
void refuse(int fd, enum refusal reason, const char *detail);
void refuse_malformed(int fd);
