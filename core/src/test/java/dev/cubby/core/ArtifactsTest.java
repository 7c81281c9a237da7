package dev.cubby.core;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;
import static org.awaitility.Awaitility.await;

import dev.cubby.core.artifact.Artifacts;
import dev.cubby.core.blob.Blobs;
import dev.cubby.core.blob.DirectoryBlobs;
import dev.cubby.core.id.BlobId;
import dev.cubby.core.project.Caller;
import dev.cubby.core.settings.Settings;
import dev.cubby.core.store.TestDatabase;
import dev.cubby.sdk.ApiKey;
import dev.cubby.sdk.Artifact;
import dev.cubby.sdk.ErrorCode;
import dev.cubby.sdk.ExportRequest;
import dev.cubby.sdk.ExportResult;
import dev.cubby.sdk.KeyRequest;
import dev.cubby.sdk.Problem;
import dev.cubby.sdk.Scope;
import dev.cubby.sdk.SpaceReport;
import dev.cubby.sdk.Step;
import java.io.IOException;
import java.io.InputStream;
import java.nio.channels.FileChannel;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CountDownLatch;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;

@ParameterizedClass
@EnumSource(TestDatabase.class)
class ArtifactsTest extends GuestFixture {
  @Test
  void theSameContentRenewsItsArtifactAndOtherContentIsANewVersion() throws IOException {
    guest.output("echo one > /workspace/notes");
    Artifact first = export("notes");
    assertThat(lastStep())
        .extracting(Step::kind, Step::summary, Step::ok)
        .containsExactly("export", "/workspace/notes", true);
    pass(Duration.ofDays(1));
    guest.output("echo two > /workspace/notes");
    Artifact second = export("./notes");
    pass(Duration.ofDays(1));
    guest.output("echo one > /workspace/notes");
    Artifact again = export("/workspace//notes");

    assertThat(List.of(first, second, again))
        .extracting(Artifact::version, Artifact::type)
        .containsExactly(tuple(1L, "text/plain"), tuple(2L, "text/plain"), tuple(1L, "text/plain"));
    assertThat(again.id()).isEqualTo(first.id());
    assertThat(again.expiresAt()).isEqualTo(first.expiresAt().plus(Duration.ofDays(2)));
    assertThat(use(SpaceReport.Kind.ARTIFACTS))
        .extracting(SpaceReport.Use::count, SpaceReport.Use::bytes)
        .containsExactly(2L, 8L);
    assertThat(blobCount()).isEqualTo(2);

    sandboxes.stop(owner, id, false);
    assertThat(export("notes").id()).as("the last that was exported").isEqualTo(first.id());
  }

  @Test
  void aFolderIsTheSameArtifactWheneverItsFilesWereWritten() {
    String build =
        "cd /workspace; rm -rf dist; mkdir -p dist/empty; seq 999 > dist/$(printf %0150d 1);"
            + " ln -s empty dist/link; ";
    guest.output(build + "touch -hd 2011-01-01 dist/*");
    Artifact first = export("dist/");
    guest.output(build);

    assertThat(first.name()).isEqualTo("dist.tar.gz");
    assertThat(export("dist").id()).isEqualTo(first.id());
    guest.output("chmod +x /workspace/dist/0*");
    assertThat(export("dist").version()).isEqualTo(2);
  }

  @Test
  void anArtifactOutlivesItsSandboxesHistoryAndThenGoesWithItsBlob() throws IOException {
    restart("first", Map.of("history.keep", "1h"));
    guest.output("echo kept > /workspace/notes");
    Artifact artifact = export("notes");
    sandboxes.stop(owner, id, false);
    pass(Duration.ofDays(6));
    reconciler.forgetHistory();
    core.exports().collect();

    assertThat(refusal(() -> sandboxes.status(owner, id)).code()).isEqualTo(ErrorCode.NOT_FOUND);
    ExportResult result = core.exports().export(owner, "dev", ExportRequest.of("notes", "x"), null);
    assertThat(download(result.artifacts().getFirst())).isEqualTo("kept\n");
    assertThat(result.failed().getFirst().problem().message()).contains("/workspace/notes");
    assertThat(core.artifacts().list(owner, id, null).artifacts()).hasSize(1);

    pass(Duration.ofDays(1));
    assertThat(refusal(() -> core.artifacts().get(owner, artifact.id())).code())
        .isEqualTo(ErrorCode.NOT_FOUND);
    core.exports().collect();
    assertThat(blobCount()).isZero();
  }

