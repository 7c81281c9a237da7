package dev.cubby.acceptance;

import static org.assertj.core.api.Assertions.assertThat;

import dev.cubby.sdk.ErrorCode;
import dev.cubby.sdk.internal.Json;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import tools.jackson.databind.JsonNode;

/** Through the client-only package, so that it shows that package to be whole too. */
class SyncTest extends UndoFixture {
  /** Each file with its mode, link and content. */
  private static final String DESCRIBE =
      "find . -name .git -prune -o ! -type d -printf '%p %m %l\\n' -type f -exec cat {} + |"
          + " LC_ALL=C sort";

  @TempDir static Path home;
  @TempDir Path scratch;
  private Path local;

  @BeforeAll
  static void unpackTheClient() {
    ProcessBuilder command = Launcher.command();
    command.command(
        "sh",
        "-ec",
        "tar -xf \"$(\"$0\" \"$1/client.tgz\")\" -C \"$1\"",
        Launcher.CHECKOUT.resolve("scripts/package-client").toString(),
        home.toString());
    Outcome.of(command).succeeded();
  }

  @BeforeEach
  void makeFolder() throws IOException {
    local = Files.createDirectory(scratch.resolve("my app"));
  }

  @Test
  void theClientHasEveryCommandButThoseOfAHost() {
    assertThat(client("--help").succeeded().stdout())
        .contains("  mcp ", "  login ", "  completion ", "  doctor ")
        .doesNotContain("\n  up ", "\n  down ");
    assertThat(client("login", "--no-browser", "--url", cubby.url() + "/nothing").stderr())
        .startsWith("cubby: ")
        .doesNotContain("ClassDefFound");
  }

  @Test
  void aRepositoryArrivesAsItIsAndThenOnlyWhatDiffersTravels() {
    here(
        """
        git init -q; printf '*.log\\nnode_modules/\\n' > .gitignore
        mkdir -p src/deep node_modules/x vendor/lib; echo one > src/deep/a; echo old > gone; echo f > shape
        git add .
        for name in 'é ü' $'new\\nline' -rf ':(top)x' 'a\\b' '"q"' "$(printf 'x%.0s' {1..200})"; do echo odd > "./$name"; done
        echo run > run.sh; chmod 750 run.sh; ln -s src/deep/a link; ln -s /nowhere dangling
        (cd vendor/lib; git init -q; echo nested > file)
        """);
    String expected = here(DESCRIBE);
    here("echo k > .env; echo l > debug.log; echo m > node_modules/x/y; echo e > big.mp4");

    JsonNode first = sync("--exclude", "*.mp4");
    assertThat(run("cd app; " + DESCRIBE)).isEqualTo(expected);
    assertThat(paths(first, "skipped"))
        .containsExactly(
            ".env: may hold secrets", "debug.log: ignored by git", "node_modules/: ignored by git");
    assertThat(run("cd app; git diff; git ls-files --others")).isEmpty();

    here(
        "echo two > src/deep/a; touch run.sh; rm gone shape big.mp4; mkdir shape; echo g >"
            + " shape/in");
    run("cd app; echo made > extra; echo kept > build.log; echo edit > ./-rf");
    assertThat(run("git -C app diff --name-only")).isEqualTo("-rf\n");
    JsonNode planned = sync("--prune", "--dry-run");
    JsonNode second = sync("--prune");
    assertThat(paths(second, "sent"))
        .containsExactly("-rf", "shape/in", "src/deep/a")
        .isEqualTo(paths(planned, "sent"));
    assertThat(paths(second, "replaced")).containsExactly("-rf");
    assertThat(paths(second, "deleted")).containsExactly("extra", "gone", "shape");
    assertThat(sandbox().diff(second.get("checkpoint").asString()).toString())
        .contains("app/extra");
    assertThat(run("cd app; cat src/deep/a shape/in build.log; git diff"))
        .isEqualTo("two\ng\nkept\n");

    id = adopt(sandbox().fork(1).sandboxes().getFirst().id());
    assertThat(paths(sync(), "sent")).as("a fork has them all").isEmpty();
  }

  @Test
  void withoutGitDependenciesStayUnlessAskedForAndSizeIsLimited() {
    here(
        "mkdir -p node_modules/x dist; echo a > a; echo b > node_modules/x/b; echo c > dist/c;"
            + " mkfifo pipe; head -c 2000000 /dev/zero > big");

    assertThat(client("sync", ".", id + ":app", "--max-size", "1m").stderr())
        .contains("Nothing was sent", "big (");
    assertThat(paths(sync(), "sent")).containsExactly("a", "big");
    assertThat(paths(sync("--include-ignored"), "sent"))
        .containsExactly("dist/c", "node_modules/x/b");
    assertThat(run("git -C app ls-files")).isEqualTo("a\nbig\n");

    run("mkdir app/out; echo precious > app/out/file");
    here("echo x > out");
    assertThat(paths(sync(), "skipped"))
        .contains("out: the sandbox's out is in the way; prune deletes it");
    assertThat(run("cat app/out/file")).isEqualTo("precious\n");

    run("echo rows > app/dist/data.db");
    here("rm -r dist; echo x > dist");
    sandbox().rewind(sync("--exclude", "*.db").get("checkpoint").asString());
    assertThat(run("cat app/dist/data.db")).isEqualTo("rows\n");
  }

