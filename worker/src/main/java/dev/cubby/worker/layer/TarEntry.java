package dev.cubby.worker.layer;

import java.time.Instant;
import java.util.List;
import java.util.Map;

/**
 * One entry of a layer, with ids as a sandbox sees them.
 *
 * @param type the header's type flag
 * @param target of a link; else empty
 * @param runs the parts of a regular file that the archive holds, in order; the rest is zeros
 */
record TarEntry(
    char type,
    String path,
    String target,
    int mode,
    long uid,
    long gid,
    Instant modified,
    Map<String, String> xattrs,
    long size,
    List<Run> runs) {

  record Run(long offset, long length) {
    long end() {
      return offset + length;
    }
  }

  static final char FILE = '0';
  static final char HARD_LINK = '1';
  static final char SYMBOLIC_LINK = '2';
  static final char CHARACTER_DEVICE = '3';
  static final char BLOCK_DEVICE = '4';
  static final char FOLDER = '5';
  static final char FIFO = '6';

  /** Before a name, says that the layers below lose it. */
  static final String WHITEOUT = ".wh.";

  static final int MAX_COUNT = 3_000_000;
  static final int MAX_RUNS = 1 << 18;

  long storedBytes() {
    return runs.stream().mapToLong(Run::length).sum();
  }
}
