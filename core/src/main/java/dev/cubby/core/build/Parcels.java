package dev.cubby.core.build;

import com.github.luben.zstd.ZstdInputStreamNoFinalizer;
import com.github.luben.zstd.ZstdOutputStreamNoFinalizer;
import dev.cubby.core.blob.Blobs;
import dev.cubby.core.guest.Allowance;
import dev.cubby.core.guest.GuestTrees;
import dev.cubby.core.guest.OutputCursor;
import dev.cubby.core.guest.ProcessEvent;
import dev.cubby.core.id.BlobId;
import dev.cubby.core.process.Events;
import dev.cubby.sdk.CubbyException;
import dev.cubby.sdk.OutputEvent;
import dev.cubby.sdk.OutputStreamName;
import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import org.apache.commons.codec.digest.DigestUtils;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The blob of a cached build: each of its outputs in turn and then its log, compressed. */
final class Parcels {
  private static final Logger LOG = LoggerFactory.getLogger(Parcels.class);
  private static final int BUFFER_BYTES = 64 << 10;
  private static final int BATCH_BYTES = 256 << 10;
  private static final int BATCH_PIECES = 256;
  private static final int FASTEST = 1;

  private final Blobs blobs;

  Parcels(Blobs blobs) {
    this.blobs = blobs;
  }

  Blobs.Stored write(BlobId id, GuestTrees trees, Layout layout, Allowance allowance, Events log)
      throws IOException {
    return blobs.write(
        id,
        blob -> {
          try (var parcel =
              new DataOutputStream(
                  new BufferedOutputStream(
                      new ZstdOutputStreamNoFinalizer(blob, FASTEST), BUFFER_BYTES))) {
            for (String path : layout.absoluteOut()) {
              trees.save(path, allowance, parcel);
            }
            writeLog(log, parcel);
          }
        });
  }

  /** Empty if it is missing or damaged, which is found out before any of it is used. */
  Optional<Parcel> open(BuildTable.Cached build) {
    try (InputStream whole = blobs.read(build.blob())) {
      if (DigestUtils.sha256Hex(whole).equals(build.sha256())) {
        return Optional.of(new Parcel(blobs.read(build.blob())));
      }
      LOG.warn("The cached build {} is damaged, and will be built again", build.blob());
    } catch (IOException | CubbyException e) {
      LOG.warn("The cached build {} cannot be read: {}", build.blob(), e.getMessage());
    }
    return Optional.empty();
  }

  private static void writeLog(Events log, DataOutputStream parcel) throws IOException {
    OutputCursor at = OutputCursor.START;
    while (!log.isFinished()) {
      for (OutputEvent event : log.next()) {
        OutputStreamName stream = event.stream();
        byte[] bytes = event.data();
        if (stream != null && bytes != null) {
          long offset = at.of(stream) + Objects.requireNonNullElse(event.omittedBytes(), 0L);
          parcel.writeUTF(stream.name());
          parcel.writeLong(offset);
          parcel.writeInt(bytes.length);
          parcel.write(bytes);
          at = at.with(stream, offset + bytes.length);
        }
      }
    }
  }

  /** One pass over a blob: first {@link #restore}, then the log. */
  static final class Parcel implements AutoCloseable {
    private final DataInputStream source;

    private Parcel(InputStream blob) throws IOException {
      source =
          new DataInputStream(
              new BufferedInputStream(new ZstdInputStreamNoFinalizer(blob), BUFFER_BYTES));
    }

    void restore(GuestTrees trees, Layout layout) throws IOException {
      for (String path : layout.absoluteOut()) {
        trees.restore(path, source);
      }
    }

    /** None at the end. */
    List<ProcessEvent.Output> nextOutput() throws IOException {
      List<ProcessEvent.Output> pieces = new ArrayList<>();
      int bytes = 0;
      while (bytes < BATCH_BYTES && pieces.size() < BATCH_PIECES && hasMore()) {
        pieces.add(
            new ProcessEvent.Output(
                OutputStreamName.valueOf(source.readUTF()),
                source.readLong(),
                source.readNBytes(source.readInt())));
        bytes += pieces.getLast().bytes().length;
      }
      return pieces;
    }

    private boolean hasMore() throws IOException {
      source.mark(1);
      boolean more = source.read() >= 0;
      source.reset();
      return more;
    }

    @Override
    public void close() throws IOException {
      source.close();
    }
  }
}
