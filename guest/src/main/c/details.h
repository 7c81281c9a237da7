// Entries with their owners, link targets and extended attributes, as a file helper sends them.
#pragma once

#include <sys/stat.h>

#include "wire.h"

// `status` is what lstat(2) said of `path`. Only attributes that start with `prefix` are sent.
void send_details(const char *path, const char *name, const struct stat *status,
                  const char *prefix);

// At depth 0, the path itself. Otherwise what is in that folder: depth first, and sorted by bytes.
void describe(const char *root, struct reader *request);
