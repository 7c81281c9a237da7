package dev.cubby.core.guest;

import static dev.cubby.core.guest.SandboxTestBase.assertRefused;
import static dev.cubby.sdk.ErrorCode.NOT_FOUND;
import static dev.cubby.sdk.ErrorCode.TOO_LARGE;
import static dev.cubby.sdk.ErrorCode.UNAVAILABLE;
import static java.io.OutputStream.nullOutputStream;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.cubby.core.id.ProcessId;
import dev.cubby.core.path.FolderWatch;
import dev.cubby.sdk.CubbyException;
import java.io.DataOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CountDownLatch;
import org.apache.commons.io.input.NullInputStream;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** The client against a peer that lies or stalls. */
@Timeout(60)
class HostileGuestTest {
  private static final ProcessId ID = ProcessId.random();
  private static final Message OK = new Message(Protocol.OK);
  private static final Message END = new Message(Protocol.END);

  private volatile Peer.Behaviour behaviour;
  private GuestAddress address;
  private Peer peer;
  private Guest guest;
  private Guest impatient;

  @BeforeEach
  void listen(@TempDir Path folder) throws IOException {
    address = new GuestAddress(folder.resolve("socket").toString(), "token");
    peer = new Peer(Path.of(address.socket()), connection -> behaviour.serve(connection));
    guest = new SocketGuest(address);
    impatient = new SocketGuest(address, Duration.ofMillis(100));
  }

  @AfterEach
  void stopListening() throws IOException {
    peer.close();
  }

  @Test
  void aMissingSocketIsUnavailable() {
    Guest absent = new SocketGuest(new GuestAddress("/no/such/socket", ""));
    assertRefused(UNAVAILABLE, "could not be reached", absent::processes);
  }

  @Test
  void silenceEndsEveryCallAtItsDeadline() {
    behaviour = _ -> stall();
    everyCall(impatient).forEach(call -> assertRefused(UNAVAILABLE, "too long", call));
  }

  @Test
  void aPeerThatStopsReadingEndsAnUpload() {
    behaviour = sending(OK.encode(), true);
    var endless = new NullInputStream(Long.MAX_VALUE);
    assertRefused(UNAVAILABLE, "too long", () -> impatient.files("u").write("/a", null, endless));
  }

  @Test
  void anEventMayTakeAnyTimeToBeginButNotToEnd() {
    behaviour =
        connection -> {
          connection.write(OK.encode());
          Thread.sleep(1500);
          connection.write(
              new ByteBuffer[] {output(0, 3).encode(), output(3, 9).encode().limit(9)});
          stall();
        };
    Guest brief = new SocketGuest(address, Duration.ofSeconds(1));
    try (ProcessStream stream = brief.attach(ID, OutputCursor.START)) {
      assertThat(stream.next()).isInstanceOf(ProcessEvent.Output.class);
      assertRefused(UNAVAILABLE, "too long", stream::next);
    }
  }

  @Test
  void aListingThatDripsHasOneDeadline() {
    behaviour =
        connection -> {
          while (true) {
            connection.write(entry(Entry.FILE, "a", 0).encode());
            Thread.sleep(10);
          }
        };
    assertRefused(UNAVAILABLE, "too long", () -> impatient.files("u").list("/", Integer.MAX_VALUE));
  }

  @Test
  void anOverlongFrameIsRefusedUnread() {
    for (int length : new int[] {Protocol.MAX_REPLY_BYTES + 1, Integer.MAX_VALUE, -1}) {
      behaviour =
          sending(ByteBuffer.allocate(5).put((byte) Protocol.OK).putInt(length).flip(), true);
      everyCall(guest).forEach(call -> assertRefused(UNAVAILABLE, "frame was too long", call));
    }
  }

  @Test
  void eventsMustKeepTheirOrder() {
    Message exited = new Message(Protocol.EXITED).u32(0).i64(0);
    assertBadEvents("backwards", output(9, 5));
    assertBadEvents("backwards", output(10, 5), output(14, 5));
    assertBadEvents("out of range", output(Long.MAX_VALUE, 5));
    assertBadEvents("no content", output(10, 0));
    assertBadEvents("twice", exited, exited);
    assertBadEvents("without an exit code", new Message(Protocol.DRAINED));
  }

