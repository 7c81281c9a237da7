// A pattern, a NUL and a path. The matcher must agree with one that tries every way.
#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>

#include "harness.h"
#include "pattern.h"

// Trying every way takes exponential time.
enum { MAX_COMPARED_BYTES = 48 };

static const char *after_part(const char *text) {
  text += strcspn(text, "/");
  return *text ? text + 1 : text;
}

static bool matches_somehow(const char *pattern, const char *path) {
  if (!*pattern || !*path) return !*pattern && !*path;
  if (strncmp(pattern, "**/", 3) == 0) {
    return matches_somehow(pattern + 3, path) || matches_somehow(pattern, after_part(path)) ||
           (!pattern[3] && !*after_part(path));
  }
  char *wanted = strndup(pattern, strcspn(pattern, "/"));
  char *found = strndup(path, strcspn(path, "/"));
  bool same = fnmatch(wanted, found, 0) == 0;
  free(wanted);
  free(found);
  return same && matches_somehow(after_part(pattern), after_part(path));
}

void target_run(struct reader *input) {
  size_t size = input->left;
  char *pattern = strdup(get_text(input));
  char *path = strndup((char *)input->next, input->left);
  bool as_folder = pattern_matches(pattern, path, true);
  bool as_file = pattern_matches(pattern, path, false);
  bool for_folders = *pattern && pattern[strlen(pattern) - 1] == '/';
  check(as_file == (as_folder && !for_folders), "only a final slash tells files from folders");
  if (size <= MAX_COMPARED_BYTES) {
    check(as_folder == matches_somehow(pattern, path), "a pattern matches if any way does");
  }
  free(pattern);
  free(path);
}

void target_open(void) {
}

void target_seeds(void) {
  ADD_TEXT_SEED("**/node_modules/\0a/b/node_modules");
  ADD_TEXT_SEED("a/**/b/**/*.[ch]\0a/b/x/b/y.c");
  ADD_TEXT_SEED("**/a/b\0a/a/b");
  ADD_TEXT_SEED("a/**/\0a/b/c");
  ADD_TEXT_SEED("?\\*[!a-c]\0x*d");
}
