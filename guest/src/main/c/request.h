// Reads the one request of each connection from the server, and passes both to its handler.
#pragma once

#include <stdbool.h>

bool requests_listen(int fd);