  @Test
  void aLinkWorksOnAnyServerUntilItExpiresOrItsKeyIsRevoked() throws IOException {
    guest.output("echo text > /workspace/notes");
    Artifact artifact = export("notes");
    ApiKey key = core.keys().create(owner, new KeyRequest("reader", Scope.READ, null));
    Artifact readers = core.artifacts().get(holderOf(key.secret()), artifact.id());
    restart("second", Map.of("public-url", "https://cubby.example.com"));

    assertThat(artifact.url()).startsWith("http://127.0.0.1:7700/download/").endsWith("/notes");
    assertThat(core.artifacts().get(owner, artifact.id()).url())
        .startsWith("https://cubby.example.com/download/");
    assertThat(download(readers)).isEqualTo("text\n");
    core.keys().revoke(owner, key.id());
    assertThat(refusal(() -> download(readers)).message()).contains("revoked");

    String token = token(artifact.url());
    for (int at = 0; at < token.length(); at++) {
      String changed =
          token.substring(0, at) + (token.charAt(at) == '1' ? 2 : 1) + token.substring(at + 1);
      assertThat(refusal(() -> core.artifacts().openLink(changed)).message()).contains("not valid");
    }
    assertThat(refusal(() -> core.uploads().describe(token)).message()).contains("not valid");
    pass(Duration.ofMinutes(59));
    assertThat(download(artifact)).isEqualTo("text\n");
    pass(Duration.ofMinutes(1));
    assertThat(refusal(() -> download(artifact)).message()).contains("expired");
  }

  @Test
  void anotherProjectSeesNothingAndAReaderDeletesNothing() throws IOException {
    guest.output("echo text > /workspace/notes");
    Artifact artifact = export("notes");
    Caller stranger = caller(new KeyRequest("stranger", Scope.ADMIN, "other"));
    Caller reader = caller(new KeyRequest("reader", Scope.READ, null));
    Artifacts artifacts = core.artifacts();

    assertThat(artifacts.list(stranger, null, null).artifacts()).isEmpty();
    assertThat(
            List.of(
                refusal(() -> artifacts.open(stranger, artifact.id())),
                refusal(() -> artifacts.delete(stranger, artifact.id(), false)),
                refusal(
                    () -> core.exports().export(stranger, id, ExportRequest.of("notes"), null))))
        .extracting(Problem::code)
        .containsOnly(ErrorCode.NOT_FOUND);
    assertThat(refusal(() -> artifacts.delete(reader, artifact.id(), false)).code())
        .isEqualTo(ErrorCode.FORBIDDEN);

    assertThat(artifacts.delete(owner, artifact.id(), true).wouldLose()).contains("notes");
    artifacts.delete(owner, artifact.id(), false);
    assertThat(refusal(() -> download(artifact)).message()).contains("deleted");
    assertThat(blobCount()).isZero();
  }

  @Test
  void eachPathFailsByItselfAndLeavesNothing() throws IOException {
    restart("first", Map.of("artifact.max-size", "100 KiB", "artifact.max-bytes", "150 KiB"));
    guest.output(
        "cd /workspace; mkdir many; head -c 200K /dev/urandom > many/big; mkfifo pipe;"
            + " head -c 90K /dev/urandom > a; head -c 90K /dev/urandom > b");

    ExportResult result =
        core.exports()
            .export(
                owner, id, ExportRequest.of("many", "many/big", "none", "pipe", "a", "b"), null);

    assertThat(result.failed())
        .extracting(failure -> failure.problem().code())
        .containsExactly(
            ErrorCode.TOO_LARGE,
            ErrorCode.TOO_LARGE,
            ErrorCode.NOT_FOUND,
            ErrorCode.INVALID,
            ErrorCode.NO_CAPACITY);
    assertThat(lastStep().ok()).isFalse();
    assertThat(export("a").id())
        .as("in a full project")
        .isEqualTo(result.artifacts().getFirst().id());
    assertThat(blobCount()).isOne();
  }

