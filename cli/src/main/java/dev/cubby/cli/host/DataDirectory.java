package dev.cubby.cli.host;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import com.sun.security.auth.module.UnixSystem;
import dev.cubby.cli.local.StandardData;
import dev.cubby.core.id.Ids;
import dev.cubby.core.settings.Installation;
import dev.cubby.core.settings.SettingsFile;
import dev.cubby.core.store.Store;
import dev.cubby.core.text.TextFiles;
import dev.cubby.sdk.CubbyException;
import dev.cubby.sdk.ErrorCode;
import dev.cubby.sdk.internal.Json;
import dev.cubby.worker.linux.Folders;
import java.io.IOException;
import java.net.URI;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JacksonException;

/** The directory that holds one installation, which may not have been made yet. */
final class DataDirectory {

  static final String SERVER_URL = "server.url";

  private static final int FORMAT = 1;
  private static final Path RUN = Path.of("/run/cubby");
  private static final String IDENTITY = "installation.json";
  static final String SETTINGS = "cubby.conf";
  private static final String LOCK = "up.lock";
  private static final String RESTORING = "restoring";
  private static final int MAX_RECORD_BYTES = 4096;

  /** What the owner may put there before the first run, and what an interrupted one leaves. */
  private static final Set<String> HARMLESS =
      Set.of(
          SETTINGS,
          "owner.key",
          "AGENTS.md",
          "toolchains",
          "lost+found",
          LOCK,
          RESTORING,
          IDENTITY + HostFiles.PARTIAL);

  /**
   * @param store the latest {@link Store#VERSION} that has run here
   * @param subordinate absent in an installation of root's
   */
  record Identity(
      int format,
      @Nullable Integer store,
      @Nullable String id,
      int firstHostId,
      @Nullable SubordinateIds subordinate) {}

  private final Path path;

  DataDirectory(Path path) throws IOException {
    this.path = real(path.toAbsolutePath());
  }

  Path path() {
    return path;
  }

  SettingsFile settingsFile() {
    return new SettingsFile(path.resolve(SETTINGS));
  }

  Path lockFile() {
    return path.resolve(LOCK);
  }

  /** What the owner types to run {@code subcommand} on this directory. */
  String command(String subcommand) {
    String command = Shell.quote(System.getProperty("cubby.typed", "./cubby")) + " " + subcommand;
    return path.equals(StandardData.directory())
        ? command
        : command + " --data " + Shell.quote(path.toString());
  }

  /** Where an installation without root keeps {@link Installation#run}. */
  Path ownRunFolder() {
    return path.resolve("run");
  }

  /** The installation recorded here, if there is one. */
  Optional<Installation> installation() throws IOException {
    return identity()
        .map(identity -> {
          String id = requireNonNull(identity.id());
          Path run = (identity.subordinate() == null ? RUN : Rootless.MOUNTS).resolve(id);
          return new Installation(path, run, id, identity.firstHostId());
        });
  }

  /** Those of the installation, if there is one and it is not root's. */
  Optional<SubordinateIds> subordinateIds() throws IOException {
    return identity().map(Identity::subordinate);
  }

  /**
   * Refuses an installation that is not this user's: its files have other ids than theirs would.
   */
  void requireOwner() throws IOException {
    Identity identity = identity().orElse(null);
    if (identity == null) {
      return;
    }
    if (identity.subordinate() == null && !HostFiles.isRoot()) {
      throw new CubbyException(
          ErrorCode.FORBIDDEN,
          "The installation in %s runs as root.".formatted(path),
          "Run this with sudo, or choose a directory of your own with --data.");
    }
    Path file = path.resolve(IDENTITY);
    if (identity.subordinate() != null
        && (HostFiles.isRoot()
            || (int) Files.getAttribute(file, "unix:uid") != (int) new UnixSystem().getUid())) {
      throw new CubbyException(
          ErrorCode.FORBIDDEN,
          "The installation in %s is %s's, and runs without root."
              .formatted(path, Files.getOwner(file)),
          "Run this as that user, without sudo, or choose another directory with --data.");
    }
  }

  private Optional<Identity> identity() throws IOException {
    Path file = path.resolve(IDENTITY);
    if (!Files.exists(file)) {
      return Optional.empty();
    }
    Identity identity;
    try {
      identity = Json.MAPPER.readValue(TextFiles.read(file, MAX_RECORD_BYTES), Identity.class);
    } catch (JacksonException e) {
      throw damaged(file);
    }
    if (identity != null
        && (identity.format() > FORMAT
            || requireNonNullElse(identity.store(), 0) > Store.VERSION)) {
      throw CubbyException.invalid(
          "%s was last used by a newer Cubby, and this one cannot read it. Nothing was changed."
              .formatted(path),
          "Update Cubby, or choose another directory with --data.");
    }
    if (identity == null
        || identity.format() != FORMAT
        || identity.id() == null
        || !identity.id().matches("[0-9a-z]{8,20}")
        || !(identity.subordinate() == null
            ? HostIds.isPlausible(identity.firstHostId())
            : identity.firstHostId() == SubordinateIds.FIRST_IN_NAMESPACE)) {
      throw damaged(file);
    }
    return Optional.of(identity);
  }

