package dev.cubby.core.guest;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.cubby.core.guest.Failures.Subject;
import java.time.Duration;
import java.util.List;

/**
 * What only the guest of a pod offers, since nothing else can see its cgroup or its files. Fails
 * like {@link Guest}.
 */
public final class PodGuest {
  /** Also that of a virtual machine's guest. */
  public static final int PORT = 2;

  public static final int GATEWAY_PORT = 7701;

  /** It is silent while it passes a large folder, or what has not changed. */
  private static final Duration WALK_PATIENCE = Duration.ofSeconds(45);

  private static final Duration QUICK = Duration.ofSeconds(3);
  private static final int WALK_ALL = 0;
  private static final int WALK_ONE = 1;
  private static final int MEASURE = 2;

  private final Connection.Opener quick;
  private final Connection.Opener patient;

  /** What a sandbox uses, less the guest's own CPU time. */
  public record Usage(long memoryBytes, long cpuMillis, int processes) {}

  public PodGuest(GuestAddress address) {
    this.quick = new Connection.Opener(address, QUICK);
    this.patient = new Connection.Opener(address, WALK_PATIENCE);
  }

  public Usage usage() {
    Frame answer = ask(quick, new Message(Protocol.USAGE));
    return new Usage(answer.count(), answer.count(), answer.i32());
  }

  /** Whether a TCP connection from the sandbox to an IP address succeeds. Nothing is sent on it. */
  public boolean reaches(String address, int port) {
    return ask(patient, new Message(Protocol.REACH).text("The address", address).u32(port)).flag();
  }

  /** Kills every process. Until {@link #resume} it answers only this class. Safe to repeat. */
  public void halt() {
    ask(patient, new Message(Protocol.HALT));
  }

  public void resume() {
    ask(patient, new Message(Protocol.RESUME));
  }

  /** Ends the guest, and with it the sandbox. */
  public void quit() {
    try (Connection connection = quick.open(new Message(Protocol.QUIT), Subject.NONE)) {
      connection.awaitHangUp();
    }
  }

  /** Walks the root, less the {@code excluded} paths, which are relative to it. */
  public RootWalk walk(List<String> excluded) {
    return new RootWalk(patient.open(walk("", WALK_ALL, excluded), Subject.NONE));
  }

  /** A walk that gives one path in full, or nothing if that is gone. */
  public RootWalk fetch(String rawPath) {
    return new RootWalk(patient.open(walk(rawPath, WALK_ONE, List.of()), Subject.NONE));
  }

  /** The space that the files take which have changed since the guest started. */
  public long measure(List<String> excluded) {
    return ask(patient, walk("", MEASURE, excluded)).count();
  }

  /** Begins to change the root. Only for a sandbox in which nothing has run. */
  public RootWriter write() {
    Message request = new Message(Protocol.APPLY).text("The user", "0").text("The path", "/");
    Connection connection = patient.open(request, Subject.NONE);
    return connection.closingOnFailure(() -> new RootWriter(new Upload(connection)));
  }

  private static Message walk(String rawPath, int mode, List<String> excluded) {
    return new Message(Protocol.WALK)
        .text("The user", "0")
        .text("The path", "/" + rawPath, ISO_8859_1)
        .u8(mode)
        .texts("A path", excluded);
  }

  private static Frame ask(Connection.Opener opener, Message request) {
    try (Connection connection = opener.open(request, Subject.NONE)) {
      return connection.receive().expect(Protocol.OK);
    }
  }
}
