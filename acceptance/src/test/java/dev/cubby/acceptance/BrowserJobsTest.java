package dev.cubby.acceptance;

import static org.assertj.core.api.Assertions.assertThat;

import dev.cubby.sdk.Artifact;
import dev.cubby.sdk.ErrorCode;
import dev.cubby.sdk.ExecRequest;
import dev.cubby.sdk.ExecuteRequest;
import dev.cubby.sdk.ExecutionClient;
import dev.cubby.sdk.FileClient;
import dev.cubby.sdk.Profile;
import dev.cubby.sdk.Sandbox;
import dev.cubby.sdk.StartRequest;
import java.io.IOException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.commons.codec.digest.DigestUtils;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Sandboxes of the browser profile, as an application uses them. */
abstract class BrowserJobsTest extends ScreenFixture {
  private static final String VISIT =
      """
      import { createServer } from "node:http";
      import { browser } from "cubby";
      const server = createServer((request, response) => {
        response.setHeader("Set-Cookie", "visited=yes");
        response.setHeader("Content-Type", "text/html");
        const cookie = request.headers.cookie ?? "no cookie";
        response.end(`<title>${cookie}</title><h1>${cookie}</h1>`);
      }).listen(8000).unref();
      const page = await browser.newPage();
      await page.goto("http://localhost:8000/");
      console.log(await page.title());
      await page.screenshot({ path: "page.png" });
      await page.close();
      server.closeAllConnections();
      """;

  @Override
  StartRequest.Builder request() {
    return StartRequest.builder().profile(Profile.BROWSER);
  }

  @Test
  void aScreenshotIsExportedInVersionsThatOutliveTheSandbox() throws IOException {
    assertThat(sandbox().status().resources())
        .isEqualTo(new Sandbox.Resources(0.5, 1, 1024, 160, 256));
    patiently().until(() -> exec(ExecRequest.shell("pgrep chromium")).exitCode() == 0);

    assertThat(module(VISIT)).isEqualTo("no cookie");
    Artifact first = sandbox().files().export("page.png");
    assertThat(sandbox().files().export("page.png").id()).isEqualTo(first.id());
    byte[] firstPng = sandbox().files().read("page.png");

    assertThat(module(VISIT)).isEqualTo("visited=yes");
    Artifact second = sandbox().files().export("page.png");
    byte[] secondPng = sandbox().files().read("page.png");
    sandbox().stop();

    assertThat(cubby.client().artifacts().list(id, null).artifacts())
        .extracting(Artifact::version)
        .containsExactly(2L, 1L);
    assertThat(content(first)).isEqualTo(firstPng).isNotEqualTo(secondPng);
    assertThat(content(second)).isEqualTo(secondPng);
    assertThat(first.sha256()).isEqualTo(DigestUtils.sha256Hex(firstPng));
    assertThat(second.sha256()).isEqualTo(DigestUtils.sha256Hex(secondPng));
    assertThat(sandbox().status().artifactBytes()).isEqualTo(firstPng.length + secondPng.length);
  }

  @Test
  void aModuleCanLaunchItsOwnBrowserAndImportItsOwnFiles() {
    write("lib/title.mjs", "export const title = 'Its own';");

    assertThat(
            module(
                """
                import { chromium } from "playwright";
                import { title } from "./lib/title.mjs";
                const browser = await chromium.launch();
                const page = await browser.newPage();
                await page.setContent(`<title>${title}</title>`);
                console.log(await page.title());
                await browser.close();
                """))
        .isEqualTo("Its own");
    // With no await at the top, and a call that no timer of Playwright's keeps alive.
    assertThat(
            module(
                "import('cubby').then(({ page }) => page.evaluate('new Promise(done =>"
                    + " setTimeout(done, 500, 7))')).then(console.log);"))
        .isEqualTo("7");
  }

