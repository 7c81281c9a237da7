// Copies both ways between a TCP connection in the sandbox and a socket that leads to the host.
#pragma once

// Takes over both sockets and passes on half-closes. `count`, if not NULL, is decremented at the
// end.
void relay_start(int inside, int outside, int *count);

// Closes a TCP connection so that its peer sees an error, not an orderly end.
void reset_connection(int fd);
