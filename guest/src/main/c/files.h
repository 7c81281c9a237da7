// File requests. Each runs in a helper of its own, as the user that it names.
#pragma once

#include "wire.h"

void handle_files(int fd, enum frame type, struct reader *request);
