// The world as the guest sees it in a target. fuzz/compile makes it call `pretend_NAME` in place of
// each NAME, so it starts and signals no process, its sockets are pairs, and its clock stands
// still.
#pragma once

#include <stdbool.h>
#include <stdint.h>

extern struct world {
  int64_t now_ms;
  bool connects;       // Whether connect(2) succeeds.
  bool keeps_far_end;  // Of the next socket that the guest makes. Others lead nowhere.
  int far_end;
  const void *table;  // If set, what /etc/passwd and /etc/group hold.
  size_t table_size;
} world;

// Runs the event loop until it would wait.
void world_settle(void);
// Lets every timer come due.
void world_pass_ages(void);

// Makes a listener, to which `world_connect` connects.
int world_listen(void);
int world_connect(void);
