// Puts things in place atomically, for a file helper. A failure ends the helper, and leaves neither
// a changed target nor a temporary file. One thing is staged at a time.
#pragma once

#include <limits.h>

// Opens an empty file that `commit_file` will put at `path`.
int stage_file(const char *path);
// Gives the file a temporary name. Linking takes its owner's rights, so do this before a chown.
void name_staged_file(int file, const char *path);
void commit_file(int file, const char *path);

void place_symlink(const char *target, const char *path);
void place_hard_link(const char *existing, const char *path);

// Whether a name is a temporary one, and if so, whether it stands in for something that exists.
enum staged { STAGED_NOT, STAGED_NEW, STAGED_OVER };
enum staged staged_kind(const char *name);

// Makes the folders above `path`.
void make_parents(const char *path);

// Writes `name` as seen from the folder that holds `path`.
void sibling_path(char result[PATH_MAX], const char *path, const char *name);
