package dev.cubby.core.guest;

import static java.io.OutputStream.nullOutputStream;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.cubby.core.id.ProcessId;
import dev.cubby.core.path.FolderWatch;
import dev.cubby.core.path.OpenFile;
import dev.cubby.core.tar.TarEntry;
import dev.cubby.core.tar.TarReader;
import dev.cubby.fuzz.Talker;
import dev.cubby.fuzz.Target;
import dev.cubby.sdk.CubbyException;
import dev.cubby.sdk.internal.Json;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/**
 * All that a guest answers to the call that the first byte chooses. The call hangs up, fails only
 * with a {@link CubbyException} that is fit to show, and gives no path outside what was asked for.
 */
public final class GuestAnswersTarget implements Target {
  private static final ProcessId ID = new ProcessId(ProcessId.PREFIX + "_" + "0".repeat(20));
  private static final Message OK = new Message(Protocol.OK).u32(1);
  private static final Message END = new Message(Protocol.END);
  private static final Message DATA = new Message(Protocol.DATA).u32(7);

  private final Talker talker = new Talker();
  private final GuestAddress address = new GuestAddress(talker.path(), "");
  private final Guest guest = new SocketGuest(address);
  private final GuestFiles files = guest.files("u");
  private final GuestTrees trees = guest.trees("u");
  private final GuestPaths paths = guest.paths("u", "user.");
  private final PodGuest pod = new PodGuest(address);
  private final VmGuest vm = new VmGuest(address, Duration.ofSeconds(30));
  private final List<Case> cases = new ArrayList<>();

  private interface Call {
    void make() throws IOException;
  }

  private record Case(Call call, List<Message> honestAnswer) {}

  public GuestAnswersTarget() throws IOException {
    Message file = entry(Entry.FILE, "f");
    Message[] tree = {
      OK, entry(Entry.FOLDER, "d"), entry(Entry.FILE, "d/f"), DATA, entry(Entry.SYMLINK, "d/l"), END
    };
    Message exited = new Message(Protocol.EXITED).u32(0).i64(5);
    add(this::follow, OK, output(0), output(9), exited, new Message(Protocol.DRAINED));
    Message child = new Message(Protocol.CHILD).text("", ID.value()).u32(2).text("", "sleep");
    add(() -> show(guest.processes().values()), child, END);
    add(() -> guest.write(ID, new byte[1], false, Duration.ZERO), OK);
    add(() -> show(files.stat("/w")), file);
    add(() -> files.list("/w", 9).forEach(each -> checkBelow(each.name())), file, END);
    add(this::read, DATA, DATA, END);
    add(() -> files.write("/w", null, new ByteArrayInputStream(new byte[1])), OK, END);
    add(this::readTree, tree);
    add(() -> show(trees.fingerprint("/w", List.of(), Instant.EPOCH, allowance())), tree);
    add(this::survey, tree);
    add(() -> trees.save("/d", allowance(), new DataOutputStream(nullOutputStream())), tree);
    add(
        paths::home,
        new Message(Protocol.REFUSED).u8(4).text("", "/w").text("", "there is no such user"));
    add(this::listDetails, detailed("d/l"), END);
    add(this::open, file, DATA, END);
    Message change = new Message(Protocol.CHANGE).u8(0).text("", "d/l").flag(true);
    add(this::watch, OK, change, detailed("d/l"));
    add(pod::usage, new Message(Protocol.OK).i64(1).i64(2).u32(3));
    add(this::walk, item(), DATA, END, END);
    add(vm::usage, new Message(Protocol.OK).i64(1).i64(0).u32(3));
    add(() -> vm.settle(true).close(), OK);
  }

  @Override
  public List<byte[]> seeds() {
    List<byte[]> seeds = new ArrayList<>();
    for (Case each : cases) {
      ByteBuffer seed = ByteBuffer.allocate(1024).put((byte) seeds.size());
      each.honestAnswer().forEach(frame -> seed.put(frame.encode()));
      seeds.add(Arrays.copyOf(seed.array(), seed.position()));
    }
    return seeds;
  }

  @Override
  public boolean run(byte[] input) throws Exception {
    talker.willSay(Arrays.copyOfRange(input, 1, input.length));
    try {
      cases.get(Byte.toUnsignedInt(input[0]) % cases.size()).call().make();
      return true;
    } catch (CubbyException e) {
      assertThat(e.getMessage()).hasSizeLessThan(1000).doesNotContainPattern("\\p{Cc}");
      return false;
    } finally {
      talker.heard();
    }
  }

