package dev.cubby.acceptance;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.github.luben.zstd.Zstd;
import dev.cubby.core.store.Store;
import dev.cubby.core.store.TestPostgres;
import dev.cubby.sdk.CubbyClient;
import dev.cubby.sdk.ExecResult;
import dev.cubby.sdk.SandboxClient;
import dev.cubby.sdk.SandboxStatus;
import dev.cubby.sdk.Secret;
import dev.cubby.sdk.SecretRequest;
import dev.cubby.sdk.StartRequest;
import dev.cubby.sdk.Step;
import dev.cubby.worker.rpc.WorkerClient;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.FileTime;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;
import java.util.zip.ZipOutputStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

@Tag("slow")
@Tag("root")
class BackupTest {
  private static final String LISTING =
      "find /workspace /etc/issue.net -printf '%p %y %m %u %T@\\n' -type f -printf '%p %n\\n' |"
          + " sort; cat note";

  @Test
  void aBusyInstallationGoesFromSqliteIntoPostgresqlAndBackOntoTheOtherDriver(@TempDir Path folder)
      throws IOException {
    Path first = folder.resolve("a backup.zip");
    Path second = folder.resolve("second.zip");
    Consumer<CubbyClient> isWhole;
    try (TestInstallation original = TestInstallation.start(Map.of("pool.size", "0"))) {
      Files.writeString(original.data().resolve("toolchains/own.sh"), "# The owner's.\ntrue\n");
      isWhole = fill(original.client());
      SandboxClient busy =
          start(original.client(), StartRequest.builder().name("busy").checkpoints(true));
      run(busy, "echo steady > note");
      busy.save("steady");
      run(busy, "rm -r /usr/share");
      busy.rewind("steady");
      run(busy, "touch more");
      String afterUndo = busy.save("after-undo").checkpoint();
      busy.rewind("steady");

      CompletableFuture<Outcome> backup =
          CompletableFuture.supplyAsync(() -> original.run("backup", first.toString()));
      while (!backup.isDone()) {
        busy.rewind("steady"); // Each deletes a disk.
        assertThat(start(original.client(), StartRequest.builder()).stop().status())
            .isEqualTo(SandboxStatus.TERMINATED);
      }

      assertThat(backup.join().succeeded().stdout()).hasLineCount(1).contains("2 images");
      assertThat(Files.getPosixFilePermissions(first))
          .isEqualTo(PosixFilePermissions.fromString("rw-------"));
      try (ZipFile zip = new ZipFile(first.toFile())) {
        assertThat(zip.getEntry(afterUndo + ".zst").getSize()).isLessThan(100_000);
      }
      assertThat(original.run("backup", first.toString()).stderr()).contains("exists");
      assertThat(original.run("restore", first.toString()).stderr()).contains("replaces none");
      SandboxFixture.patiently()
          .until(() -> WorkerClient.of(original.installation()).disks().list().size() == 2);
    }

    try (TestInstallation onPostgres =
        restored(Map.of(), first.toString(), "--store-url", TestPostgres.url(folder))) {
      assertThat(onPostgres.data().resolve("server/cubby.db")).doesNotExist();
      onPostgres.run("backup", second.toString()).succeeded();
      isWhole.accept(onPostgres.client());
      assertThat(run(onPostgres.client().sandbox("busy"), "cat note")).isEqualTo("steady\n");
      assertThat(restore(folder.resolve("twin"), second).stderr())
          .contains("holds an installation already");
    }

    try (TestInstallation onFolders =
        restored(Map.of("disk.driver", "directory", "pool.size", "0"), second.toString())) {
      isWhole.accept(onFolders.client());
    }

    try (FileChannel damaged = FileChannel.open(second, StandardOpenOption.WRITE)) {
      damaged.write(ByteBuffer.wrap(new byte[64]), damaged.size() / 2);
      assertThat(restore(folder.resolve("new"), second).stderr()).contains("not a whole backup");
      damaged.truncate(damaged.size() / 2);
      assertThat(restore(folder.resolve("new"), second).stderr()).contains("not a whole backup");
    }
    assertThat(folder.resolve("new")).doesNotExist();
  }

  @Test
  void aDataDirectoryOfANewerVersionIsRefusedUntouched(@TempDir Path data) throws IOException {
    Path identity =
        Files.writeString(
            data.resolve("installation.json"),
            "{\"format\":1,\"store\":%d}".formatted(Store.VERSION + 1));
    FileTime before = Files.getLastModifiedTime(data);

    for (String command : List.of("up", "down")) {
      assertThat(Outcome.of(Launcher.command(command, "--data", data.toString())).stderr())
          .contains("newer Cubby");
    }

    assertThat(data.toFile().list()).containsExactly(identity.toFile().getName());
    assertThat(Files.getLastModifiedTime(data)).isEqualTo(before);
  }

