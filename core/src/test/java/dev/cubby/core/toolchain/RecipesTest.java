package dev.cubby.core.toolchain;

import static java.nio.charset.StandardCharsets.UTF_16;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class RecipesTest {
  private static final String SCRIPT =
      """
      #!/bin/sh
      # env: ZIG_HOME = "/opt/my zig"
      # Zig, from a mirror.
      #ENV PATH=${ZIG_HOME}/bin:$PATH
      true
      """;

  @TempDir Path folder;

  @Test
  void commentsGiveTheDescriptionAndTheVariables() {
    Recipe recipe = new Recipe("zig", SCRIPT);
    assertThat(recipe.description()).contains("Zig, from a mirror.");
    assertThat(recipe.addTo(Map.of("PATH", "/$bin", "LANG", "C")))
        .isEqualTo(Map.of("PATH", "/opt/my zig/bin:/$bin", "LANG", "C", "ZIG_HOME", "/opt/my zig"));
    assertThat(recipe.addTo(Map.of()).get("PATH")).endsWith(":/sbin:/bin");
  }

  @Test
  void aFileFromWindowsReadsLikeACleanOne() throws IOException {
    Files.writeString(folder.resolve("Zig.SH"), "\uFEFF" + SCRIPT.replace("\n", "\r\n") + "\r\n");
    assertThat(new Recipes(folder).read("zig")).isEqualTo(new Recipe("zig", SCRIPT));
  }

  @Test
  void theOwnersFileOverridesABuiltInRecipeButItsBackupDoesNot() throws IOException {
    Files.writeString(folder.resolve("go.sh"), "echo mine");
    Files.writeString(folder.resolve("go.sh~"), "echo old");
    Files.writeString(folder.resolve("rust.sh.bak"), "echo old");
    Recipes recipes = new Recipes(folder);
    assertThat(recipes.names())
        .containsExactly(
            "claude-code",
            "codex",
            "docker",
            "gemini",
            "go",
            "java",
            "jupyter",
            "node",
            "openclaw",
            "rust");
    assertThat(recipes.read("go").script()).isEqualTo("echo mine");
    assertThat(recipes.read("rust").script()).contains("cargo");
  }

  @Test
  void aRecipeIncludesAnotherAsTheOwnerHasItButNoDeeper() throws IOException {
    Files.writeString(folder.resolve("node.sh"), "# ENV A=$1b\necho mine");
    Files.writeString(folder.resolve("loop.sh"), "# INCLUDE loop");
    Recipes recipes = new Recipes(folder);
    assertThat(recipes.read("openclaw").script())
        .containsSubsequence("A=$1b", "echo mine", "npm install");
    assertThatThrownBy(() -> recipes.read("loop")).hasMessageContaining("more than one");
  }

  @Test
  void aFileThatCannotBeUsedIsNamedWithTheCause() throws IOException {
    Files.writeString(folder.resolve("named.sh.txt"), SCRIPT);
    Files.writeString(folder.resolve("wide.sh"), SCRIPT, UTF_16);
    Files.writeString(folder.resolve("blank.sh"), "\n");
    Files.createSymbolicLink(folder.resolve("link.sh"), Path.of("nowhere"));
    Recipes recipes = new Recipes(folder);
    Map.of("named", "no valid name", "wide", "not UTF-8", "blank", "empty", "link", "can read")
        .forEach((name, cause) ->
            assertThatThrownBy(() -> recipes.read(name))
                .hasMessageContainingAll("toolchains/" + name + ".sh", cause));
  }
}
