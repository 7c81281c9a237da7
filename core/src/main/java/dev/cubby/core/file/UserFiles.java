package dev.cubby.core.file;

import dev.cubby.core.call.Context;
import dev.cubby.core.guest.GuestPaths;
import dev.cubby.core.id.SandboxId;
import dev.cubby.core.id.StepId;
import dev.cubby.core.path.FolderWatch;
import dev.cubby.core.path.OpenFile;
import dev.cubby.core.path.PathDetails;
import dev.cubby.core.project.Caller;
import dev.cubby.core.sandbox.Running;
import dev.cubby.core.sandbox.SandboxRow;
import dev.cubby.core.sandbox.Turns;
import dev.cubby.core.step.NewStep;
import dev.cubby.core.step.StepTable;
import dev.cubby.core.text.Texts;
import dev.cubby.sdk.CubbyException;
import dev.cubby.sdk.ErrorCode;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SequencedSet;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * A sandbox's files as E2B has them, for the length of one call. Everything has root's rights; the
 * user owns what is created, and their home is where {@linkplain HomePaths paths start}. Each
 * change is a step. It is for programs, so nothing is masked.
 */
public final class UserFiles {
  private static final int MAX_FILES = 10_000;

  private final Context context;
  private final FileSteps steps;
  private final Caller caller;
  private final SandboxRow sandbox;
  private final GuestPaths paths;
  private final String home;

  /**
   * A file to write. Its content is read to the end before the next file is asked for.
   *
   * @param announcedBytes -1 if unknown
   */
  public record Incoming(String path, InputStream content, long announcedBytes) {}

  /** Files as they arrive. */
  public interface Source {
    Optional<Incoming> next() throws IOException;
  }

  /** Takes an open file, which is closed after it. */
  public interface Reader {
    void read(String path, OpenFile file) throws IOException;
  }

  UserFiles(
      Context context, FileSteps steps, Caller caller, Running running, @Nullable String user) {
    this.context = context;
    this.steps = steps;
    this.caller = caller;
    this.sandbox = running.row();
    String name = sandbox.user(user);
    this.paths = running.guest().paths(name, Metadata.NAMESPACE);
    this.home = HomePaths.home(running, name);
  }

  public PathDetails describe(String path) {
    return paths.describe(resolve(path));
  }

  /** What is in a folder, to a depth of at least 1. */
  public List<PathDetails> list(String folder, int depth) {
    return paths.list(resolve(folder), depth);
  }

  public void read(String path, Reader reader) throws IOException {
    String resolved = resolve(path);
    try (Turns.Turn _ = turn();
        OpenFile file = paths.open(resolved)) {
      reader.read(resolved, new Metered(resolved, file));
    }
  }

  private final class Metered implements OpenFile {
    private final String path;
    private final OpenFile file;

    Metered(String path, OpenFile file) {
      this.path = path;
      this.file = file;
    }

    @Override
    public long size() {
      return file.size();
    }

    @Override
    public long copy(long offset, long length, OutputStream target) throws IOException {
      limit().require(path, Math.min(length, size() - offset));
      return file.copy(offset, length, meter(path).watch(target));
    }

    @Override
    public void close() {
      file.close();
    }
  }

  /**
   * Replaces each file atomically, all in one step, and returns their absolute paths. After a
   * failure, those before it stay.
   */
  public List<String> write(Source source, Map<String, String> metadata) throws IOException {
    Metadata.require(metadata);
    Optional<Incoming> first = source.next();
    if (first.isEmpty()) {
      return List.of();
    }
    try (Turns.Turn _ = turn()) {
      return steps.record(
          caller,
          sandbox,
          NewStep.Kind.UPLOAD,
          resolve(first.get().path()),
          step -> writeAll(step, first, source, metadata));
    }
  }

  private List<String> writeAll(
      StepId step, Optional<Incoming> first, Source rest, Map<String, String> metadata)
      throws IOException {
    SequencedSet<String> written = new LinkedHashSet<>();
    try {
      for (Optional<Incoming> file = first; file.isPresent(); file = rest.next()) {
        String path = resolve(file.get().path());
        requireAnother(written, path);
        limit().require(path, file.get().announcedBytes());
        paths.put(path, metadata, meter(path).watch(file.get().content()));
        written.add(path);
      }
      return List.copyOf(written);
    } finally {
      if (written.size() > 1) {
        String summary = "%s and %,d more".formatted(written.getFirst(), written.size() - 1);
        context.store().change(db -> StepTable.setSummary(db, step, summary));
      }
    }
  }

  private static void requireAnother(SequencedSet<String> written, String path) {
    if (written.contains(path)) {
      throw CubbyException.invalid(
          "%s comes twice in one upload. Only the files before the second were written."
              .formatted(Texts.abbreviate(path, 200)),
          "Give each file a path of its own.");
    }
    if (written.size() == MAX_FILES) {
      throw new CubbyException(
          ErrorCode.TOO_LARGE,
          "One upload takes %,d files, and only those were written.".formatted(MAX_FILES),
          "Send the rest in another, or upload an archive and unpack it.");
    }
  }

  /** Makes a folder and those above it; empty if it was there. */
  public Optional<PathDetails> makeFolder(String path) {
    String folder = resolve(path);
    return change(
        NewStep.Kind.MKDIR,
        folder,
        () -> paths.makeFolder(folder) ? Optional.of(paths.describe(folder)) : Optional.empty());
  }

  /** Replaces a file or an empty folder at {@code destination}, and makes the folders above it. */
  public PathDetails move(String source, String destination) {
    String from = resolve(source);
    String to = resolve(destination);
    return change(
        NewStep.Kind.MOVE,
        from + " to " + to,
        () -> {
          paths.move(from, to);
          return paths.describe(to);
        });
  }

  /** Deletes a file, link or whole folder, if there is one, and returns its absolute path. */
  public String remove(String path) {
    String resolved = resolve(path);
    if (path.isEmpty() || resolved.equals("/")) {
      throw CubbyException.invalid(
          "The path to remove is empty or /, so nothing was removed.", "Name a file or folder.");
    }
    return change(
        NewStep.Kind.REMOVE,
        resolved,
        () -> {
          paths.remove(resolved);
          return resolved;
        });
  }

  FolderWatch watch(String folder, FolderWatch.Options options) {
    return paths.watch(resolve(folder), options);
  }

  SandboxId sandbox() {
    return sandbox.id();
  }

  private String resolve(String path) {
    return sandbox.resolveFile("path", HomePaths.resolve(home, path));
  }

  private <T> T change(NewStep.Kind kind, String summary, Supplier<T> work) {
    try (Turns.Turn _ = turn()) {
      return steps.record(caller, sandbox, kind, summary, _ -> work.get());
    }
  }

  private Turns.Turn turn() {
    return new Turns(context).takeIfExclusive(sandbox, "a transfer");
  }

  private TransferLimit limit() {
    return TransferLimit.ofFile(context.settings(), sandbox);
  }

  private Meter meter(String path) {
    return new Meter(context, sandbox.id(), path, limit());
  }
}
