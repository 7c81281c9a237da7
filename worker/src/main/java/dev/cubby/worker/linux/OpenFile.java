package dev.cubby.worker.linux;

import java.io.Closeable;
import java.io.EOFException;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;

/** A regular file, read or written by offset, so that its holes cost nothing. */
public final class OpenFile implements Closeable {
  private static final int SEEK_DATA = 3;

  private final Descriptor descriptor;

  OpenFile(Descriptor descriptor) {
    this.descriptor = descriptor;
  }

  /** The first offset from {@code offset} on that is in no hole; {@code Long.MAX_VALUE} if none. */
  public long nextData(long offset) throws IOException {
    try {
      return Libc.callForLong("lseek", descriptor, offset, SEEK_DATA);
    } catch (SystemCallException e) {
      FileErrors.expect(e, Errno.ENXIO);
      return Long.MAX_VALUE;
    }
  }

  /** Fills the first {@code length} bytes of {@code buffer}. */
  public void read(long offset, byte[] buffer, int length) throws IOException {
    try (Arena arena = Arena.ofConfined()) {
      MemorySegment memory = arena.allocate(length);
      for (int done = 0; done < length; ) {
        int count =
            Libc.call("pread", descriptor, memory.asSlice(done), length - done, offset + done);
        if (count == 0) {
          throw new EOFException("A file shrank while it was read");
        }
        done += count;
      }
      MemorySegment.ofArray(buffer).copyFrom(memory);
    }
  }

  public void write(long offset, byte[] buffer, int length) throws IOException {
    try (Arena arena = Arena.ofConfined()) {
      MemorySegment memory =
          arena.allocate(length).copyFrom(MemorySegment.ofArray(buffer).asSlice(0, length));
      for (int done = 0; done < length; ) {
        done += Libc.call("pwrite", descriptor, memory.asSlice(done), length - done, offset + done);
      }
    }
  }

  public Status status() throws IOException {
    return Status.of(descriptor, "", Inode.AT_EMPTY_PATH);
  }

  public void setSize(long size) throws IOException {
    Libc.call("ftruncate", descriptor, size);
  }

  @Override
  public void close() throws IOException {
    descriptor.close();
  }
}