  @Test
  void aBackupHasTheStoreThatAVariableGaveTheServer(@TempDir Path folder) throws IOException {
    Path backup = folder.resolve("backup.zip");
    String url = TestPostgres.url(folder);
    try (TestInstallation original =
        TestInstallation.start(
            Map.of("pool.size", "0"), up -> up.environment().put("CUBBY_STORE_URL", url))) {
      original.client().secrets().set(SecretRequest.of("KEPT", "sealed-value"));
      original.run("backup", backup.toString()).succeeded();
    }
    ProcessBuilder astray =
        Launcher.command(
            "restore", backup.toString(), "--data", folder.resolve("astray").toString());
    astray.environment().put("CUBBY_STORE_URL", url);
    assertThat(Outcome.of(astray).stderr()).contains("names another store", "--store-url");
    assertThat(folder.resolve("astray/cubby.conf")).doesNotExist();

    try (TestInstallation restored = restored(Map.of("pool.size", "0"), backup.toString())) {
      assertThat(restored.client().secrets().list()).map(Secret::name).containsExactly("KEPT");
    }
  }

  @Test
  void aBackupOfANewerVersionIsRefused(@TempDir Path folder) throws IOException {
    Path backup = folder.resolve("backup.zip");
    try (ZipOutputStream zip = new ZipOutputStream(Files.newOutputStream(backup))) {
      zip.putNextEntry(new ZipEntry("backup.json.zst"));
      zip.write(
          Zstd.compress(
              "{\"format\":1,\"store\":%d}".formatted(Store.VERSION + 1).getBytes(UTF_8)));
    }

    assertThat(restore(folder.resolve("new"), backup).stderr()).contains("newer Cubby");
    assertThat(folder.resolve("new")).doesNotExist();
  }

  /** Stores one of each thing, and returns the check that all of them are there. */
  private static Consumer<CubbyClient> fill(CubbyClient cubby) {
    cubby.secrets().set(SecretRequest.of("TOKEN", "sealed-value"));
    SandboxClient sandbox =
        start(
            cubby,
            StartRequest.builder().name("kept").toolchains(List.of("own")).checkpoints(true));
    run(
        sandbox,
        "head -c 20M /dev/urandom > large; echo one > note; ln note twin; chown user note; rm"
            + " /etc/issue");
    String early = run(sandbox, LISTING);
    sandbox.save("early");
    ExecResult logged = sandbox.exec("echo two | tee -a note; mkdir -m 700 folder; mv twin folder");
    String late = run(sandbox, LISTING);
    String artifact = sandbox.files().export("note").id();
    SandboxClient owner = start(cubby, StartRequest.builder().workspace("shelved"));
    run(owner, "echo archived > note");
    owner.stop();
    cubby.workspaces().archive("shelved", SandboxFixture.PATIENCE);
    List<String> steps = sandbox.steps(null).steps().stream().map(Step::id).toList();

    return restored -> {
      SandboxClient again = restored.sandbox("kept");
      SandboxFixture.patiently().until(() -> again.status().status() == SandboxStatus.PARKED);
      assertThat(again.steps(null).steps()).map(Step::id).containsAll(steps);
      assertThat(again.process(logged.execId()).output(null, Duration.ZERO).stdout())
          .isEqualTo("two\n");
      assertThat(run(again, "test ! -e /etc/issue; " + LISTING)).isEqualTo(late);
      again.rewind("early");
      assertThat(run(again, LISTING)).isEqualTo(early);
      again.inject(List.of("TOKEN"));
      assertThat(run(again, "rev <<<$TOKEN")).isEqualTo("eulav-delaes\n");
      assertThat(restored.artifacts().open(artifact)).hasContent("one\ntwo\n");
      assertThat(restored.toolchains()).anyMatch(each -> each.images().contains("slim+own"));
      restored.workspaces().restore("shelved", SandboxFixture.PATIENCE);
      assertThat(run(start(restored, StartRequest.builder().workspace("shelved")), "cat note"))
          .isEqualTo("archived\n");
    };
  }

  private static TestInstallation restored(Map<String, String> settings, String... arguments) {
    return TestInstallation.started(() -> {
      TestInstallation cubby = new TestInstallation(settings, _ -> {});
      ProcessBuilder restore = cubby.command("restore");
      restore.command().addAll(List.of(arguments));
      Outcome.of(restore).succeeded();
      return cubby;
    });
  }

  private static Outcome restore(Path data, Path backup) {
    return Outcome.of(Launcher.command("restore", backup.toString(), "--data", data.toString()));
  }

  private static SandboxClient start(CubbyClient cubby, StartRequest.Builder request) {
    return cubby.sandbox(
        cubby.start(request.size(0.5).waitUpTo(SandboxFixture.PATIENCE).build()).id());
  }

  private static String run(SandboxClient sandbox, String cmd) {
    return ClusterFixture.run(sandbox, cmd);
  }
}