  @Test
  void aNearlyFullHostRefusesAnExportAndStillServesTheOthers() throws IOException {
    guest.output("echo text | tee /workspace/a /workspace/b");
    Artifact earlier = export("a");
    blobs =
        new DirectoryBlobs(
            directory.resolve("blobs"), new Settings(Map.of("disk.reserve", "1000 TiB")));
    restart("first", Map.of());

    assertThat(core.exports().export(owner, id, ExportRequest.of("b"), null).failed())
        .singleElement()
        .satisfies(failure -> assertThat(failure.problem().message()).contains("nearly out of"));
    assertThat(download(earlier)).isEqualTo("text\n");
    assertThat(blobCount()).isOne();
  }

  @Test
  void slowExportsGoOnAfterTheirCallsAndAgreeOnOneArtifact() throws IOException {
    CountDownLatch gate = stallAfterWriting();
    guest.output("echo text > /workspace/notes");
    List<ExportResult> begun = Stream.generate(this::beginExport).limit(5).toList();
    assertThat(begun).allMatch(ExportResult::stillRunning);
    assertThat(lastStep().ok()).isNull();

    gate.countDown();
    assertThat(begun.stream().map(each -> outcome(each).artifacts().getFirst().id()).distinct())
        .hasSize(1);
    assertThat(blobCount()).isOne();
  }

  @Test
  void whatADeadServerWasExportingIsFailedAndCollected() throws IOException {
    CountDownLatch gate = stallAfterWriting();
    guest.output("echo text > /workspace/notes");
    ExportResult begun = beginExport();
    await()
        .until(() ->
            blobCount() == 1 && directory.resolve("blobs/drafts").toFile().list().length == 0);

    pass(Duration.ofHours(1));
    Core stalled = core;
    core = null;
    try (stalled) {
      restart("second", Map.of());
      core.exports().collect();
      assertThat(outcome(begun).failed().getFirst().problem().message()).contains("interrupted");
      assertThat(blobCount()).isZero();

      gate.countDown();
      await().until(() -> lastStep().ok() != null);
      assertThat(core.artifacts().list(owner, null, null).artifacts()).isEmpty();
    }
  }

  private Artifact export(String path) {
    ExportResult result = core.exports().export(owner, id, ExportRequest.of(path), null);
    assertThat(result.failed()).isEmpty();
    return result.artifacts().getFirst();
  }

  private ExportResult beginExport() {
    return core.exports().export(owner, id, new ExportRequest(List.of("notes"), "a/b", 0.0), null);
  }

  private ExportResult outcome(ExportResult begun) {
    return core.exports().await(owner, id, begun.exportId(), null);
  }

  private String download(Artifact artifact) throws IOException {
    try (Artifacts.Download download = core.artifacts().openLink(token(artifact.url()))) {
      return new String(download.content().readAllBytes(), UTF_8);
    }
  }

  private Caller caller(KeyRequest request) {
    return holderOf(core.keys().create(owner, request).secret());
  }

  /** Holds each export between writing its blob and recording it, until the gate is opened. */
  private CountDownLatch stallAfterWriting() {
    CountDownLatch gate = new CountDownLatch(1);
    blobs = new StallingBlobs(blobs, gate);
    restart("first", Map.of());
    return gate;
  }

  private record StallingBlobs(Blobs real, CountDownLatch gate) implements Blobs {
    @Override
    public Stored write(BlobId id, Content content) throws IOException {
      Stored stored = real.write(id, content);
      FakeMachine.pass(gate);
      return stored;
    }

    @Override
    public InputStream read(BlobId id) throws IOException {
      return real.read(id);
    }

    @Override
    public FileChannel spool(Content content) throws IOException {
      return real.spool(content);
    }

    @Override
    public void delete(BlobId id) {
      real.delete(id);
    }
  }
}
