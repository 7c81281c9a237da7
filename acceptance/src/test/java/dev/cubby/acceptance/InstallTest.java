package dev.cubby.acceptance;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Each way to get Cubby, outside the checkout. */
@Tag("slow")
@Tag("root")
class InstallTest {
  private static final Duration BUILD = Duration.ofMinutes(14);

  /** Lays a private, writable layer over the machine, and keeps it for as long as it runs. */
  private static final String PRIVATE_MACHINE =
      """
      for folder in /opt /usr /var/lib/dpkg /var/log; do
        mkdir -p "$0$folder/upper" "$0$folder/work"
        mount -t overlay -o "lowerdir=$folder,upperdir=$0$folder/upper,workdir=$0$folder/work" overlay $folder
      done
      echo ready; exec cat
      """;

  private static Path packages;

  @BeforeAll
  static void build(@TempDir Path folder) {
    packages = folder.resolve("the packages");
    ProcessBuilder command = Launcher.command(packages.toString());
    command.command().set(0, Launcher.CHECKOUT.resolve("scripts/package").toString());
    Outcome.of(command, "", BUILD).succeeded();
  }

  @Test
  void theTarballRunsOnItsOwnJava(@TempDir Path folder) throws IOException {
    Outcome.of("tar", "-xf", find(packages, ".tar.gz").toString(), "-C", folder.toString())
        .succeeded();

    assertDoesTheMainJob(folder.resolve("cubby/java"), folder.resolve("cubby/cubby").toString());
  }

  @Test
  void theDebInstallsRunsAndLeavesNothingWhenRemoved(@TempDir Path folder) throws IOException {
    Process machine =
        new ProcessBuilder("unshare", "--mount", "sh", "-ec", PRIVATE_MACHINE, folder.toString())
            .start();
    try {
      assertThat(machine.inputReader().readLine()).isEqualTo("ready");
      String inside = "--mount=/proc/%d/ns/mnt".formatted(machine.pid());
      Outcome.of("nsenter", inside, "dpkg", "--install", find(packages, ".deb").toString())
          .succeeded();

      assertDoesTheMainJob(Path.of("/opt/cubby/java"), "nsenter", inside, "cubby");

      Outcome.of(
              "nsenter",
              inside,
              "sh",
              "-ec",
              "dpkg --remove cubby; test ! -e /opt/cubby -a ! -L /usr/bin/cubby")
          .succeeded();
    } finally {
      machine.destroyForcibly().onExit().join();
    }
  }

  /** It has what is committed, and builds itself. */
  @Test
  void aFreshCloneFromAGitUrlRuns(@TempDir Path folder) {
    Outcome.of("git", "clone", "--quiet", "file://" + Launcher.CHECKOUT, folder.toString())
        .succeeded();
    String java = System.getProperty("java.home");

    assertDoesTheMainJob(
        Path.of(java), "env", "CUBBY_JAVA_HOME=" + java, folder.resolve("cubby").toString());
  }

  @Test
  void anApplicationBuildsAgainstTheSdkFromItsRepositoryWhichHasSourcesAndJavadoc(
      @TempDir Path folder) throws IOException {
    Path repository = packages.resolve("maven");
    try (FileSystem sources = FileSystems.newFileSystem(find(repository, "-sources.jar"));
        FileSystem javadoc = FileSystems.newFileSystem(find(repository, "-javadoc.jar"))) {
      assertThat(sources.getPath("dev/cubby/sdk/CubbyClient.java")).exists();
      assertThat(javadoc.getPath("dev/cubby/sdk/CubbyClient.html")).exists();
    }
    String version = find(repository, "-sources.jar").getParent().getFileName().toString();
    Files.writeString(
        Files.createDirectories(folder.resolve("src/main/java")).resolve("App.java"),
        "class App { Object client = dev.cubby.sdk.CubbyClient.create(\"\", \"\");"
            + " tools.jackson.databind.JsonNode brought; }");
    Files.writeString(
        folder.resolve("pom.xml"),
        """
        <project>
          <modelVersion>4.0.0</modelVersion>
          <groupId>test</groupId><artifactId>app</artifactId><version>1</version>
          <properties><maven.compiler.source>17</maven.compiler.source><maven.compiler.target>17</maven.compiler.target></properties>
          <repositories><repository><id>cubby</id><url>%s</url></repository></repositories>
          <dependencies><dependency>
            <groupId>dev.cubby</groupId><artifactId>cubby-sdk</artifactId><version>%s</version>
          </dependency></dependencies>
        </project>
        """
            .formatted(repository.toUri(), version));

    // A local repository of its own, so that the SDK comes from nowhere else, and stays nowhere.
    ProcessBuilder maven =
        new ProcessBuilder(
            "mvn",
            "--batch-mode",
            "--quiet",
            "-Dmaven.repo.local=" + folder.resolve("m2"),
            "compile");
    Outcome.of(maven.directory(folder.toFile()), "", BUILD).succeeded();

    assertThat(folder.resolve("target/classes/App.class")).exists();
  }

  /**
   * Starts a sandbox over MCP, runs and undoes a step, opens a preview, and loads the dashboard.
   */
  private static void assertDoesTheMainJob(Path java, String... launcher) {
    try (TestInstallation cubby =
        TestInstallation.started(() -> new InstalledCopy(List.of(launcher)))) {
      assertThat(
              ProcessHandle.of(cubby.pid(TestInstallation.Part.WORKER))
                  .orElseThrow()
                  .info()
                  .command())
          .hasValue(java.resolve("bin/java").toString());
      String start =
          """
          {"jsonrpc": "2.0", "id": 1, "method": "tools/call",
           "params": {"name": "sandbox_start", "arguments": {"goal": "Try it", "name": "dev", "size": 0.5}}}
          """;
      assertThat(
              Outcome.of(cubby.command("mcp"), start.replace("\n", "") + "\n").succeeded().stdout())
          .contains("ready");

      cubby.run("exec", "dev", "--", "echo built > index.html").succeeded();
      cubby.run("checkpoint", "save", "dev", "--name", "good").succeeded();
      cubby.run("exec", "dev", "--", "rm index.html").succeeded();
      cubby.run("rewind", "dev", "good").succeeded();
      cubby
          .run("wire", "dev", "web", "--port", "8000", "--web", "--cmd", "python3 -m http.server")
          .succeeded();

      assertThat(
              new Visitor(cubby.client().sandbox("dev").services().list().webUrl()).get("/").body())
          .isEqualTo("built\n");
      assertThat(new Visitor(cubby.url()).get("/", "Accept", "text/html").body())
          .contains("/assets/");
      cubby.run("doctor").succeeded();
    }
  }

  private static Path find(Path folder, String suffix) throws IOException {
    try (Stream<Path> files = Files.walk(folder)) {
      return files.filter(file -> file.toString().endsWith(suffix)).findFirst().orElseThrow();
    }
  }
}
