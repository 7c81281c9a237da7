package dev.cubby.worker;

import static dev.cubby.worker.Refusals.assertRefused;
import static org.assertj.core.api.Assertions.assertThat;

import dev.cubby.core.id.DiskId;
import dev.cubby.core.id.Ids;
import dev.cubby.core.id.ImageDigest;
import dev.cubby.core.id.SnapshotId;
import dev.cubby.core.runtime.Changes;
import dev.cubby.core.runtime.Images;
import dev.cubby.core.runtime.Machine;
import dev.cubby.core.runtime.SandboxSpec;
import dev.cubby.core.runtime.StoredImage;
import dev.cubby.core.settings.Installation;
import dev.cubby.core.settings.Settings;
import dev.cubby.sdk.ErrorCode;
import dev.cubby.worker.image.ImageStore;
import dev.cubby.worker.layer.Tar;
import dev.cubby.worker.linux.Folders;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.Map;
import java.util.function.Predicate;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

@Tag("root")
final class DirectContentsTest extends ContentsContract {
  @RegisterExtension final TestMachine machine = new TestMachine("btrfs");
  private Worker worker;

  @BeforeEach
  void startWorker() throws IOException {
    worker = machine.startWorker();
  }

  @Override
  protected Machine seams() {
    return worker.machine();
  }

  @Override
  protected SandboxSpec newSpec() {
    return machine.spec();
  }

  @Test
  void survivesAnyDepthAndReportsAWreckedImageAsOneChange() throws IOException {
    SnapshotId wrecked =
        after(
            """
            python3 -c 'import os; [os.mkdir("d") or os.chdir("d") for _ in range(2100)]'
            rm -rf /usr
            """);

    Changes changes = seams().contents().changes(null, wrecked, 2, 0);

    assertThat(changes.listed()).map(Changes.Change::path).containsExactly("/d/", "/usr/");
    assertThat(changes.added()).isEqualTo(2045);
    assertThat(changes.deleted()).isOne();
    assertThat(seams().contents().exportLayer(wrecked, OutputStream.nullOutputStream()))
        .singleElement()
        .asString()
        .contains("longer than", "/d/d/d");
  }

  @Test
  void anImportIsChargedForTheImagesFilesThatItsLinksCopy() throws IOException {
    byte[] layer = new Tar().hardLink("one", "usr/bin/bash").hardLink("two", "one").bytes();
    Path rootfs = new ImageStore(machine.installation()).rootfs(machine.slim());
    long size = Files.size(rootfs.resolve("usr/bin/bash"));

    assertRefused(ErrorCode.TOO_LARGE, () -> importOver(machine.slim(), size, layer));
    importOver(machine.slim(), size * 3 / 2, layer);
  }

  @Test
  void anImageStaysWhileASnapshotOrADiskLiesOverIt() throws IOException {
    Images images = seams().images();
    ImageDigest image =
        images.derive(
            machine.slim(),
            Map.of(),
            new ByteArrayInputStream(new Tar().file("mark", 0644, "").bytes()));
    Predicate<StoredImage> isIt = stored -> stored.digest().equals(image);
    Instant addedAt = images.stored().stream().filter(isIt).findAny().orElseThrow().addedAt();
    SnapshotId snapshot = importOver(image, 1 << 20, new Tar().bytes());
    DiskId disk = DiskId.random();

    images.delete(image, addedAt);
    seams().snapshots().restore(snapshot, disk);
    seams().snapshots().delete(snapshot);
    images.delete(image, addedAt);
    assertThat(images.stored()).anyMatch(isIt);

    seams().disks().delete(disk);
    TestMachine.eventually()
        .untilAsserted(() -> {
          images.delete(image, addedAt);
          assertThat(images.stored()).noneMatch(isIt);
        });
  }

  @Test
  void aSnapshotMovesToAnInstallationWithOtherIds(@TempDir Path data) throws IOException {
    SnapshotId snapshot =
        after(
            """
            cd /workspace; echo text > file; chown 7:65533 file
            python3 - <<'END'
            import os, struct
            os.setxattr("file", "security.capability", struct.pack("<5I", 2 << 24, 1, 0, 0, 0))
            acl = 1, 7, -1, 2, 5, 1000, 4, 5, -1, 16, 5, -1, 32, 0, -1
            os.setxattr("file", "system.posix_acl_access", struct.pack("<I" + "HHi" * 5, 2, *acl))
            END
            """);
    byte[] layer = export(snapshot);
    assertThat(layer).as("the ACL's user 1000").containsSequence(2, 0, 5, 0, 0xe8, 3, 0, 0);
    String id = Ids.randomText(10);
    int otherIds = 0x7900_0000;
    Installation other = new Installation(data, Path.of("/run/cubby", id), id, otherIds);
    Files.createDirectories(other.gatewaySocket().getParent());
    Path base = Files.write(data.resolve("base.tar"), new Tar().folder("etc", 0755).bytes());
    ImageDigest image = new ImageStore(other).add("base", base, Map.of(), "", "").digest();
    Settings settings =
        new Settings(Map.of("pool.size", "0", "disk.driver", "directory", "sandbox.image", "base"));
    ByteArrayOutputStream again = new ByteArrayOutputStream();

    try (Worker there = new Worker(other, settings)) {
      there
          .machine()
          .contents()
          .importLayer(snapshot, image, 1 << 20, new ByteArrayInputStream(layer));
      there.machine().contents().exportLayer(snapshot, again);

      assertThat(again.toByteArray()).isEqualTo(layer);
      Path file = there.snapshots().find(snapshot).upper().resolve("workspace/file");
      assertThat(Files.readAttributes(file, "unix:uid,gid"))
          .isEqualTo(Map.of("uid", otherIds + 7, "gid", otherIds + 65_533));
    } finally {
      Teardown.run(other);
      Folders.delete(other.run());
    }
  }

  private SnapshotId importOver(ImageDigest image, long maxBytes, byte[] layer) throws IOException {
    SnapshotId snapshot = SnapshotId.random();
    seams().contents().importLayer(snapshot, image, maxBytes, new ByteArrayInputStream(layer));
    return snapshot;
  }
}
