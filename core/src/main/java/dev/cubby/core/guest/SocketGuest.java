package dev.cubby.core.guest;

import dev.cubby.core.guest.Failures.Subject;
import dev.cubby.core.id.Ids;
import dev.cubby.core.id.ProcessId;
import dev.cubby.sdk.CubbyException;
import dev.cubby.sdk.ProcessInfo;
import dev.cubby.sdk.TerminalSize;
import java.nio.channels.SocketChannel;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;

/** A guest behind a socket. Constructing one opens nothing. */
public final class SocketGuest implements Guest {
  private static final Duration PATIENCE = Duration.ofSeconds(30);
  private static final int MAX_CHILDREN_PER_COMMAND = 100;
  private static final int MAX_CHILDREN = 16_384;
  private static final int MAX_COMMAND_LINE_BYTES = 512;
  private static final int MAX_ID_BYTES = 63;
  private static final int MAX_U16 = 65_535;

  private final Connection.Opener opener;

  public SocketGuest(GuestAddress address) {
    this(address, PATIENCE);
  }

  SocketGuest(GuestAddress address, Duration patience) {
    this.opener = new Connection.Opener(address, patience);
  }

  @Override
  public ProcessStream spawn(ProcessId id, Command command) {
    if (command.programs().isEmpty() || command.programs().contains("")) {
      throw CubbyException.invalid("The command names no program.", "Name one.");
    }
    Message request =
        about(Protocol.SPAWN, id)
            .text("The user", command.user())
            .text("The directory", command.directory())
            .texts("The program", command.programs())
            .texts("The command", command.arguments())
            .texts("A variable", variables(command.env()))
            .flag(command.terminal() != null);
    putSize(request, Objects.requireNonNullElse(command.terminal(), new TerminalSize(0, 0)));
    request
        .flag(command.openStdin())
        .i64(command.timeout() == null ? -1 : Message.bounded(command.timeout()).toMillis())
        .i64(command.killGrace() == null ? -1 : Message.bounded(command.killGrace()).toMillis())
        .duration(command.exitGrace());
    return follow(request, new Subject(command.user(), command.directory()), OutputCursor.START);
  }

  @Override
  public ProcessStream attach(ProcessId id, OutputCursor from) {
    return follow(about(Protocol.ATTACH, id).cursor(from), Subject.NONE, from);
  }

  private ProcessStream follow(Message request, Subject subject, OutputCursor from) {
    Connection connection = opener.open(request, subject);
    Frame ok = connection.closingOnFailure(() -> connection.receive().expect(Protocol.OK));
    int pid = connection.closingOnFailure(() -> ok.hasMore() ? ok.i32() : 0);
    return new SocketProcessStream(connection, pid, from);
  }

  /** Goes in pieces, each with the full patience, so that the guest holds little at a time. */
  @Override
  public boolean write(ProcessId id, byte[] input, boolean close, Duration patience) {
    int offset = 0;
    do {
      int length = Math.min(input.length - offset, Protocol.MAX_DATA_BYTES);
      Message request =
          about(Protocol.INPUT, id)
              .flag(close && offset + length == input.length)
              .duration(patience)
              .bytes(input, offset, length);
      if (!ask(request, Message.bounded(patience)).flag()) {
        return false;
      }
      offset += length;
    } while (offset < input.length);
    return true;
  }

  @Override
  public void resize(ProcessId id, TerminalSize size) {
    Message request = about(Protocol.RESIZE, id);
    putSize(request, size);
    ask(request, Duration.ZERO);
  }

  @Override
  public void stop(ProcessId id, Duration grace) {
    ask(about(Protocol.STOP, id).duration(grace), Duration.ZERO);
  }

  @Override
  public Map<ProcessId, List<ProcessInfo.Child>> processes() {
    try (Connection connection = opener.open(new Message(Protocol.PROCESSES), Subject.NONE)) {
      return connection.within(opener.patience(), () -> receiveChildren(connection));
    }
  }

  private static Map<ProcessId, List<ProcessInfo.Child>> receiveChildren(Connection connection) {
    Map<ProcessId, List<ProcessInfo.Child>> children = new HashMap<>();
    int count = 0;
    for (Frame frame : connection.receiveUntilEnd()) {
      String id = frame.expect(Protocol.CHILD).text(MAX_ID_BYTES);
      Failures.require(Ids.isValid(ProcessId.PREFIX, id), "a command had no valid id");
      List<ProcessInfo.Child> siblings =
          children.computeIfAbsent(new ProcessId(id), _ -> new ArrayList<>());
      Failures.require(
          count < MAX_CHILDREN && siblings.size() < MAX_CHILDREN_PER_COMMAND,
          "it listed too many processes");
      siblings.add(new ProcessInfo.Child(frame.i32(), frame.text(MAX_COMMAND_LINE_BYTES).strip()));
      count++;
    }
    return children;
  }

  /** The channel is a {@link java.nio.channels.SocketChannel}, and passes half-closes on. */
  @Override
  public Optional<SocketChannel> dial(int port) {
    if (port < 1 || port > MAX_U16) {
      throw CubbyException.invalid(port + " is not a port.", "Pass a number from 1 to 65535.");
    }
    return relay(new Message(Protocol.DIAL).u32(port));
  }

  @Override
  public Optional<SocketChannel> dial(String path) {
    return relay(new Message(Protocol.DIAL_PATH).text("The path", path));
  }

  private Optional<SocketChannel> relay(Message request) {
    Connection connection = opener.openUnbuffered(request);
    if (connection.closingOnFailure(() -> connection.receive().expect(Protocol.OK).flag())) {
      return Optional.of(connection.channel());
    }
    connection.close();
    return Optional.empty();
  }

  @Override
  public GuestFiles files(String user) {
    return new SocketFiles(opener, user);
  }

  @Override
  public GuestTrees trees(String user) {
    return new SocketTrees(opener, user);
  }

  @Override
  public GuestPaths paths(String user, String namespace) {
    return new SocketPaths(opener, user, namespace);
  }

  private Frame ask(Message request, Duration expectedWait) {
    try (Connection connection = opener.open(request, Subject.NONE)) {
      return connection.receive(opener.patience().plus(expectedWait)).expect(Protocol.OK);
    }
  }

  private static Message about(int type, ProcessId id) {
    return new Message(type).text("The id", id.value());
  }

  private static void putSize(Message request, TerminalSize size) {
    request.u32(Math.clamp(size.rows(), 0, MAX_U16)).u32(Math.clamp(size.columns(), 0, MAX_U16));
  }

  private static List<String> variables(Map<String, String> env) {
    List<String> variables = new ArrayList<>();
    env.forEach((name, value) -> {
      if (name.isEmpty() || name.contains("=")) {
        throw CubbyException.invalid(
            "'%s' cannot be the name of a variable.".formatted(Failures.quotable(name)),
            "Use a name that is not empty and has no '='.");
      }
      variables.add(name + "=" + value);
    });
    return variables;
  }
}
