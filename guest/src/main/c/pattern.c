#include "pattern.h"

#include <fnmatch.h>
#include <limits.h>
#include <string.h>

static const char *next_part(const char *text) {
  const char *end = strchrnul(text, '/');
  return *end ? end + 1 : end;
}

static const char *first_part(char result[PATH_MAX], const char *text) {
  size_t size = strcspn(text, "/") + 1;
  strlcpy(result, text, size < PATH_MAX ? size : PATH_MAX);
  return result;
}

static bool first_parts_match(const char *pattern, const char *path) {
  static char wanted[PATH_MAX], found[PATH_MAX];
  return fnmatch(first_part(wanted, pattern), first_part(found, path), 0) == 0;
}

bool pattern_matches(const char *pattern, const char *path, bool is_folder) {
  if (!is_folder && *pattern && pattern[strlen(pattern) - 1] == '/') return false;
  // Only the latest `**/` ever needs to take more, so this is the one place to go back to.
  const char *after_stars = NULL;
  const char *untaken = path;
  while (*path) {
    if (strncmp(pattern, "**/", 3) == 0) {
      after_stars = pattern += 3;
      untaken = path;
    } else if (*pattern && first_parts_match(pattern, path)) {
      pattern = next_part(pattern);
      path = next_part(path);
    } else if (after_stars) {
      pattern = after_stars;
      path = untaken = next_part(untaken);
    } else {
      return false;
    }
  }
  return !*pattern;
}
