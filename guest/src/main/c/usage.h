// What the sandbox consumes, for a server that cannot see its cgroup.
#pragma once

void usage_open(void);
// Leaves the calling helper's CPU time out of the count, so that measuring looks like no work.
void usage_excuse_helper(void);
void handle_usage(int fd);
