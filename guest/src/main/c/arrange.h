// Making folders and moving things, for a file helper. Both make the folders above their target.
#pragma once

#include "wire.h"

// Answers whether it made the folder, as against finding one.
void make_folder(const char *path);
void move_path(const char *path, struct reader *request);
