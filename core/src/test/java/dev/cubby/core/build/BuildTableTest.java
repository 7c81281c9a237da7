package dev.cubby.core.build;

import static org.assertj.core.api.Assertions.assertThat;

import dev.cubby.core.blob.Blobs;
import dev.cubby.core.id.BlobId;
import dev.cubby.core.id.ProcessId;
import dev.cubby.core.id.ProjectId;
import dev.cubby.core.id.SandboxId;
import dev.cubby.core.store.Sql;
import dev.cubby.core.store.Store;
import dev.cubby.core.store.TestDatabase;
import dev.cubby.sdk.BuildCache;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class BuildTableTest {
  private static final long LIMIT = 25;
  private static final Run RUN =
      new Run(
          SandboxId.random(),
          "0",
          Layout.of("/w", List.of(), List.of()),
          "",
          Instant.EPOCH,
          null,
          List.of());

  private long seconds;

  @ParameterizedTest
  @EnumSource(TestDatabase.class)
  void eachProjectDropsItsLeastRecentlyUsedBuildsAndThoseThatWereLost(
      TestDatabase database, @TempDir Path folder) {
    try (Store store = database.open(folder)) {
      store.change(db -> {
        ProjectId ours = project(db);
        ProjectId theirs = project(db);
        cache(db, theirs, "a");
        BlobId replaced = cache(db, ours, "a");
        cache(db, ours, "a");
        BlobId unused = cache(db, ours, "b");
        assertThat(BuildTable.use(db, ours, "a", tick())).isPresent();
        cache(db, ours, "c");
        ProcessId process = ProcessId.random();
        BlobId lost = begin(db, process, ours, "d").blob();
        assertThat(BuildTable.twin(db, RUN.sandbox(), "d")).isEmpty();
        assertThat(BuildTable.stepAfter(db, process)).isEmpty();
        assertThat(BuildTable.openStepBefore(db, process)).isEmpty();
        BuildTable.dropLost(db);

        assertThat(BuildTable.dropped(db)).containsExactlyInAnyOrder(replaced, unused, lost);
        assertThat(BuildTable.usage(db, ours, LIMIT)).isEqualTo(new BuildCache(2, 20, LIMIT));
        assertThat(BuildTable.use(db, theirs, "c", tick())).isEmpty();
        BuildTable.dropAll(db, ours);
        assertThat(BuildTable.use(db, theirs, "a", tick())).isPresent();
      });
    }
  }

  private static ProjectId project(Sql db) {
    ProjectId id = ProjectId.random();
    db.execute("INSERT INTO projects (id, name, created_at) VALUES (?, ?, 0)", id, id);
    return id;
  }

  private BuildTable.Begun begin(Sql db, ProcessId process, ProjectId project, String key) {
    BuildTable.begin(db, process, new BuildTable.Begun(BlobId.random(), project, key, RUN), tick());
    return BuildTable.running(db, process).orElseThrow();
  }

  private BlobId cache(Sql db, ProjectId project, String key) {
    BuildTable.Begun build = begin(db, ProcessId.random(), project, key);
    BuildTable.cache(db, build, new Blobs.Stored(10, ""), Duration.ZERO, LIMIT, tick());
    return build.blob();
  }

  private Instant tick() {
    return Instant.ofEpochSecond(++seconds);
  }
}