  @Test
  void aFileMayNotBeLongerThanAskedFor() {
    answer(data(11), END);
    assertRefused(
        UNAVAILABLE, "more of a file", () -> files().read("/a", 0, 10, nullOutputStream()));
    assertBadTree("longer than announced", entry(Entry.FILE, "a", 10), data(11));
  }

  @Test
  void aFileMayNotGoOnWithoutContent() {
    ThrowingCallable read = () -> files().read("/a", 0, 10, nullOutputStream());
    answer(data(1), data(0), END);
    assertRefused(UNAVAILABLE, "had no content", read);
    answer(data(1), OK, END);
    assertRefused(UNAVAILABLE, "in place of content", read);
  }

  @Test
  void aTreeMayHoldNoNameThatIsUnsafeToUnpack() {
    Message folder = entry(Entry.FOLDER, "d", 0);
    for (String name : List.of("", "..", "../x", "/etc/x", "d/..", "d/../../x", "d//x", "e/x")) {
      assertBadTree("unsafe", folder, entry(Entry.FILE, name, 0));
    }
    Message link = entry(Entry.SYMLINK, "d", 0);
    assertBadTree("unsafe", link, entry(Entry.FILE, "d/x", 0));
    assertBadTree("unsafe", link, folder);
    assertBadTree("unsafe", link, entry(Entry.FILE, "e", 0), folder);
    assertBadTree("impossible kind", entry(Entry.HARD_LINK, "a", 0));

    answer(entry(Entry.FILE, "../x", 0), END);
    assertRefused(UNAVAILABLE, "impossible name", () -> files().list("/", 9));
  }

  @Test
  void theProcessListIsBoundedAndItsIdsAreChecked() {
    answer(child("../x"), END);
    assertRefused(UNAVAILABLE, "no valid id", guest::processes);
    behaviour =
        connection -> {
          while (true) {
            connection.write(child(ProcessId.random().value()).encode());
          }
        };
    assertRefused(UNAVAILABLE, "too many", guest::processes);
  }

  @Test
  void aRefusalCannotSmuggleControlCharactersOrLength() {
    answer(new Message(Protocol.REFUSED).u8(7).text("", "\u001b[2J\n" + "x".repeat(4000)).u8(0));
    assertRefused(NOT_FOUND, "?[2J?xx", () -> files().stat("/a"));
    assertThat(catchThrowable(() -> files().stat("/a")).getMessage()).hasSizeLessThan(400);
  }

  @Test
  void mangledAnswersFailOnlyInTheDeclaredWay() {
    Random random = new Random(1);
    List<Message> frames =
        List.of(OK, END, data(4), output(0, 4), entry(Entry.FILE, "a", 4), child(ID.value()));
    for (int round = 0; round < 300; round++) {
      ByteBuffer bytes = join(random.ints(4, 0, frames.size()).mapToObj(frames::get).toList());
      bytes.put(random.nextInt(bytes.limit()), (byte) random.nextInt());
      behaviour = sending(bytes, false);
      for (ThrowingCallable call : everyCall(guest)) {
        Throwable failure = catchThrowable(call);
        if (failure != null) {
          assertThat(failure).isInstanceOf(CubbyException.class);
        }
      }
    }
  }

  @Test
  void aSavedTreeHoldsNothingBesideThePathThatWasAskedFor() {
    for (String planted : List.of("planted", "out/../other", "out/link/passwd")) {
      answerAfterOk(
          entry(Entry.FOLDER, "out", 0),
          entry(Entry.SYMLINK, "out/link", 0),
          entry(Entry.FILE, planted, 0),
          END);
      Allowance allowance = new Allowance(9, 9, Duration.ofMinutes(1));
      var nowhere = new DataOutputStream(nullOutputStream());
      assertRefused(
          UNAVAILABLE, "broken answer", () -> guest.trees("u").save("/out", allowance, nowhere));
    }
  }

  private static List<ThrowingCallable> everyCall(Guest guest) {
    GuestFiles files = guest.files("u");
    return List.of(
        () -> new Run(ID, guest.spawn(ID, Script.of("true").command())).finish(),
        () -> guest.write(ID, new byte[1], false, Duration.ZERO),
        () -> guest.stop(ID, Duration.ZERO),
        guest::processes,
        () -> guest.dial(80),
        () -> files.stat("/"),
        () -> files.list("/", 9),
        () -> files.read("/", 0, 9, nullOutputStream()),
        () -> files.write("/", null, new NullInputStream(9)),
        () -> files.readTree("/", nullOutputStream()));
  }

