package dev.cubby.fuzz;

import dev.cubby.core.tar.TarEntry;
import dev.cubby.core.tar.TarWriter;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.time.Instant;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.zip.GZIPOutputStream;

/** Archives for targets. Blind changes to one would nearly all fail at a header's checksum. */
public final class Tars {
  private static final int BLOCK = 512;
  private static final int CHECKSUM = 148;
  private static final int MAGIC = 257;

  private Tars() {}

  /**
   * The archive that an outline describes, in which one changed byte is another name or link. Each
   * line has an entry's type flag, its path, and a link's target or a file's content, with tabs
   * between them. An extended attribute's name and value may follow.
   */
  public static byte[] fromOutline(String outline) throws IOException {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    TarWriter tar = new TarWriter(bytes);
    for (String line : outline.lines().filter(text -> text.length() > 2).limit(40).toList()) {
      String[] fields = (line.substring(2) + "\t\t\t").split("\t", -1);
      char type = line.charAt(0);
      byte[] content = type == TarEntry.FILE ? Bytes.of(fields[1]) : new byte[0];
      tar.begin(
          new TarEntry(
              type,
              fields[0],
              type == TarEntry.FILE ? "" : fields[1],
              06751,
              1000,
              1000,
              Instant.ofEpochSecond(1_000_000),
              fields[2].isEmpty() ? Map.of() : Map.of(fields[2], fields[3]),
              content.length,
              List.of(new TarEntry.Run(0, content.length))));
      tar.write(content, content.length);
    }
    tar.finish();
    return bytes.toByteArray();
  }

  /** Each kind of entry, and each way to say what a plain header cannot. */
  public static List<byte[]> seeds() throws IOException {
    byte[] plain = fromOutline("5\td/\n0\td/f\ttext\n2\tl\td/f\n1\th\td/f\n6\tp");
    String longName = "n".repeat(120);
    return List.of(
        plain,
        gzip(plain),
        fromOutline("0\t" + longName + "\ttext\tuser.a\tb"),
        extended('L', longName + "\0", "text"),
        extended('g', record("comment=a"), "text"),
        extended('x', record("mtime=1.5") + record("size=4") + record("uid=70000"), "text"),
        extended(
            'x',
            record("GNU.sparse.size=99")
                + record("GNU.sparse.name=s")
                + record("GNU.sparse.numblocks=3")
                + record("GNU.sparse.map=1,2,9,2,99,0"),
            "text"),
        sparse());
  }

  /** Gives each block that looks like a header the right checksum. */
  public static byte[] sealed(byte[] input) {
    byte[] tar = input.clone();
    for (int at = 0; at + BLOCK <= tar.length; at += BLOCK) {
      if (tar[at + MAGIC] == 'u') {
        Arrays.fill(tar, at + CHECKSUM, at + CHECKSUM + 8, (byte) ' ');
        int sum = 0;
        for (int each = at; each < at + BLOCK; each++) {
          sum += Byte.toUnsignedInt(tar[each]);
        }
        System.arraycopy(Bytes.of("%06o\0".formatted(sum)), 0, tar, at + CHECKSUM, 7);
      }
    }
    return tar;
  }

  /** One file, after a header of another type that says more about it. */
  private static byte[] extended(char type, String text, String content) throws IOException {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    TarWriter tar = new TarWriter(bytes);
    for (String part : List.of(text, content)) {
      tar.begin(TarEntry.file("f", 0644, part.length()));
      tar.write(Bytes.of(part), part.length());
    }
    tar.finish();
    byte[] archive = bytes.toByteArray();
    archive[156] = (byte) type;
    return sealed(archive);
  }

  /** A short PAX record, whose length counts its own digits. */
  private static String record(String text) {
    int length = text.length() + 4;
    return (length > 10 ? length : length - 1) + " " + text + "\n";
  }

  private static byte[] sparse() throws IOException {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    TarWriter tar = new TarWriter(bytes);
    List<TarEntry.Run> runs = List.of(new TarEntry.Run(1, 2), new TarEntry.Run(9, 2));
    tar.begin(new TarEntry(TarEntry.FILE, "s", "", 0644, 0, 0, Instant.EPOCH, Map.of(), 99, runs));
    tar.write(Bytes.of("text"), 4);
    tar.finish();
    return bytes.toByteArray();
  }

  private static byte[] gzip(byte[] plain) throws IOException {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    try (OutputStream out = new GZIPOutputStream(bytes)) {
      out.write(plain);
    }
    return bytes.toByteArray();
  }
}
