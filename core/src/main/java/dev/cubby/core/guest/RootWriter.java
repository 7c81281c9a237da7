package dev.cubby.core.guest;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.cubby.core.tar.Raw;
import dev.cubby.core.tar.TarEntry;
import java.io.IOException;
import java.io.InputStream;
import java.time.Instant;
import java.util.List;
import org.apache.commons.io.input.BoundedInputStream;

/** Changes a sandbox's root, path by path. Paths are raw, and relative to the root. */
public final class RootWriter implements AutoCloseable {
  private static final char DELETED = 'D';
  private static final char EMPTIED = 'E';

  private final Upload upload;

  RootWriter(Upload upload) {
    this.upload = upload;
    upload.awaitConsent();
  }

  /** Replaces whatever is there, unless both are folders. {@code content} has the entry's runs. */
  public void put(TarEntry entry, InputStream content) throws IOException {
    List<TarEntry.Run> runs = entry.runs().stream().filter(run -> run.length() > 0).toList();
    Instant modified = entry.modified();
    Message item =
        new Message(Protocol.ITEM)
            .u8(entry.type())
            .text("A path", entry.path(), ISO_8859_1)
            .text("A link", entry.target(), ISO_8859_1)
            .u32(entry.mode())
            .u32((int) entry.uid())
            .u32((int) entry.gid())
            .i64(modified.getEpochSecond())
            .u32(modified.getNano())
            .i64(entry.size());
    entry
        .xattrs()
        .forEach((name, value) ->
            item.text("An attribute", name, ISO_8859_1)
                .u32(value.length())
                .bytes(Raw.bytes(value), 0, value.length()));
    item.u8(0).u32(runs.size());
    runs.forEach(run -> item.i64(run.offset()));
    upload.send(item);
    for (TarEntry.Run run : runs) {
      upload.sendContent(
          BoundedInputStream.builder().setInputStream(content).setMaxCount(run.length()).get());
    }
  }

  public void delete(String path) throws IOException {
    put(TarEntry.bare(DELETED, path), InputStream.nullInputStream());
  }

  /** Deletes what the image has in a folder. */
  public void empty(String folder) throws IOException {
    put(TarEntry.bare(EMPTIED, folder), InputStream.nullInputStream());
  }

  /** Returns once all is written. */
  public void finish() {
    upload.send(new Message(Protocol.END));
    upload.awaitCompletion();
  }

  @Override
  public void close() {
    upload.close();
  }
}
