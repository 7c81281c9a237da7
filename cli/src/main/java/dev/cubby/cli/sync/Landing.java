package dev.cubby.cli.sync;

import static java.util.Objects.requireNonNull;

import dev.cubby.cli.local.Modes;
import dev.cubby.cli.local.OnExit;
import dev.cubby.sdk.CubbyException;
import dev.cubby.sdk.ErrorCode;
import dev.cubby.sdk.FileEntry;
import dev.cubby.sdk.TreeEntry;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.channels.Channels;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.security.DigestInputStream;
import java.security.MessageDigest;
import java.util.HexFormat;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Gatherers;
import java.util.stream.IntStream;
import org.apache.commons.codec.digest.DigestUtils;
import org.apache.commons.io.FileUtils;
import org.apache.commons.io.IOUtils;
import org.jspecify.annotations.Nullable;

/** Downloads files beside their places, and only when all have come moves each into its own. */
record Landing(Path root, Remote remote, Baseline baseline) {
  private static final int AT_ONCE = 8;

  /** {@code old} is what was at its path when it was judged. */
  record Arrival(TreeEntry entry, Path path, @Nullable LocalFile old) {}

  /** What keeps a file from {@code path}: a link or file above it, or a folder or device there. */
  static Optional<Path> obstacle(Path root, Path path) throws IOException {
    Path step = root;
    for (Path part : root.relativize(path)) {
      step = step.resolve(part);
      FileEntry.Type type = LocalFile.at(step).map(LocalFile::type).orElse(null);
      if (type == null) {
        break;
      }
      if (type == FileEntry.Type.OTHER || (type == FileEntry.Type.DIRECTORY) == step.equals(path)) {
        return Optional.of(step);
      }
    }
    return Optional.empty();
  }

  /** Returns the folder of backups, if there are any. */
  @Nullable Path land(List<Arrival> arrivals) throws IOException {
    if (arrivals.isEmpty()) {
      return null;
    }
    Path staging = Files.createTempDirectory(Files.createDirectories(root), ".cubby-");
    try (OnExit _ = new OnExit(() -> FileUtils.deleteQuietly(staging.toFile()))) {
      List<String> digests = fetchAll(arrivals, staging);
      Backup backup = new Backup();
      for (int i = 0; i < arrivals.size(); i++) {
        Arrival arrival = arrivals.get(i);
        requireAsJudged(arrival);
        if (arrival.old() != null) {
          backup.keep(root, arrival.path());
        }
        place(arrival, staging.resolve(Integer.toString(i)), digests.get(i));
      }
      return backup.folder();
    }
  }

  private List<String> fetchAll(List<Arrival> arrivals, Path staging) throws IOException {
    try {
      return IntStream.range(0, arrivals.size())
          .boxed()
          .gather(
              Gatherers.mapConcurrent(
                  AT_ONCE,
                  i -> {
                    try {
                      return fetch(arrivals.get(i), staging.resolve(i.toString()));
                    } catch (IOException e) {
                      throw new UncheckedIOException(e);
                    }
                  }))
          .toList();
    } catch (UncheckedIOException e) {
      throw requireNonNull(e.getCause());
    }
  }

  private String fetch(Arrival arrival, Path draft) throws IOException {
    TreeEntry entry = arrival.entry();
    if (entry.link() != null) {
      Files.createSymbolicLink(draft, Path.of(entry.link()));
      return LocalFile.digestOfLink(entry.link());
    }
    MessageDigest digest = DigestUtils.getSha256Digest();
    try (InputStream content = new DigestInputStream(remote.open(entry), digest);
        OutputStream file =
            Channels.newOutputStream(
                Files.newByteChannel(
                    draft,
                    Set.of(StandardOpenOption.CREATE_NEW, StandardOpenOption.WRITE),
                    Modes.atCreation(entry.permissionBits())))) {
      if (IOUtils.copyLarge(content, file, 0, entry.size()) != entry.size()
          || content.read() >= 0) {
        throw new CubbyException(
            ErrorCode.CONFLICT,
            "Nothing was written: %s changed in the sandbox during the pull."
                .formatted(entry.name()),
            "Pull again once it is complete, or exclude it.");
      }
    }
    return HexFormat.of().formatHex(digest.digest());
  }

  /**
   * An edit, or an earlier file of this pull whose name this computer reads alike, may have come
   * between.
   */
  private void requireAsJudged(Arrival arrival) throws IOException {
    if (obstacle(root, arrival.path()).isPresent()
        || !LocalFile.at(arrival.path()).equals(Optional.ofNullable(arrival.old()))) {
      throw new CubbyException(
          ErrorCode.CONFLICT,
          "The pull stopped half-way, since %s has just changed on this computer."
              .formatted(arrival.path()),
          "Pull again.");
    }
  }

  private void place(Arrival arrival, Path draft, String digest) throws IOException {
    TreeEntry entry = arrival.entry();
    Baseline.Mark mark = baseline.get(entry.name());
    LocalFile old = arrival.old();
    if (old != null
        && old.link() == null
        && entry.link() == null
        && mark != null
        && mark.remoteMode() == entry.permissionBits()) {
      Modes.copy(old.path(), draft); // The umask must not change what the sandbox did not.
    }
    Files.createDirectories(requireNonNull(arrival.path().getParent()));
    Files.move(draft, arrival.path(), StandardCopyOption.ATOMIC_MOVE);
    if (arrival.path().equals(root.resolve(entry.name()))) {
      baseline.put(
          entry.name(),
          Baseline.Mark.of(
              digest,
              LocalFile.at(arrival.path()).orElseThrow(),
              entry.permissionBits(),
              entry.modifiedEpochMs()));
    }
  }
}
