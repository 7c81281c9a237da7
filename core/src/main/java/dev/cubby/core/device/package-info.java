/** The owner's Android devices, each lent to one sandbox at a time. */
@NullMarked
package dev.cubby.core.device;

import org.jspecify.annotations.NullMarked;
