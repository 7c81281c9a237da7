// Keeps a virtual machine's clock with the host's. The host stamps its files, and make and the like
// distrust a file from the future.
#pragma once

#include <stdbool.h>

// The monitor's side: answers a connection with the time.
void host_clock_tell(int fd);
// Asks the monitor now, and then every minute. False if it does not answer now.
bool host_clock_follow(void);
