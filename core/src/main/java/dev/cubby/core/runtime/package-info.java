/** The seams to whatever runs sandboxes and keeps their disks and images. */
@NullMarked
package dev.cubby.core.runtime;

import org.jspecify.annotations.NullMarked;
