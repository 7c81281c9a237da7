package dev.cubby.core.guest;

import dev.cubby.core.path.FolderWatch;
import dev.cubby.core.path.OpenFile;
import dev.cubby.core.path.PathDetails;
import dev.cubby.core.text.Texts;
import dev.cubby.sdk.CubbyException;
import dev.cubby.sdk.ErrorCode;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Requests about single paths, one connection each. */
final class SocketPaths implements GuestPaths {
  private static final int MAX_ENTRIES = 50_000;
  private static final int MAX_LISTING_BYTES = 16 << 20;

  private final Connection.Opener opener;
  private final SocketFiles files;
  private final String namespace;

  private record Opened(Connection connection, long size) implements OpenFile {
    @Override
    public long copy(long offset, long length, OutputStream target) throws IOException {
      connection.send(new Message(Protocol.RANGE).i64(offset).i64(length));
      return connection.receiveContent(length, target);
    }

    @Override
    public void close() {
      connection.close();
    }
  }

  SocketPaths(Connection.Opener opener, String user, String namespace) {
    this.opener = opener;
    this.files = new SocketFiles(opener, user);
    this.namespace = namespace;
  }

  @Override
  public Optional<String> home() {
    try (Connection connection = files.open(files.request(Protocol.HOME, "/"), "/")) {
      return Optional.of(connection.receive().expect(Protocol.OK).text(Protocol.MAX_PATH_BYTES));
    } catch (CubbyException e) {
      if (e.getCause() instanceof Failures.NoUser) {
        return Optional.empty();
      }
      throw e;
    }
  }

  @Override
  public PathDetails describe(String path) {
    try (Connection connection = describe(path, 0)) {
      return DetailedEntries.read(connection.receive(), namespace, _ -> path);
    }
  }

  private Connection describe(String path, int depth) {
    return files.open(
        files.request(Protocol.DESCRIBE, path).u32(depth).text("The namespace", namespace), path);
  }

  @Override
  public List<PathDetails> list(String folder, int depth) {
    try (Connection connection = describe(folder, Math.max(depth, 1))) {
      return connection.within(opener.patience(), () -> receiveListing(connection, folder));
    }
  }

  private List<PathDetails> receiveListing(Connection connection, String folder) {
    List<PathDetails> entries = new ArrayList<>();
    long bytes = 0;
    for (Frame frame : connection.receiveUntilEnd()) {
      bytes += frame.length() + folder.length();
      if (entries.size() == MAX_ENTRIES || bytes > MAX_LISTING_BYTES) {
        throw new CubbyException(
            ErrorCode.TOO_LARGE,
            "The listing of %s has more than %,d entries or %s."
                .formatted(Failures.quotable(folder), MAX_ENTRIES, Texts.bytes(MAX_LISTING_BYTES)),
            "List it to a smaller depth, or use a command such as find.");
      }
      entries.add(
          DetailedEntries.read(frame, namespace, name -> DetailedEntries.below(folder, name)));
    }
    return entries;
  }

  @Override
  public OpenFile open(String path) {
    Connection connection = files.open(files.request(Protocol.OPEN, path), path);
    return connection.closingOnFailure(
        () -> new Opened(connection, Entry.read(connection.receive()).size()));
  }

  @Override
  public long put(String path, Map<String, String> metadata, InputStream content)
      throws IOException {
    Message request = files.request(Protocol.PUT, path).u32(metadata.size());
    metadata.forEach((key, value) -> request.text("A key", namespace + key).text("A value", value));
    return files.upload(request, path, content);
  }

  @Override
  public boolean makeFolder(String path) {
    try (Connection connection = files.open(files.request(Protocol.MAKE_FOLDER, path), path)) {
      return connection.receive().expect(Protocol.OK).flag();
    }
  }

  @Override
  public void move(String path, String destination) {
    Message request =
        files.request(Protocol.MOVE, path).text("The path", SocketFiles.absolute(destination));
    try (Connection connection = files.open(request, path)) {
      // Moving a file of the image copies it.
      connection.receive(SocketTrees.LONGEST_CHANGE).expect(Protocol.END);
    }
  }

  @Override
  public void remove(String path) {
    new SocketTrees(opener, "0").remove(path);
  }

  @Override
  public FolderWatch watch(String folder, FolderWatch.Options options) {
    Message request =
        files
            .request(Protocol.WATCH, folder)
            .flag(options.recursive())
            .flag(options.details())
            .text("The namespace", namespace);
    Connection connection = files.open(request, folder);
    connection.closingOnFailure(() -> connection.receive().expect(Protocol.OK));
    return new SocketWatch(connection, opener.patience(), folder, namespace);
  }
}
