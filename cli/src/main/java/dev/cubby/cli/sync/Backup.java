package dev.cubby.cli.sync;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;
import static java.util.Objects.requireNonNull;

import dev.cubby.cli.local.Self;
import java.io.IOException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.format.DateTimeFormatter;
import org.apache.commons.io.FileUtils;
import org.jspecify.annotations.Nullable;

/**
 * The local files that one pull replaces. Even one that was sent as it is may be the only copy of
 * uncommitted work, once the sandbox has run git reset.
 */
final class Backup {
  private static final Duration KEEP = Duration.ofDays(30);

  private @Nullable Path folder;

  /** Null if nothing was kept. */
  @Nullable Path folder() {
    return folder;
  }

  void keep(Path root, Path file) throws IOException {
    if (folder == null) {
      Path all = Files.createDirectories(Self.state().resolve("backups"));
      forgetOld(all);
      folder =
          Files.createTempDirectory(
              all,
              LocalDateTime.now(ZoneId.systemDefault())
                  .format(DateTimeFormatter.ofPattern("uuuu-MM-dd-HHmmss-")));
    }
    Path copy = folder.resolve(root.relativize(file));
    Files.createDirectories(requireNonNull(copy.getParent()));
    Files.copy(file, copy, NOFOLLOW_LINKS, StandardCopyOption.COPY_ATTRIBUTES);
  }

  private static void forgetOld(Path all) throws IOException {
    long limit = Instant.now().minus(KEEP).toEpochMilli();
    try (DirectoryStream<Path> old =
        Files.newDirectoryStream(all, each -> each.toFile().lastModified() < limit)) {
      old.forEach(each -> FileUtils.deleteQuietly(each.toFile()));
    }
  }
}
