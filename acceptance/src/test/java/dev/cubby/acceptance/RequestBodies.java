package dev.cubby.acceptance;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import java.util.zip.GZIPOutputStream;
import org.apache.commons.compress.archivers.tar.TarArchiveEntry;
import org.apache.commons.compress.archivers.tar.TarArchiveOutputStream;

/** Makes JSON and archives for tests that send raw requests. */
final class RequestBodies {
  private RequestBodies() {}

  /** Of JSON that is written with single quotes. */
  static byte[] bytes(String json) {
    return json.replace('\'', '"').getBytes(UTF_8);
  }

  static Stream<TarArchiveEntry> files(int count) {
    return IntStream.range(0, count).mapToObj(number -> new TarArchiveEntry("f" + number));
  }

  static byte[] tarGz(Stream<TarArchiveEntry> empty) throws IOException {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    try (TarArchiveOutputStream tar = new TarArchiveOutputStream(new GZIPOutputStream(bytes))) {
      tar.setLongFileMode(TarArchiveOutputStream.LONGFILE_GNU);
      for (var entries = empty.iterator(); entries.hasNext(); ) {
        tar.putArchiveEntry(entries.next());
        tar.closeArchiveEntry();
      }
    }
    return bytes.toByteArray();
  }

  static void put(TarArchiveOutputStream tar, String name, String json) throws IOException {
    TarArchiveEntry entry = new TarArchiveEntry(name);
    entry.setSize(bytes(json).length);
    tar.putArchiveEntry(entry);
    tar.write(bytes(json));
    tar.closeArchiveEntry();
  }
}
