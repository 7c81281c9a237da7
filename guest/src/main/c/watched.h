// The folders that one inotify instance watches, for a file helper. A folder's name is relative to
// the top one and ends in a slash; that of the top one is empty.
#pragma once

#include <stdbool.h>
#include <stdint.h>

// Returns the instance's descriptor, which does not block.
int watched_open(void);

// Watches the folder at `path`. False if none is there, or it is watched under that name already.
bool watched_add(const char *path, const char *name);
// NULL if the folder is no longer in the tree. Valid until the next change to the folders.
const char *watched_name(int descriptor);
// For when the kernel has dropped the watch.
void watched_forget(int descriptor);

// The two halves of a folder's move, which share a cookie. Either may come alone.
void watched_leave(const char *name, uint32_t cookie);
void watched_arrive(const char *name, uint32_t cookie);
// Stops watching the folders that left and did not arrive.
void watched_drop_absent(void);
