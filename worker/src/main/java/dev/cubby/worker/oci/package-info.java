/** Sandboxes as OCI containers, started by runc. */
@NullMarked
package dev.cubby.worker.oci;

import org.jspecify.annotations.NullMarked;
