package dev.cubby.core;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.cubby.core.store.TestDatabase;
import dev.cubby.core.template.Blueprint;
import dev.cubby.core.template.BuildFiles;
import dev.cubby.core.template.BuildLog;
import dev.cubby.core.template.Definition;
import dev.cubby.core.template.TemplateBuild;
import dev.cubby.core.template.TemplateBuilds;
import dev.cubby.core.template.Templates;
import dev.cubby.sdk.ErrorCode;
import dev.cubby.sdk.Snapshot;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.SequenceInputStream;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;

/** What needs a clock that moves, a restart, or a second database. */
@ParameterizedClass
@EnumSource(TestDatabase.class)
class TemplatesTest extends GuestFixture {
  private TemplateBuilds builds;

  /** A saved template needs no preparing, which the test's guest could not take. */
  @BeforeEach
  void saveABase() {
    builds = core.templateBuilds();
    Blueprint asRoot =
        new Blueprint("base", null, null, List.of(), null, null, Map.of(), "root", "/", null);
    core.templates().save(owner, sandboxes.find(owner, id), asRoot, "source", "below");
  }

  @Test
  void cachedStepsGoAfterAWeekAndTheTemplateStays() {
    assertThat(log(ended(begin("app", "echo one")))).contains("one");
    TemplateBuild again = ended(begin("app", "echo one"));
    assertThat(log(again)).contains("CACHED [builder 1/1] RUN echo one").doesNotContain("one");
    assertThat(snapshots()).hasSize(3);

    pass(Duration.ofDays(8));
    builds.collect();

    assertThat(snapshots()).hasSize(2).noneMatch(name -> name.contains("step"));
    assertThat(core.templates().resolve(owner, "APP")).isEqualTo(again.blueprint());
    core.templates().delete(owner, "app");
    assertThat(snapshots()).hasSize(1);
    assertThat(core.templates().saved(owner, "source", null))
        .extracting(Templates.Saved::reference)
        .containsExactly("below:default");
  }

  @Test
  void theCacheMakesRoomForTheTemplate() {
    restart("first", Map.of("snapshot.max-count", "2"));
    builds = core.templateBuilds();
    assertThat(ended(begin("app", "true")).status()).isEqualTo(TemplateBuild.Status.READY);
    assertThat(ended(begin("other", "true")).failure().message()).contains("snapshot.max-count");
  }

  @Test
  void aRestartFailsTheBuildAndEndsItsSandbox() {
    TemplateBuild build = begin("app", "echo begun; sleep 100");
    await().until(() -> log(build).contains("begun"));

    restart("first", Map.of());
    builds = core.templateBuilds();
    builds.recover();

    assertThat(ended(build).failure().message()).contains("restarted");
    await().until(() -> sandboxes.list(owner, false, null).sandboxes().size() == 1);
  }

  @Test
  void aTemplateWhoseSnapshotWasDeletedSaysSo() {
    core.snapshots().delete(owner, snapshots().getFirst(), false);
    assertThat(refusal(() -> core.templates().resolve(owner, "below")).message())
        .contains("has been deleted");
  }

  @Test
  void uploadsAreLimitedReplacedAndCollected() throws IOException {
    restart("first", Map.of("template.max-upload-bytes", "1 MiB"));
    BuildFiles files = core.templateBuilds().files();
    String link = token(files.offer(owner, "below", "abc").url());
    assertThat(refusal(() -> files.receive(link, bytes((1 << 20) + 1))).code())
        .isEqualTo(ErrorCode.TOO_LARGE);
    assertThat(files.offer(owner, "below", "abc").present()).isFalse();

    files.receive(link, bytes(10));
    files.receive(link, bytes(20));
    core.templateBuilds().collect();
    assertThat(files.offer(owner, "below", "abc").present()).isTrue();
    assertThat(blobCount()).isOne();

    pass(Duration.ofHours(25));
    core.templateBuilds().collect();
    assertThat(blobCount()).isZero();
  }

  @Test
  void anUploadUnderWayCountsAgainstTheNext() throws IOException {
    restart("first", Map.of("template.max-upload-bytes", "6 MiB"));
    BuildFiles files = core.templateBuilds().files();
    String first = token(files.offer(owner, "below", "first").url());
    String second = token(files.offer(owner, "below", "second").url());
    InputStream meanwhile =
        new InputStream() {
          @Override
          public int read() {
            assertThat(refusal(() -> files.receive(second, bytes(3 << 20))).code())
                .isEqualTo(ErrorCode.TOO_LARGE);
            return -1;
          }

          @Override
          public int read(byte[] into, int offset, int length) {
            return read();
          }
        };

    files.receive(first, new SequenceInputStream(bytes(5 << 20), meanwhile));

    assertThat(files.offer(owner, "below", "first").present()).isTrue();
  }

  private TemplateBuild begin(String name, String command) {
    TemplateBuild build =
        builds.request(owner, name, new TemplateBuild.Terms(List.of(), null, null));
    builds.begin(
        owner,
        build.templateId(),
        build.id(),
        new Definition(
            null,
            null,
            "below",
            List.of(new Definition.Instruction(Definition.Kind.RUN, List.of(command), null, false)),
            null,
            null,
            false));
    return build;
  }

  private TemplateBuild ended(TemplateBuild build) {
    return await()
        .until(() -> progress(build).build(), now -> now.status() != TemplateBuild.Status.BUILDING);
  }

  private List<String> log(TemplateBuild build) {
    return progress(build).log().stream().map(BuildLog.Entry::message).toList();
  }

  private TemplateBuilds.Progress progress(TemplateBuild build) {
    return builds.progress(owner, build.templateId(), build.id(), 0);
  }

  private List<String> snapshots() {
    return core.snapshots().list(owner).snapshots().stream().map(Snapshot::name).toList();
  }

  private static InputStream bytes(int count) {
    return new ByteArrayInputStream(new byte[count]);
  }
}
