package dev.cubby.core.oci;

import dev.cubby.core.call.BulkStream;
import java.io.IOException;
import java.io.InputStream;
import java.security.MessageDigest;

/** Passes a blob on, and throws in place of its last bytes if its size or digest is wrong. */
public final class VerifiedStream extends BulkStream {
  private final InputStream blob;
  private final Descriptor expected;
  private final MessageDigest hash = Digests.begin();
  private long size;
  private boolean ended;

  public VerifiedStream(InputStream blob, Descriptor expected) {
    this.blob = blob;
    this.expected = expected;
  }

  @Override
  public int read(byte[] bytes, int offset, int length) throws IOException {
    if (ended) {
      return -1;
    }
    int count = blob.read(bytes, offset, length);
    if (count > 0) {
      hash.update(bytes, offset, count);
      size += count;
    }
    if (count < 0 || size >= expected.size()) {
      expected.require(Digests.finish(hash), blob.read() < 0 ? size : size + 1);
      ended = true;
    }
    return count;
  }

  @Override
  public void close() throws IOException {
    blob.close();
  }
}
