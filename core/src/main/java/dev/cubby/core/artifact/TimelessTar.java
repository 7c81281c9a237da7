package dev.cubby.core.artifact;

import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.time.Instant;
import java.util.Arrays;
import org.apache.commons.compress.archivers.tar.TarConstants;
import org.apache.commons.compress.archivers.tar.TarUtils;

/**
 * Gives every entry of a passing GNU tar archive the same time. A sandbox's archives are sorted and
 * name no owners, so the same names, modes and contents then make the same bytes.
 */
final class TimelessTar extends OutputStream {
  /** Not 1970, which tar warns about and zip cannot hold. */
  private static final long TIME = Instant.parse("2000-01-01T00:00:00Z").getEpochSecond();

  private static final int BLOCK = TarConstants.DEFAULT_RCDSIZE;
  private static final int SIZE_AT = 124;
  private static final int TIME_AT = SIZE_AT + TarConstants.SIZELEN;
  private static final int CHECKSUM_AT = TarConstants.CHKSUM_OFFSET;

  private final OutputStream out;
  private final ByteBuffer header = ByteBuffer.allocate(BLOCK);
  private long contentLeft;

  TimelessTar(OutputStream out) {
    this.out = out;
  }

  @Override
  public void write(int value) throws IOException {
    write(new byte[] {(byte) value});
  }

  @Override
  @SuppressWarnings("ThreadPriorityCheck")
  public void write(byte[] bytes, int offset, int length) throws IOException {
    for (int done = 0, count; done < length; done += count) {
      if (contentLeft > 0) {
        count = (int) Math.min(length - done, contentLeft);
        out.write(bytes, offset + done, count);
        contentLeft -= count;
      } else {
        count = Math.min(length - done, header.remaining());
        if (!header.put(bytes, offset + done, count).hasRemaining()) {
          pass(header.clear().array());
        }
      }
    }
    // Compressing never blocks, so it would keep a carrier thread from all other calls.
    Thread.yield();
  }

  @Override
  public void close() throws IOException {
    out.close();
  }

  private void pass(byte[] block) throws IOException {
    boolean endMark = block[0] == 0;
    if (!endMark) {
      long size = TarUtils.parseOctalOrBinary(block, SIZE_AT, TarConstants.SIZELEN);
      contentLeft = Math.ceilDiv(size, BLOCK) * BLOCK;
      TarUtils.formatLongOctalBytes(TIME, block, TIME_AT, TarConstants.MODTIMELEN);
      Arrays.fill(block, CHECKSUM_AT, CHECKSUM_AT + TarConstants.CHKSUMLEN, (byte) ' ');
      TarUtils.formatCheckSumOctalBytes(
          TarUtils.computeCheckSum(block), block, CHECKSUM_AT, TarConstants.CHKSUMLEN);
    }
    out.write(block);
  }
}
