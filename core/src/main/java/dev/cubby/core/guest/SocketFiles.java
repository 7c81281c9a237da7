package dev.cubby.core.guest;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.cubby.core.guest.Failures.Subject;
import dev.cubby.sdk.CubbyException;
import dev.cubby.sdk.ErrorCode;
import dev.cubby.sdk.FileEntry;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** File requests to a guest, one connection each. */
final class SocketFiles implements GuestFiles {
  private static final int KEEP_MODE = -1;
  private static final int MAX_NAME_LENGTH = 255;

  private final Connection.Opener opener;
  private final String user;

  SocketFiles(Connection.Opener opener, String user) {
    this.opener = opener;
    this.user = user;
  }

  @Override
  public FileEntry stat(String path) {
    try (Connection connection = open(request(Protocol.STAT, path), path)) {
      return Entry.read(connection.receive()).describe(lastName(path));
    }
  }

  private static String lastName(String path) {
    int end = path.length();
    while (end > 0 && path.charAt(end - 1) == '/') {
      end--;
    }
    return end == 0 ? "/" : path.substring(path.lastIndexOf('/', end - 1) + 1, end);
  }

  @Override
  public List<FileEntry> list(String path, int limit) {
    try (Connection connection = open(request(Protocol.LIST, path), path)) {
      return connection.within(opener.patience(), () -> receiveListing(connection, path, limit));
    }
  }

  private static List<FileEntry> receiveListing(Connection connection, String path, int limit) {
    List<FileEntry> entries = new ArrayList<>();
    for (Frame frame : connection.receiveUntilEnd()) {
      Entry entry = Entry.read(frame);
      Failures.require(
          Entry.isPlainName(entry.name()) && entry.name().length() <= MAX_NAME_LENGTH,
          "it listed an impossible name");
      if (entries.size() >= limit) {
        throw new CubbyException(
            ErrorCode.TOO_LARGE,
            "%s has more than %d entries.".formatted(Failures.quotable(path), limit),
            "Look at a part of it with a command, such as find or ls with head.");
      }
      entries.add(entry.describe(entry.name()));
    }
    return entries;
  }

  @Override
  public void read(String path, long offset, long length, OutputStream target) throws IOException {
    if (offset < 0 || length < 0) {
      throw CubbyException.invalid("An offset or length is negative.", "Pass 0 or more.");
    }
    try (Connection connection = open(request(Protocol.READ, path).i64(offset).i64(length), path)) {
      connection.receiveContent(length, target);
    }
  }

  @Override
  public long write(String path, @Nullable Integer mode, InputStream content) throws IOException {
    Message request =
        request(Protocol.WRITE, path).u32(mode == null ? KEEP_MODE : mode & Entry.MODE_BITS);
    return upload(request, path, content);
  }

  long upload(Message request, String path, InputStream content) throws IOException {
    try (Upload upload = new Upload(open(request, path))) {
      upload.awaitConsent();
      long size = upload.sendContent(content);
      upload.awaitCompletion();
      return size;
    }
  }

  @Override
  public void readTree(String path, OutputStream tar) throws IOException {
    try (Connection connection = open(request(Protocol.READ_TREE, path), path)) {
      connection.receive().expect(Protocol.OK);
      TarPacker.pack(connection, tar);
    }
  }

  @Override
  public long writeTree(String path, InputStream tar) throws IOException {
    try (Upload upload = new Upload(open(request(Protocol.WRITE_TREE, path), path))) {
      upload.awaitConsent();
      long size = TarUnpacker.unpack(tar, upload);
      upload.send(new Message(Protocol.END));
      upload.awaitCompletion();
      return size;
    }
  }

  Message request(int type, String path) {
    return new Message(type).text("The user", user).text("The path", absolute(path));
  }

  static String absolute(String path) {
    if (!path.startsWith("/") || path.getBytes(UTF_8).length > Protocol.MAX_PATH_BYTES) {
      throw CubbyException.invalid(
          "'%s' is not an absolute path of at most %d bytes."
              .formatted(Failures.quotable(path), Protocol.MAX_PATH_BYTES),
          "Pass a path such as /workspace/notes.txt.");
    }
    return path;
  }

  Connection open(Message request, String path) {
    return opener.open(request, new Subject(user, path));
  }
}
