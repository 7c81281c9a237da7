package dev.cubby.worker.image;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.cubby.core.mirror.Mirrors;
import dev.cubby.core.network.OwnAuthority;
import dev.cubby.core.runtime.Image;
import dev.cubby.core.settings.Installation;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** The real image, entered with chroot and none of the variables that a sandbox would add. */
@Tag("slow")
class SlimImageTest {
  private static final String ENTER =
      """
      set -e
      mkdir upper work root
      mount -t overlay overlay -o "lowerdir=$1,upperdir=upper,workdir=work" root
      mkdir -p root/run/cubby/host
      mount --bind -o ro shared root/run/cubby/host
      mount -t proc proc root/proc
      mount --rbind /dev root/dev
      cp /etc/hosts /etc/resolv.conf root/etc
      exec chroot root env -i -C /workspace HOME=/root PATH=/usr/sbin:/usr/bin bash -exc "$2"
      """;

  @TempDir static Path data;
  private static ImageStore store;
  private static Image image;

  @TempDir Path folder;

  @BeforeAll
  @Timeout(value = 20, unit = TimeUnit.MINUTES)
  static void ensure() {
    store = new ImageStore(new Installation(data, data.resolve("run"), "test", 0));
    image = BuiltIn.SLIM.ensure(store, System.out::println);
  }

  // JUnit would warn of every absolute link that it removes.
  @AfterEach
  void removeChanges() throws Exception {
    remove(folder.resolve("upper"));
  }

  @AfterAll
  static void removeImage() throws Exception {
    remove(data.resolve("worker"));
  }

  @Test
  void aSecondStartFindsItSilently() {
    List<String> progress = new ArrayList<>();

    assertThat(BuiltIn.SLIM.ensure(store, progress::add)).isEqualTo(image);
    assertThat(progress).isEmpty();
  }

  @Test
  void holdsNothingOfTheMachineThatBuiltIt() {
    Path root = store.rootfs(image.digest());

    assertThat(root.resolve("etc/hostname")).hasContent("sandbox");
    assertThat(root.resolve("etc/resolv.conf")).isEmptyFile();
    assertThat(root.resolve("etc/apt/auth.conf.d")).isEmptyDirectory();
    assertThat(root.resolve("run/cubby")).doesNotExist();
    assertThat(root.resolve("var/lib/apt/lists").toFile().list())
        .allMatch(name -> name.matches("_run_cubby_host_.*|lock|partial"));
  }

  @Test
  void userCanCompileAndInstallWithNoSetUp() throws Exception {
    Mirrors.discover(Path.of("/"), Path.of(System.getProperty("user.home")), System.getenv())
        .offer(folder.resolve("shared"), "");

    String output =
        run(
            """
            git init -q .
            su user -c 'set -e
              git status --short
              echo "int main(void) { return 0; }" >a.c && make -s a && ./a
              sudo apt-get install -y hello >&2
              hello'
            python -c 'import os, sysconfig, ensurepip
            print(os.path.exists(sysconfig.get_path("stdlib") + "/EXTERNALLY-MANAGED"))'
            """);

    assertThat(output.lines()).containsExactly("Hello, world!", "False");
  }

  @Test
  void toolsUseTheHostsRegistriesUnlessAProjectHasItsOwn() throws Exception {
    Map<String, String> env =
        Map.of("NPM_CONFIG_REGISTRY", "https://npm.test/", "PIP_INDEX_URL", "https://pip.test/");
    Mirrors.discover(folder, folder, env).offer(folder.resolve("shared"), "");
    Files.writeString(folder.resolve("shared/maven-settings.xml"), "<settings/>");

    String output =
        run(
            """
            show() { npm config get registry; pip install --help | grep -o 'https://[a-z]*.test/'; }
            show
            echo '{}' >package.json
            echo registry=https://project.test/ >.npmrc
            pip config -q --user set global.index-url https://own.test/
            show
            sh -c '. /etc/mavenrc; echo "$@"' mvn verify
            sh -c '. /etc/mavenrc; echo "$@"' mvn -gs own.xml
            """,
            "--net");

    assertThat(output.lines())
        .containsExactly(
            "https://npm.test/",
            "https://pip.test/",
            "https://project.test/",
            "https://own.test/",
            "--global-settings /run/cubby/host/maven-settings.xml verify",
            "-gs own.xml");
  }

  @Test
  void toolsTrustTheHostsOwnAuthority() throws Exception {
    Path pem = Files.createDirectory(folder.resolve("shared")).resolve("server.pem");
    Process openssl =
        new ProcessBuilder(
                "openssl",
                "req",
                "-x509",
                "-newkey",
                "rsa:2048",
                "-nodes",
                "-keyout",
                "-",
                "-subj",
                "/CN=test",
                "-addext",
                "subjectAltName=IP:127.0.0.1")
            .redirectOutput(pem.toFile())
            .start();
    assertThat(openssl.waitFor()).isZero();
    Mirrors.discover(folder, folder, Map.of("SSL_CERT_FILE", "/shared/server.pem"))
        .offer(folder.resolve("shared"), OwnAuthority.create("test", Instant.now()).certificates());

    String output =
        run(
            """
            ip link set lo up
            mkdir info && touch info/refs 'info/refs?service=git-upload-pack'
            echo 'ref: refs/heads/main' >HEAD
            openssl s_server -quiet -WWW -accept 443 -cert /run/cubby/host/server.pem >&2 &
            url=https://127.0.0.1/HEAD
            until ss -ltn | grep -q :443; do kill -0 $!; done
            sudo -u user curl -sS $url
            python -c "import urllib.request as r; print(r.urlopen('$url').read().decode(), end='')"
            node -e "fetch('$url').then(r => r.text()).then(t => process.stdout.write(t))"
            git ls-remote https://127.0.0.1/
            /usr/lib/cubby/trust-host-certificates
            [ "$(sort /etc/ssl/certs/host-*.pem)" = "$(sort /run/cubby/host/ca-extra.crt)" ]
            """,
            "--net");

    assertThat(output).isEqualTo("ref: refs/heads/main\n".repeat(3));
  }

  private static void remove(Path tree) throws IOException, InterruptedException {
    assertThat(new ProcessBuilder("rm", "-rf", tree.toString()).start().waitFor()).isZero();
  }

  private String run(String script, String... namespaces) throws IOException, InterruptedException {
    List<String> command = new ArrayList<>(List.of("unshare", "--mount", "--pid", "--kill-child"));
    command.addAll(List.of(namespaces));
    command.addAll(
        List.of("sh", "-c", ENTER, "sh", store.rootfs(image.digest()).toString(), script));
    Path errors = folder.resolve("errors");
    Process process =
        new ProcessBuilder(command)
            .directory(folder.toFile())
            .redirectError(errors.toFile())
            .start();
    String output = new String(process.getInputStream().readAllBytes(), UTF_8);
    assertThat(process.waitFor()).as(Files.readString(errors)).isZero();
    return output;
  }
}
