package dev.cubby.core.guest;

import static dev.cubby.sdk.ErrorCode.CONFLICT;
import static dev.cubby.sdk.ErrorCode.INVALID;
import static dev.cubby.sdk.ErrorCode.NOT_FOUND;
import static org.assertj.core.api.Assertions.assertThat;

import dev.cubby.core.path.FolderWatch;
import dev.cubby.core.path.PathChange;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.apache.commons.io.input.NullInputStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class WatchTest extends SandboxTestBase {
  private GuestPaths paths;

  @BeforeEach
  void makeAFolder() {
    paths = guest.paths("user", "user.test.");
    paths.makeFolder("/workspace/w/old/deep");
  }

  @Test
  void eachKindOfChangeIsReportedInOrderAndOnlyInTheFolderItself() {
    try (FolderWatch watch = watch(false)) {
      sandbox.output("cd w; echo x > a; chmod 600 a; mv a b; rm b; echo x > old/c; rm -r ../w");
      assertThat(drain(watch))
          .containsExactly(
              "CREATE a",
              "WRITE a",
              "ATTRIBUTES a",
              "RENAME a",
              "CREATE b",
              "REMOVE b",
              "REMOVE old",
              "REMOVE .");
      assertThat(drain(watch)).isEmpty();
    }
    assertRefused(NOT_FOUND, "does not exist", () -> watch(false));
    sandbox.output("touch w");
    assertRefused(INVALID, "not a folder", () -> watch(false));
  }

  @Test
  void anAtomicWriteLooksLikeOneInPlace() throws IOException {
    try (FolderWatch watch = paths.watch("/workspace/w", new FolderWatch.Options(false, true))) {
      paths.put("/workspace/w/a", Map.of("key", "value"), new NullInputStream(200_000));
      PathChange created = watch.next();
      assertThat(created.kind()).isEqualTo(PathChange.Kind.CREATE);
      assertThat(created.details()).isEqualTo(paths.describe("/workspace/w/a"));
      guest.files("user").write("/workspace/w/a", null, new NullInputStream(1));
      sandbox.output("cd w; echo x > '#12'; touch .cubby-notes");
      assertThat(drain(watch))
          .startsWith("WRITE a", "WRITE a", "CREATE #12", "WRITE #12", "CREATE .cubby-notes");
    }
  }

  @Test
  void aRecursiveWatchFollowsFoldersAsTheyAreMadeAndMoved() {
    sandbox.output("mkdir -p outside/in; ln -s ../outside w/link");
    try (FolderWatch watch = watch(true)) {
      sandbox.output("cd w; mkdir -p new/x/y; echo x > new/x/y/a; echo x > old/deep/b");
      assertThat(drain(watch))
          .contains("CREATE new", "CREATE new/x/y", "WRITE new/x/y/a", "WRITE old/deep/b");

      sandbox.output("cd w; mv old new/moved; rm new/moved/deep/b; touch link/unseen");
      assertThat(drain(watch))
          .containsExactly("RENAME old", "CREATE new/moved", "REMOVE new/moved/deep/b");

      sandbox.output("mv w/new gone; rm gone/x/y/a; mv outside/in w/in");
      assertThat(drain(watch)).containsExactly("RENAME new", "CREATE in");
      sandbox.output("mkdir w/in/a; mv gone/x w/back");
      assertThat(drain(watch)).contains("CREATE in/a", "CREATE back", "CREATE back/y");
      sandbox.output("rmdir w/back/y; mv w elsewhere; rmdir elsewhere/in/a");
      assertThat(drain(watch)).containsExactly("REMOVE back/y", "RENAME .");
    }
  }

  @Test
  void changesWaitToBeReadAndLosingSomeEndsTheWatch() throws IOException {
    int queue =
        Integer.parseInt(
            Files.readAllLines(Path.of("/proc/sys/fs/inotify/max_queued_events")).getFirst());
    sandbox.output("touch w/a w/b");
    try (FolderWatch watch = watch(false)) {
      sandbox.output(Script.perl("for (1..2000) { chmod 0600, 'w/a'; chmod 0600, 'w/b' }"));
      assertThat(watch.drain()).hasSize(4000);

      sandbox.output(
          Script.perl("for (1..%d) { chmod 0600, 'w/a'; chmod 0600, 'w/b' }".formatted(4 * queue)));
      assertRefused(
          CONFLICT,
          "some were lost",
          () -> {
            while (!watch.drain().isEmpty()) {}
          });
    }
  }

  @Test
  void closingAWatchEndsItsHelper() {
    Path children = sandbox.proc().resolve("task/" + sandbox.proc().getFileName() + "/children");
    try (FolderWatch _ = watch(true)) {
      TestSandbox.eventually(() -> !Files.readString(children).isBlank());
    }
    TestSandbox.eventually(() -> Files.readString(children).isBlank());
  }

  private FolderWatch watch(boolean recursive) {
    return paths.watch("/workspace/w", new FolderWatch.Options(recursive, false));
  }

  private static List<String> drain(FolderWatch watch) {
    return watch.drain().stream().map(change -> change.kind() + " " + change.name()).toList();
  }
}
