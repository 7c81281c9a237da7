package dev.cubby.worker.disk;

import dev.cubby.core.id.DiskId;
import java.io.Closeable;
import java.io.IOException;

/** Brings to a disk what its sandbox has written and the host has not seen. */
public interface Settler {
  /** With {@code hold}, what a slow copy would tear also stays still until the result is closed. */
  Closeable settle(DiskId disk, boolean hold) throws IOException;
}
