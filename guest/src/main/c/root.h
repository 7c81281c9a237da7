// The whole root file system, as a file helper reads it for a snapshot and restores one onto it.
#pragma once

#include <stdbool.h>
#include <sys/stat.h>

#include "wire.h"

// The first six are tar's.
enum item_type {
  ITEM_FILE = '0',
  ITEM_HARD_LINK = '1',
  ITEM_SYMLINK = '2',
  ITEM_DEVICE = '3',
  ITEM_FOLDER = '5',
  ITEM_FIFO = '6',
  ITEM_TOO_LONG = 'L',
  ITEM_DELETED = 'D',
  ITEM_EMPTIED = 'E',
};

// Whatever the kernel stamps from now on counts as changed.
void root_mark_time(void);
bool root_is_changed(const struct stat *status);

// Depth first, and sorted by bytes within each folder. Only what has changed comes in full.
void root_walk(const char *start, struct reader *request);
void root_apply(void);
