package dev.cubby.cli.agent;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.cubby.cli.local.Modes;
import dev.cubby.cli.local.Self;
import dev.cubby.cli.local.TypedPaths;
import dev.cubby.sdk.CubbyException;
import dev.cubby.sdk.ErrorCode;
import dev.cubby.sdk.internal.Json;
import java.io.File;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.channels.FileLock;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import tools.jackson.core.JacksonException;

/** One conversation's private directory. */
public record Session(Path folder, Setup setup) {
  private static final String SETUP = "session.json";

  /** One change of the journal. */
  interface Change {
    void apply(Journal journal) throws IOException;
  }

  static Session create(Setup setup) throws IOException {
    Path all = Files.createDirectories(Self.state().resolve("agents"));
    Path folder = Files.createDirectory(all.resolve(setup.conversation()), Modes.atCreation(0700));
    Session session = new Session(folder, setup);
    Files.createDirectory(session.home());
    Files.createDirectory(folder.resolve("turns"));
    write(session.journalFile(), Json.MAPPER.writeValueAsString(new Journal()));
    write(folder.resolve(SETUP), Json.MAPPER.writeValueAsString(setup));
    return session;
  }

  public static Session open(String typed) throws IOException {
    Path folder = TypedPaths.real(typed.strip());
    if (!Files.isRegularFile(folder.resolve(SETUP))) {
      throw CubbyException.notFound(
          folder + " is not an agent's session.",
          "Pass the folder that `cubby agent start` printed. They are in "
              + Self.state().resolve("agents")
              + ".");
    }
    Setup setup = read(folder.resolve(SETUP), Setup.class);
    if (setup.format() > Setup.FORMAT) {
      throw CubbyException.invalid("A newer cubby started that session.", "Upgrade this one.");
    }
    return new Session(folder, setup);
  }

  /** Those of this account, the one that changed last first. */
  public static List<Session> all() throws IOException {
    File[] folders =
        Self.state()
            .resolve("agents")
            .toFile()
            .listFiles(folder -> new File(folder, SETUP).isFile());
    List<Session> all = new ArrayList<>();
    for (File folder : requireNonNullElse(folders, new File[0])) {
      all.add(open(folder.toString()));
    }
    all.sort(Comparator.comparing(Session::changedAt).reversed());
    return all;
  }

  Instant changedAt() {
    return Instant.ofEpochMilli(journalFile().toFile().lastModified());
  }

  public Journal journal() throws IOException {
    return read(journalFile(), Journal.class);
  }

  /** Excludes the changes of other processes, and is on disk when it returns. */
  Journal change(Change change) throws IOException {
    try (FileChannel channel = lockFile("journal.lock");
        FileLock _ = channel.lock()) {
      Journal journal = journal();
      String before = Json.MAPPER.writeValueAsString(journal);
      change.apply(journal);
      String after = Json.MAPPER.writeValueAsString(journal);
      if (!after.equals(before)) {
        write(journalFile(), after);
      }
      return journal;
    }
  }

  /** The supervisor holds a lock on this for as long as it lives, however it ends. */
  FileChannel seat() throws IOException {
    return lockFile("supervisor.lock");
  }

  public boolean hasSupervisor() throws IOException {
    try (FileChannel seat = seat()) {
      return seat.tryLock(0, Long.MAX_VALUE, true) == null;
    }
  }

  /** The CLI's own configuration and history. */
  Path home() {
    return folder.resolve("home");
  }

  Path log() {
    return folder.resolve("supervisor.log");
  }

  Path prompt(Turn turn) {
    return folder.resolve("turns/prompt-" + turn.id() + ".txt");
  }

  public Path output(int attempt) {
    return folder.resolve("turns/attempt-" + attempt + ".jsonl");
  }

  Path errors(int attempt) {
    return folder.resolve("turns/attempt-" + attempt + ".log");
  }

  static void write(Path file, String text) throws IOException {
    Path draft = file.resolveSibling(file.getFileName() + ".draft");
    Files.writeString(
        draft,
        text,
        StandardOpenOption.CREATE,
        StandardOpenOption.TRUNCATE_EXISTING,
        StandardOpenOption.SYNC);
    Files.move(draft, file, StandardCopyOption.ATOMIC_MOVE);
    try (FileChannel parent = FileChannel.open(requireNonNull(file.getParent()))) {
      parent.force(true);
    } catch (AccessDeniedException _) {
      // Windows opens no folder, and needs no such step.
    }
  }

  private Path journalFile() {
    return folder.resolve("journal.json");
  }

  private FileChannel lockFile(String name) throws IOException {
    return FileChannel.open(
        folder.resolve(name),
        StandardOpenOption.CREATE,
        StandardOpenOption.READ,
        StandardOpenOption.WRITE);
  }

  private static <T> T read(Path file, Class<T> type) throws IOException {
    try {
      return Json.MAPPER.readValue(Files.readString(file).replace("\uFEFF", ""), type);
    } catch (JacksonException e) {
      throw new CubbyException(
          ErrorCode.INVALID,
          "%s is damaged: %s".formatted(file, e.getOriginalMessage()),
          "Undo any edit to it, or start a new session.",
          e);
    }
  }
}
