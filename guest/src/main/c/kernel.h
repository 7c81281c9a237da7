// What /proc and the sandbox's cgroup (v1 or v2) say.
#pragma once

#include <stddef.h>
#include <stdint.h>
#include <sys/types.h>

// Reads the start of a kernel file as text. Returns its length: 0 if it cannot be read.
size_t read_kernel_file(const char *path, char *text, size_t capacity);
size_t read_process_file(pid_t pid, const char *name, char *text, size_t capacity);
void write_kernel_file(const char *path, const char *text);

// The number after `label` in `text`, or 0.
int64_t number_after(const char *text, const char *label);
// The same, in the start of a kernel file.
int64_t kernel_number(const char *path, const char *label);

// How many of the sandbox's processes the kernel has killed for lack of memory.
int64_t oom_kills(void);

// A limit on one user's processes that leaves some of the sandbox's for the guest, or 0 for none.
int64_t process_allowance(void);
