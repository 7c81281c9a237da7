// Each file that a virtual machine's kernel remembers takes a descriptor of virtiofsd's on the
// host. This makes the kernel forget them before those run out.
#pragma once

#include <stdint.h>

void inodes_watch(int64_t host_descriptors);
