// Reports what changes in a folder, for a file helper, until the server hangs up.
#pragma once

#include "wire.h"

void send_changes(const char *root, struct reader *request);
