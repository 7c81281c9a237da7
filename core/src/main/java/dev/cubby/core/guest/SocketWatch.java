package dev.cubby.core.guest;

import dev.cubby.core.path.FolderWatch;
import dev.cubby.core.path.PathChange;
import dev.cubby.core.path.PathChange.Kind;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;

/** A connection on which a guest reports changes. */
final class SocketWatch implements FolderWatch {
  /** By their numbers in the protocol. */
  private static final List<Kind> KINDS =
      List.of(Kind.CREATE, Kind.WRITE, Kind.REMOVE, Kind.RENAME, Kind.ATTRIBUTES);

  private static final int MAX_DRAINED_BYTES = 1 << 20;

  private final Connection connection;
  private final Duration patience;
  private final String folder;
  private final String namespace;
  private boolean catchingUp;
  private long receivedBytes;

  SocketWatch(Connection connection, Duration patience, String folder, String namespace) {
    this.connection = connection;
    this.patience = patience;
    this.folder = folder;
    this.namespace = namespace;
  }

  @Override
  public PathChange next() {
    Frame frame = connection.await();
    return read(hasCaughtUp(frame) ? connection.await() : frame);
  }

  @Override
  public List<PathChange> drain() {
    return connection.within(patience, this::receiveWaiting);
  }

  private List<PathChange> receiveWaiting() {
    List<PathChange> changes = new ArrayList<>();
    for (long limit = receivedBytes + MAX_DRAINED_BYTES; receivedBytes < limit; ) {
      // A guest that has given up cannot be written to, and its reason is behind what is waiting.
      if (!catchingUp && !connection.hasBuffered()) {
        connection.send(new Message(Protocol.CATCH_UP));
        catchingUp = true;
      }
      Frame frame = connection.receive();
      if (hasCaughtUp(frame)) {
        break;
      }
      changes.add(read(frame));
    }
    return changes;
  }

  private boolean hasCaughtUp(Frame frame) {
    boolean answer = catchingUp && frame.type() == Protocol.OK;
    catchingUp &= !answer;
    return answer;
  }

  private PathChange read(Frame frame) {
    receivedBytes += Protocol.HEADER_BYTES + frame.length();
    int kind = frame.expect(Protocol.CHANGE).u8();
    Failures.require(kind < KINDS.size(), "a change had an impossible kind");
    String name = frame.text(Protocol.MAX_PATH_BYTES);
    String path = name.equals(".") ? folder : DetailedEntries.below(folder, name);
    if (!frame.flag()) {
      return new PathChange(KINDS.get(kind), name, null);
    }
    Frame entry = connection.receive();
    receivedBytes += entry.length();
    return new PathChange(KINDS.get(kind), name, DetailedEntries.read(entry, namespace, _ -> path));
  }

  @Override
  public void close() {
    connection.close();
  }
}