  @Test
  void detailsAndChangesStayInsideWhatWasAskedFor() {
    GuestPaths paths = guest.paths("u", "user.a.");
    for (String name : List.of("", "/etc", "a/../../b", "a//b")) {
      answer(detailed(name).u32(0), END);
      assertRefused(UNAVAILABLE, "outside the folder", () -> paths.list("/a", 9));
      answerAfterOk(new Message(Protocol.CHANGE).u8(0).text("", name).flag(false));
      try (FolderWatch watch = paths.watch("/a", new FolderWatch.Options(true, false))) {
        assertRefused(UNAVAILABLE, "outside the folder", watch::next);
      }
    }
    answer(detailed("").u32(1).text("", "user.b").text("", "value"));
    assertRefused(UNAVAILABLE, "not asked for", () -> paths.describe("/a"));
    answer(detailed("").u32(Integer.MAX_VALUE));
    assertRefused(UNAVAILABLE, "ended early", () -> paths.describe("/a"));
  }

  @Test
  void anEndlessListingOrWatchIsCutOff() {
    GuestPaths paths = guest.paths("u", "user.a.");
    behaviour = repeating(detailed("a").u32(0));
    assertRefused(TOO_LARGE, "50,000 entries", () -> paths.list("/", 1));
    Peer.Behaviour changes = repeating(new Message(Protocol.CHANGE).u8(0).text("", "a").u8(0));
    behaviour =
        connection -> {
          connection.write(OK.encode());
          changes.serve(connection);
        };
    try (FolderWatch watch = paths.watch("/", new FolderWatch.Options(false, false))) {
      assertThat(watch.drain().size()).isBetween(1, 200_000);
    }
  }

  private static Peer.Behaviour repeating(Message frame) {
    ByteBuffer many = join(Collections.nCopies(100, frame));
    return connection -> {
      while (true) {
        connection.write(many.duplicate());
      }
    };
  }

  /** All but its attributes. */
  private static Message detailed(String name) {
    return entry(Entry.FILE, name, 0).u8(Entry.FILE).u32(0644).text("", "u").text("", "g");
  }

  private void assertBadEvents(String words, Message... events) {
    answerAfterOk(events);
    assertRefused(
        UNAVAILABLE,
        words,
        () -> {
          try (ProcessStream stream = guest.attach(ID, new OutputCursor(10, 0))) {
            for (Message _ : events) {
              stream.next();
            }
          }
        });
  }

  private void assertBadTree(String words, Message... frames) {
    answerAfterOk(frames);
    assertRefused(UNAVAILABLE, words, () -> files().readTree("/", nullOutputStream()));
  }

  private GuestFiles files() {
    return guest.files("u");
  }

  private void answerAfterOk(Message... frames) {
    List<Message> all = new ArrayList<>(List.of(frames));
    all.addFirst(OK);
    behaviour = sending(join(all), false);
  }

  private void answer(Message... frames) {
    behaviour = sending(join(List.of(frames)), false);
  }

  private static Peer.Behaviour sending(ByteBuffer bytes, boolean thenStall) {
    return connection -> {
      connection.read(ByteBuffer.allocate(4096));
      connection.write(bytes.duplicate());
      if (thenStall) {
        stall();
      }
    };
  }

  private static void stall() throws InterruptedException {
    new CountDownLatch(1).await();
  }

  private static ByteBuffer join(List<Message> frames) {
    ByteBuffer bytes = ByteBuffer.allocate(8192);
    frames.forEach(frame -> bytes.put(frame.encode()));
    return bytes.flip();
  }

  private static Message output(long offset, int size) {
    return new Message(Protocol.OUTPUT).u8(0).i64(offset).bytes(new byte[size], 0, size);
  }

  private static Message data(int size) {
    return new Message(Protocol.DATA).bytes(new byte[size], 0, size);
  }

  private static Message entry(int kind, String name, long size) {
    return new Entry(kind, 0644, size, Instant.EPOCH, name, "/etc").toMessage(UTF_8);
  }

  private static Message child(String id) {
    return new Message(Protocol.CHILD).text("", id).u32(2).text("", "sleep");
  }
}
