#include "glibc.h"

#include <string.h>

#if !__GLIBC_PREREQ(2, 38)
size_t strlcpy(char *target, const char *source, size_t capacity) {
  size_t length = strlen(source);
  if (capacity == 0) return length;
  size_t kept = length < capacity ? length : capacity - 1;
  memcpy(target, source, kept);
  target[kept] = '\0';
  return length;
}

size_t strlcat(char *target, const char *source, size_t capacity) {
  size_t used = strnlen(target, capacity);
  return used + strlcpy(target + used, source, capacity - used);
}
#endif
