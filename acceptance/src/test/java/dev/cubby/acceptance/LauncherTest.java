package dev.cubby.acceptance;

import static org.assertj.core.api.Assertions.assertThat;

import dev.cubby.sdk.internal.Json;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import tools.jackson.databind.JsonNode;

/** The shell part of {@code ./cubby}, on machines that lack what it needs. */
class LauncherTest {
  private static final List<String> BASICS =
      List.of(
          "bash",
          "readlink",
          "sort",
          "find",
          "flock",
          "date",
          "touch",
          "mkdir",
          "stat",
          "nice",
          "timeout");

  /** Hides the machine's JDKs, in a mount namespace of the test's own. */
  private static final String HIDE_JDKS =
      """
      for jdks in /usr/lib/jvm /usr/java /opt/java; do
        [ ! -d $jdks ] || mount -t tmpfs none $jdks
      done
      exec "$@"
      """;

  @TempDir Path folder;
  private Path checkout;
  private Path bin;

  /** A checkout of only the launcher, and a PATH of only the basics. */
  @BeforeEach
  void makeBareMachine() throws IOException {
    checkout = Files.createDirectory(folder.resolve("my checkout"));
    bin = Files.createDirectory(folder.resolve("bin"));
    String scripts = Launcher.CHECKOUT.resolve("scripts").toString();
    Outcome.of("cp", "-r", Launcher.SCRIPT.toString(), scripts, checkout.toString()).succeeded();
    Files.createDirectories(checkout.resolve("cli/src/main"));
    Files.createDirectories(checkout.resolve("dashboard/src"));
    for (String file :
        List.of("pom.xml", "cli/pom.xml", "dashboard/bundle.js", "dashboard/package-lock.json")) {
      Files.createFile(checkout.resolve(file));
    }
    for (String program : BASICS) {
      program(program, "exec /usr/bin/" + program + " \"$@\"");
    }
    Outcome.of("chmod", "-R", "a+rX", folder.toString()).succeeded();
  }

  @Test
  void worksThroughALinkFromAnyDirectory() throws IOException {
    ProcessBuilder command = Launcher.command("--version").directory(folder.toFile());
    Path link = Files.createSymbolicLink(bin.resolve("link"), Launcher.SCRIPT);
    command.command().set(0, link.toString());

    Outcome version = Outcome.of(command);
    Files.delete(link);

    assertThat(version.succeeded().stdout()).matches("cubby \\d\\S+\n");
  }

  @Test
  @Tag("root")
  void doctorNamesWhatIsMissingWithoutAJdkOrABuild() {
    List<String> hidden = List.of("unshare", "--mount", "sh", "-ec", HIDE_JDKS, "sh");

    Outcome text = bare(hidden, "doctor");
    JsonNode json = Json.MAPPER.readTree(bare(hidden, "doctor", "--json").stdout());

    assertThat(text.exitCode()).isOne();
    assertThat(text.stdout()).contains("FAILED   jdk: JDK 25", "apt-get install maven");
    assertThat(json.findValuesAsString("name")).contains("jdk", "maven", "musl-tools", "build");
  }

  @Test
  @Tag("root")
  void withNoTerminalToAskOnUpGivesTheInstallCommand() throws IOException {
    program("apt-get", "echo RAN");
    program("sudo", "echo RAN");

    Outcome up = bare(List.of("setpriv", "--reuid", "65534"), "up");

    assertThat(up.exitCode()).isOne();
    assertThat(up.stdout() + up.stderr())
        .containsPattern("sudo apt-get install --no-install-recommends .*maven")
        .doesNotContain("RAN");
  }

  @Test
  void buildsOnlyWhenASourceHasChangedAndKeepsStdoutClean() throws IOException {
    Path jdk = Files.createDirectories(folder.resolve("jdk/bin")).getParent();
    Files.writeString(jdk.resolve("release"), "JAVA_VERSION=\"25.0.1\"\n");
    Files.createSymbolicLink(jdk.resolve("bin/javac"), program("gcc", ""));
    Files.createSymbolicLink(jdk.resolve("bin/java"), program("java", "echo ran"));
    Files.createFile(Files.createDirectory(jdk.resolve("lib")).resolve("modules"));
    program("musl-gcc", "");
    program("node", "");
    program("npm", "");
    program("mvn", "echo BUILT; mkdir -p cli/target; touch cli/target/cubby.jar");
    Path source = Files.createFile(checkout.resolve("cli/src/main/Source.java"));

    Outcome first = bare(List.of(), "ls");
    Outcome unchanged = bare(List.of(), "ls");
    Files.delete(source);
    Outcome afterDeletion = bare(List.of(), "ls");

    assertThat(List.of(first, unchanged, afterDeletion))
        .allMatch(run -> run.stdout().equals("ran\n"));
    assertThat(first.stderr()).contains("BUILT");
    assertThat(unchanged.stderr()).isEmpty();
    assertThat(afterDeletion.stderr()).contains("BUILT");
  }

  private Outcome bare(List<String> wrapper, String... args) {
    List<String> command = new ArrayList<>(wrapper);
    command.addAll(List.of("env", "-i", "PATH=" + bin, "HOME=" + folder));
    command.add("JAVA_HOME=" + folder.resolve("jdk"));
    command.add(checkout.resolve("cubby").toString());
    command.addAll(List.of(args));
    return Outcome.of(new ProcessBuilder(command).directory(folder.toFile()));
  }

  private Path program(String name, String script) throws IOException {
    Path file = Files.writeString(bin.resolve(name), "#!/bin/sh\n" + script + "\n");
    return Files.setPosixFilePermissions(file, PosixFilePermissions.fromString("rwxr-xr-x"));
  }
}
