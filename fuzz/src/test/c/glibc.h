// What the guest takes from musl, and glibc lacks before 2.38.
#pragma once

#include <stddef.h>

size_t strlcpy(char *target, const char *source, size_t capacity);
size_t strlcat(char *target, const char *source, size_t capacity);