  @Test
  void anExecutionThatRunsOutOfProcessesSaysSo() {
    ExecutionClient crowd =
        sandbox()
            .execution(
                sandbox()
                    .execute(
                        ExecuteRequest.program(
                                "bash", "-c", "for i in {1..400}; do sleep 600 & done; wait")
                            .build())
                    .id());

    patiently().until(() -> crowd.get().reason() != null);

    assertThat(crowd.cancel().reason()).contains("limit of 256 processes");
  }

  @Test
  @Tag("root") // For the hard quota.
  void onlyPlainRelativePathsAndSmallFilesPass() {
    cubby.run("cp", Launcher.CHECKOUT.resolve("LICENSE").toString(), id + ":").succeeded();
    assertThat(run("ls")).isEqualTo("LICENSE\n");
    FileClient files = sandbox().files();
    files.write("exact", new byte[8 << 20]);
    run("head -c 8388609 /dev/zero > large");

    for (Consumer<String> use :
        List.<Consumer<String>>of(
            files::read, files::export, path -> files.write(path, new byte[1]))) {
      assertThat(refusal(() -> use.accept("/etc/passwd")).message()).contains("absolute path");
      assertThat(refusal(() -> use.accept("a/../../etc/passwd")).message())
          .contains("has a . or ..");
      assertThat(refusal(() -> use.accept("./exact")).message()).contains("has a . or ..");
    }
    assertThat(
            List.of(
                refusal(() -> files.read("large")),
                refusal(() -> files.export("large")),
                refusal(() -> files.write("exact", new byte[(8 << 20) + 1]))))
        .allMatch(problem ->
            problem.code() == ErrorCode.TOO_LARGE && problem.message().contains("8 MiB"));
    assertThat(files.export("exact").size()).isEqualTo(8 << 20);
    assertThat(exec(ExecRequest.shell("head -c 170M /dev/urandom > filler")).message())
        .contains("160 MiB");
  }

  /** Debian 12 has Java 17, which Maven brings; Debian 13 has nothing before 21. */
  @Test
  void theJavaExampleInTheDocsRunsOnTheOldestJavaHere(@TempDir Path folder) throws IOException {
    Path source =
        Files.writeString(
            folder.resolve("Example.java"), DocExamples.block("docs/sdks.md", "java"));
    String libraries;
    try (Stream<Path> jars = Files.list(Launcher.CHECKOUT.resolve("cli/target/lib"))) {
      libraries =
          jars.filter(
                  jar -> jar.getFileName().toString().matches("(cubby-sdk|jackson-|jspecify).*"))
              .map(Path::toString)
              .collect(Collectors.joining(":"));
    }
    Outcome.of(
            Path.of(System.getProperty("java.home"), "bin/javac").toString(),
            "--release",
            "17",
            "-cp",
            libraries,
            source.toString())
        .succeeded();
    ProcessBuilder example =
        new ProcessBuilder(oldestJava(), "-cp", libraries + ":.", "Example")
            .directory(folder.toFile());
    example.environment().putAll(Map.of("CUBBY_URL", cubby.url(), "CUBBY_API_KEY", cubby.key()));

    assertThat(Outcome.of(example).succeeded().stdout()).isEqualTo("Hello\nSUCCEEDED\n");

    assertThat(Files.readAllBytes(folder.resolve("page.png"))).startsWith(0x89, 'P', 'N', 'G');
    assertThat(cubby.client().list(false, Profile.BROWSER, null).sandboxes())
        .extracting(Sandbox::id)
        .containsExactly(id);
  }

  private static String oldestJava() throws IOException {
    for (int version = 17; version < Runtime.version().feature(); version++) {
      try (DirectoryStream<Path> homes =
          Files.newDirectoryStream(Path.of("/usr/lib/jvm"), "java-" + version + "-*")) {
        for (Path home : homes) {
          if (Files.isExecutable(home.resolve("bin/java"))) {
            return home.resolve("bin/java").toString();
          }
        }
      }
    }
    throw new AssertionError(
        "This test needs a Java from 17 to 24 in /usr/lib/jvm: install default-jre-headless.");
  }
}
