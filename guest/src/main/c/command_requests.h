// The requests about commands. Each handler takes over the socket.
#pragma once

#include "wire.h"

void handle_spawn(int fd, struct reader *request);
void handle_attach(int fd, struct reader *request);
void handle_input(int fd, struct reader *request);
void handle_resize(int fd, struct reader *request);
void handle_stop(int fd, struct reader *request);
