// Patterns for relative paths.
#pragma once

#include <stdbool.h>

// Each part between slashes matches one part of the path, as fnmatch(3) has it, but `**/` stands
// for any number of them. A pattern that ends in a slash matches only a folder.
bool pattern_matches(const char *pattern, const char *path, bool is_folder);
