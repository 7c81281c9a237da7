/** Network namespaces from which the only way out is the guest. */
@NullMarked
package dev.cubby.worker.network;

import org.jspecify.annotations.NullMarked;
