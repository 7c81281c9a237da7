package dev.cubby.core.file;

import dev.cubby.core.call.Context;
import dev.cubby.core.id.SandboxId;
import dev.cubby.core.sandbox.SandboxTable;
import java.io.FilterInputStream;
import java.io.FilterOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.time.Duration;

/** Bounds one transfer, which is activity while it makes progress. */
final class Meter {
  private static final long REPORT_NANOS = Duration.ofSeconds(1).toNanos();

  private final String path;
  private final TransferLimit limit;
  private final Runnable progress;
  private long count;
  private long reported = System.nanoTime();

  Meter(Context context, SandboxId sandbox, String path, TransferLimit limit) {
    this.path = path;
    this.limit = limit;
    this.progress =
        () -> context.store().change(db -> SandboxTable.touch(db, sandbox, context.now()));
  }

  InputStream watch(InputStream source) {
    return new FilterInputStream(source) {
      @Override
      public int read() throws IOException {
        int value = in.read();
        add(value < 0 ? 0 : 1);
        return value;
      }

      @Override
      public int read(byte[] bytes, int offset, int length) throws IOException {
        int read = in.read(bytes, offset, length);
        add(Math.max(read, 0));
        return read;
      }
    };
  }

  OutputStream watch(OutputStream target) {
    return new FilterOutputStream(target) {
      @Override
      public void write(int value) throws IOException {
        add(1);
        out.write(value);
      }

      @Override
      public void write(byte[] bytes, int offset, int length) throws IOException {
        add(length);
        out.write(bytes, offset, length);
      }
    };
  }

  private void add(int bytes) {
    count += bytes;
    limit.require(path, count);
    if (System.nanoTime() - reported > REPORT_NANOS) {
      reported = System.nanoTime();
      progress.run();
    }
  }
}
