/** The system calls that the JDK lacks: namespaces, mounts, descriptors and spawning. */
@NullMarked
package dev.cubby.worker.linux;

import org.jspecify.annotations.NullMarked;
