/** Limits and accounting, on cgroup v1 and v2. */
@NullMarked
package dev.cubby.worker.cgroup;

import org.jspecify.annotations.NullMarked;