  /** Makes the directory root's own, unless it holds someone else's files. */
  void adopt() throws IOException {
    if (Files.exists(path) && installation().isEmpty()) {
      requireNothingForeign();
    }
    HostFiles.directory(path, HostFiles.Owner.ROOT, 0755);
  }

  /**
   * The recorded installation, now marked as this version's, or else a new one. The caller holds
   * the lock.
   */
  Installation install() throws IOException {
    Identity found = identity().orElse(null);
    Identity identity;
    if (found == null) {
      SubordinateIds subordinate = Rootless.ids().orElse(null);
      int firstHostId =
          subordinate == null ? HostIds.ofThisMachine().pick() : SubordinateIds.FIRST_IN_NAMESPACE;
      identity = new Identity(FORMAT, Store.VERSION, Ids.randomText(10), firstHostId, subordinate);
    } else {
      identity =
          new Identity(FORMAT, Store.VERSION, found.id(), found.firstHostId(), found.subordinate());
    }
    if (!identity.equals(found)) {
      String text = Json.MAPPER.writeValueAsString(identity) + "\n";
      HostFiles.write(path.resolve(IDENTITY), text, HostFiles.Owner.ROOT, 0644);
    }
    return installation().orElseThrow();
  }

  void setRestoring(boolean restoring) throws IOException {
    if (restoring) {
      HostFiles.write(path.resolve(RESTORING), "", HostFiles.Owner.ROOT, 0644);
    } else {
      Files.delete(path.resolve(RESTORING));
    }
  }

  void requireNotRestoring() throws IOException {
    if (Files.exists(path.resolve(RESTORING)) && installation().isPresent()) {
      throw new CubbyException(
          ErrorCode.CONFLICT,
          "A restore into %s has not finished.".formatted(path),
          "If it has ended, restore again after: cubby down --delete-data --data "
              + Shell.quote(path.toString()));
    }
  }

  /** What makes it an installation goes last, so that a second try finishes a first. */
  void delete() throws IOException {
    for (String name : Folders.names(path)) {
      if (!name.equals(IDENTITY)) {
        Folders.delete(path.resolve(name));
      }
    }
    Files.delete(path.resolve(IDENTITY));
    try {
      Files.delete(path);
    } catch (FileSystemException _) {
      // It is a mount point, or lies in a folder of someone else's, and stays empty.
    }
  }

  /** Where the server last listened, as the client commands read it. */
  Optional<URI> serverUrl() throws IOException {
    if (!Files.exists(serverUrlFile())) {
      return Optional.empty();
    }
    return Optional.of(URI.create(TextFiles.read(serverUrlFile(), MAX_RECORD_BYTES).strip()));
  }

  void recordServerUrl(URI url) throws IOException {
    HostFiles.write(serverUrlFile(), url + "\n", HostFiles.Owner.ROOT, 0644);
  }

  /** Otherwise the client commands would send the owner's key to the port's next user. */
  void forgetServerUrl() throws IOException {
    Files.deleteIfExists(serverUrlFile());
  }

  private Path serverUrlFile() {
    return path.resolve(SERVER_URL);
  }

  private void requireNothingForeign() throws IOException {
    String next = "Choose an empty or new directory with --data.";
    if (!Files.isDirectory(path)) {
      throw CubbyException.invalid(path + " is not a directory.", next);
    }
    try (Stream<Path> entries = Files.list(path)) {
      Optional<String> foreign =
          entries
              .map(entry -> entry.getFileName().toString())
              .filter(name -> !HARMLESS.contains(name))
              .findFirst();
      if (foreign.isPresent()) {
        throw CubbyException.invalid(
            "%s is not a Cubby data directory, and is not empty: it holds %s."
                .formatted(path, foreign.get()),
            next);
      }
    }
  }

  private static CubbyException damaged(Path file) {
    return CubbyException.invalid(
        file + " is damaged.", "Restore it from a backup, or choose a new directory with --data.");
  }

  /** Resolves the links in as much of the path as exists. */
  private static Path real(Path path) throws IOException {
    Path parent = path.getParent();
    if (parent == null || Files.exists(path)) {
      return path.toRealPath();
    }
    return real(parent).resolve(path.getFileName()).normalize();
  }
}
