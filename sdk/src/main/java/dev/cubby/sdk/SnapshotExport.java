package dev.cubby.sdk;

import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.util.List;

/**
 * A snapshot on its way out.
 *
 * @param archive an OCI archive; a transfer that breaks is an IOException on reading
 * @param leftOut a sentence for each kind of thing that an archive cannot hold
 */
public record SnapshotExport(InputStream archive, List<String> leftOut) implements Closeable {
  @Override
  public void close() throws IOException {
    archive.close();
  }
}