  private void add(Call call, Message... honestAnswer) {
    cases.add(new Case(call, List.of(honestAnswer)));
  }

  private void follow() {
    try (ProcessStream stream = guest.attach(ID, OutputCursor.START)) {
      OutputCursor end = OutputCursor.START;
      for (var event = stream.next();
          !(event instanceof ProcessEvent.Drained);
          event = stream.next()) {
        if (event instanceof ProcessEvent.Output output) {
          assertThat(output.offset()).isBetween(end.of(output.stream()), output.end() - 1);
          end = end.with(output.stream(), output.end());
        }
      }
    }
  }

  private void read() throws IOException {
    ByteArrayOutputStream content = new ByteArrayOutputStream();
    try {
      files.read("/w", 0, 9, content);
    } finally {
      assertThat(content.size()).isLessThanOrEqualTo(9);
    }
  }

  /** Another reader than the writer's library must find the archive safe to unpack. */
  private void readTree() throws IOException {
    ByteArrayOutputStream archive = new ByteArrayOutputStream();
    files.readTree("/w", archive);
    TarReader tar = new TarReader(new ByteArrayInputStream(archive.toByteArray()));
    Set<String> names = new HashSet<>();
    Set<String> folders = new HashSet<>(Set.of(""));
    for (TarEntry entry; (entry = tar.next()) != null; ) {
      String name = entry.path().replaceFirst("/\\z", "");
      checkBelow(name);
      assertThat(names.add(name)).as("%s is new", name).isTrue();
      assertThat(folders).contains(name.substring(0, name.lastIndexOf('/') + 1));
      if (entry.type() == TarEntry.FOLDER) {
        folders.add(name + "/");
      }
    }
  }

  private void survey() {
    trees.survey("/w", "", List.of(), true, allowance()).forEach(each -> checkBelow(each.name()));
  }

  private void listDetails() {
    paths.list("/w", 9).forEach(each -> checkBelow(each.path().substring("/w/".length())));
  }

  private void open() throws IOException {
    try (OpenFile file = paths.open("/w")) {
      assertThat(file.copy(0, 9, nullOutputStream())).isBetween(0L, 9L);
    }
  }

  private void watch() {
    try (FolderWatch watch = paths.watch("/w", new FolderWatch.Options(true, true))) {
      String name = watch.next().name();
      if (!name.equals(".")) {
        checkBelow(name);
      }
    }
  }

  private void walk() throws IOException {
    try (RootWalk walk = pod.walk(List.of())) {
      for (RootWalk.Item item; (item = walk.next()) != null; ) {
        // What a caller does with a size that it has no room for.
        allowance().take(item.entry().storedBytes());
        ByteArrayOutputStream content = new ByteArrayOutputStream();
        walk.copy((bytes, length) -> content.write(bytes, 0, length));
        assertThat(content.size()).isEqualTo(item.entry().storedBytes());
      }
    }
  }

  private static void checkBelow(String name) {
    assertThat(name.split("/", -1)).doesNotContain("", ".", "..");
  }

  /** As a front would. */
  private static void show(Object result) {
    assertThat(Json.MAPPER.writeValueAsBytes(result)).isNotEmpty();
  }

  private static Allowance allowance() {
    return new Allowance(99, 64 << 10, Duration.ofHours(1));
  }

  private static Message output(long offset) {
    return new Message(Protocol.OUTPUT).u8(0).i64(offset).u32(7);
  }

  private static Message entry(int kind, String name) {
    return new Entry(kind, 0644, 4, Instant.EPOCH, name, "../x").toMessage(UTF_8);
  }

  private static Message detailed(String name) {
    Message owned = entry(Entry.SYMLINK, name).u8(Entry.FILE).u32(0644).text("", "u").text("", "g");
    return owned.u32(1).text("", "user.a").text("", "b");
  }

  private static Message item() {
    Message named = new Message(Protocol.ITEM).u8(TarEntry.FILE).text("", "f").text("", "");
    Message described = named.u32(0644).u32(0).u32(0).i64(1).u32(0).i64(99).flag(true);
    Message withAttributes = described.text("", "user.a").u32(1).u8('b').u8(0).flag(false);
    return withAttributes.u32(1).i64(2).i64(4).i64(0);
  }
}