  @Test
  void aPullBringsTheSandboxsChangesAndDestroysNoLocalEdit() {
    here(
        "git init -q; echo '*.log' > .gitignore; for name in theirs mine both gone; do echo base >"
            + " $name; done");
    sync();
    run(
        "cd app; echo them > theirs; echo them > both; rm gone; mkdir new; echo n > new/é; chmod +x"
            + " new/é; ln -s theirs link; echo x > out.log; echo base > mine");
    // With its size and time as they were, only the content shows this edit.
    here("echo mine > mine; touch -r both ../time; echo mine > both; touch -r ../time both");

    Outcome refused = client("pull", id + ":app", ".");
    assertThat(refused.exitCode()).isEqualTo(ErrorCode.CONFLICT.exitCode());
    assertThat(refused.stderr()).contains("Nothing was written", ": both.");
    assertThat(here("cat theirs both")).isEqualTo("base\nmine\n");

    JsonNode pulled = json("pull", id + ":app", ".", "--overwrite");
    assertThat(paths(pulled, "written")).containsExactly("both", "link", "new/é", "theirs");
    assertThat(paths(pulled, "keptLocal")).containsExactly("mine");
    assertThat(paths(pulled, "deletedInSandbox")).containsExactly("gone");
    assertThat(paths(pulled, "skipped")).containsExactly("out.log: ignored");
    assertThat(here("test -x new/é; cat link both mine gone"))
        .isEqualTo("them\nthem\nmine\nbase\n");
    assertThat(Path.of(pulled.get("backup").asString(), "both")).hasContent("mine");
    assertThat(Path.of(pulled.get("backup").asString(), "theirs")).hasContent("base");
    assertThat(paths(sync(), "sent")).containsExactly("gone", "mine");
    assertThat(paths(json("pull", id + ":app/out.log", "../copy.txt"), "written")).hasSize(1);
    assertThat(scratch.resolve("copy.txt")).hasContent("x");
  }

  @Test
  void aRewoundSandboxDoesNotTakeBackNewerWork() {
    here("echo first > file");
    sync();
    String before = sandbox().save().checkpoint();
    here("echo second > file");
    sync();
    sandbox().rewind(before);
    run("echo more >> app/file");

    assertThat(client("pull", id + ":app", ".").stderr())
        .contains("would replace local work: file");
  }

  @Test
  void aPullWritesNothingThroughALinkOrIntoGit() throws IOException {
    Path outside = Files.createDirectory(scratch.resolve("outside"));
    here(
        "git init -q; echo safe > ../outside/file; ln -s '%s' door; ln -s '%1$s/file' file"
            .formatted(outside));
    sync();
    run(
        "cd app; rm door file; ln -s .. up; mkdir -p door .git/hooks .GIT/hooks; for name in"
            + " door/file file HEAD .git/hooks/x .GIT/hooks/x $'\\xff'; do echo planted > $name;"
            + " done");

    JsonNode pulled = json("pull", id + ":app", ".", "--overwrite");

    assertThat(paths(pulled, "written")).containsExactly("file");
    assertThat(paths(pulled, "skipped"))
        .hasSize(5)
        .contains("door/file: door is in the way", "up: a link that leads outside");
    assertThat(here("grep -rl planted ..")).isEqualTo("../my app/file\n");
  }

  @Test
  void submodulesStaySubmodulesOnBothSides() {
    String link = "git update-index --add --cacheinfo 160000,%s,".formatted("1".repeat(40));
    here(
        "git init -q; mkdir lib absent; %slib; %1$sabsent; cd lib; git init -q; echo a > file"
            .formatted(link));
    run("mkdir -p app/absent; cd app; git init -q; %slib; echo b > absent/file".formatted(link));

    assertThat(paths(sync(), "sent")).containsExactly("lib/file");

    assertThat(run("git -C app ls-files")).isEqualTo("lib\n");
    assertThat(paths(json("pull", id + ":app", "."), "written")).containsExactly("absent/file");
  }

  private String here(String script) {
    return Outcome.of(new ProcessBuilder("bash", "-es").directory(local.toFile()), script)
        .succeeded()
        .stdout();
  }

  private JsonNode sync(String... options) {
    return json(
        Stream.concat(Stream.of("sync", ".", id + ":app"), Stream.of(options))
            .toArray(String[]::new));
  }

  private JsonNode json(String... words) {
    return Json.MAPPER.readTree(
        client(Stream.concat(Stream.of(words), Stream.of("--json")).toArray(String[]::new))
            .succeeded()
            .stdout());
  }

  private Outcome client(String... words) {
    ProcessBuilder command = cubby.command(words).directory(local.toFile());
    command.command().set(0, home.resolve("cubby/cubby").toString());
    command
        .environment()
        .putAll(
            Map.of(
                "JAVA_HOME", System.getProperty("java.home"), "XDG_STATE_HOME", home.toString()));
    return Outcome.of(command);
  }

  private static List<String> paths(JsonNode result, String kind) {
    return result.get(kind).get("paths").valueStream().map(JsonNode::asString).toList();
  }
}
