package dev.cubby.worker;

import static dev.cubby.worker.TestMachine.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.cubby.core.guest.Guest;
import dev.cubby.core.guest.SocketGuest;
import dev.cubby.core.id.DiskId;
import dev.cubby.core.id.SandboxId;
import dev.cubby.core.runtime.Image;
import dev.cubby.core.runtime.SandboxSpec;
import dev.cubby.worker.image.ImageStore;
import dev.cubby.worker.linux.Folders;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

final class RootFileSystemTest {
  @RegisterExtension final TestMachine machine = new TestMachine("directory");
  @TempDir Path host;
  private Worker worker;
  private SandboxSpec spec;

  @BeforeEach
  void startWorker() throws IOException {
    worker = machine.startWorker();
    spec = machine.spec();
  }

  @Test
  void cubbysOwnFilesStayOutOfTheDisk() {
    assertThat(start().run("cat /etc/hostname /etc/resolv.conf; realpath /work"))
        .isEqualTo("cubby\nnameserver 198.18.0.1\n/workspace");
    assertThat(upper(spec.disk())).isEmptyDirectory();
  }

  @Test
  @Tag("root")
  void nameFilesAndTheImagesFoldersCanBeChangedLikeAnyOther() {
    start()
        .run(
            "sed -i '$a 127.0.0.9 db' /etc/hosts; python3 -c \"import os; os.rename('/usr/include',"
                + " '/usr/moved')\"");
    assertThat(restart().run("getent hosts db; ls /usr/moved/stdio.h"))
        .contains("127.0.0.9", "stdio.h");
  }

  @Test
  void anImageWithoutAWorkspaceGetsOneForItsUser() throws Exception {
    Path root = Files.createDirectories(host.resolve("root/etc")).getParent();
    Files.writeString(root.resolve("etc/passwd"), "app:x:1234:99::/:/bin/sh\n");
    Path layer = host.resolve("layer.tar");
    Process tar =
        new ProcessBuilder("tar", "-C", root.toString(), "-cf", layer.toString(), ".").start();
    assertThat(tar.waitFor()).isZero();
    Image image = new ImageStore(machine.installation()).add("bare", layer, Map.of(), "app", "");
    DiskId disk = DiskId.random();
    Guest guest =
        new SocketGuest(
            worker
                .runtime()
                .start(
                    new SandboxSpec(
                        SandboxId.random(),
                        1,
                        disk,
                        image.digest(),
                        spec.limits(),
                        spec.isolation())));

    guest.files("app").write("/work/note", null, InputStream.nullInputStream());

    int first = machine.installation().firstHostId();
    assertThat(Files.readAttributes(upper(disk).resolve("workspace"), "unix:uid,gid"))
        .isEqualTo(Map.of("uid", first + 1234, "gid", first + 99));
  }

  @Test
  @Tag("root")
  void restartsWhenEtcRunAndWorkspaceAreGone() {
    start().run("mv /etc /old-etc; mv /run /old-run; rm -r /workspace /work");
    assertThat(restart().run("cat /etc/hostname; cd /work; ls /run/cubby"))
        .isEqualTo("cubby\nguest\nhost");
  }

  @Test
  @Tag("root")
  void restartsWithoutFollowingLinksOutOfTheDisk() {
    start()
        .run(
            """
            for name in etc run workspace; do mv /$name /old-$name; ln -s %s /$name; done
            """
                .formatted(host));
    assertThat(restart().run("readlink /etc /workspace; ls /run/cubby").lines())
        .containsExactly(host.toString(), host.toString(), "guest", "host");
    assertThat(host).isEmptyDirectory();
  }

  @Test
  void measuresAndDeletesFoldersOfAnyDepthWithoutFollowingLinks() throws IOException {
    Path precious = Files.write(host.resolve("precious"), new byte[1]);
    start()
        .python(
            """
            import os
            os.chdir('/workspace')
            for depth in range(1500):
                os.mkdir('deeper-still', 0)
                os.chdir('deeper-still')
            os.symlink('%s', 'folder')
            os.symlink('%s', 'file')
            os.mkfifo(b'not \\xff text')
            with open('ballast', 'wb') as ballast: ballast.write(os.urandom(16 << 20))
            """
                .formatted(host, precious));
    assertThat(worker.disks().usedBytes(spec.disk())).isGreaterThanOrEqualTo(16 << 20);
    worker.runtime().stop(spec.id());

    worker.disks().delete(spec.disk());

    Path trash = machine.installation().workerData().resolve("trash");
    eventually().until(() -> Folders.names(trash).isEmpty());
    assertThat(precious).exists();
  }

  private Shell start() {
    return new Shell(worker.runtime().start(spec));
  }

  private Shell restart() {
    worker.runtime().stop(spec.id());
    return start();
  }

  private Path upper(DiskId disk) {
    return machine.installation().workerData().resolve("disks/%s/upper".formatted(disk));
  }
}
