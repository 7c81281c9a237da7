/** Sandboxes as OCI containers, started by crun, runc or runsc. */
@NullMarked
package dev.cubby.worker.oci;

import org.jspecify.annotations.NullMarked;
