package dev.cubby.core.toolchain;

import dev.cubby.core.text.Resource;
import dev.cubby.core.text.Spelling;
import dev.cubby.core.text.TextFiles;
import dev.cubby.sdk.CubbyException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** The recipes at one moment: Cubby's own, and the owner's files, which override them. */
final class Recipes {
  private static final List<String> BUILT_IN =
      List.of(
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
  private static final Pattern INCLUDE =
      Pattern.compile("(?m)^\\h*#\\h*INCLUDE\\h+([\\w.-]+)\\h*$");
  private static final String SUFFIX = ".sh";
  private static final int MAX_BYTES = 64 << 10;
  private static final int MAX_FILES = 1000;

  private final Map<String, Path> files = new HashMap<>();

  Recipes(Path folder) {
    for (Path file : list(folder)) {
      String name = lowerName(file);
      if (name.endsWith(SUFFIX)) {
        files.put(name.substring(0, name.length() - SUFFIX.length()).strip(), file);
        continue;
      }
      // Kept only to say what is wrong with it; an editor's backup must hide no real recipe.
      String meant = name.replaceFirst("\\..*", "");
      if (!BUILT_IN.contains(meant)) {
        files.putIfAbsent(meant, file);
      }
    }
  }

  SortedSet<String> names() {
    SortedSet<String> names = new TreeSet<>(BUILT_IN);
    names.addAll(files.keySet());
    return names;
  }

  boolean isBuiltIn(String name) {
    return !files.containsKey(name);
  }

  /** Throws {@code INVALID} if there is none, or its file cannot be used. */
  Recipe read(String name) {
    String script = readAlone(name).script();
    if (INCLUDE.matcher(script).results().count() > 1) {
      throw tooManyIncludes(name);
    }
    return new Recipe(
        name,
        INCLUDE
            .matcher(script)
            .replaceFirst(line -> {
              String included = readAlone(line.group(1).toLowerCase(Locale.ROOT)).script();
              if (INCLUDE.matcher(included).find()) {
                throw tooManyIncludes(name);
              }
              return Matcher.quoteReplacement(included);
            }));
  }

  private static CubbyException tooManyIncludes(String name) {
    return CubbyException.invalid(
        "The recipe %s includes more than one other, directly or through that.".formatted(name),
        "Ask the owner to keep one INCLUDE line, and to copy the rest in.");
  }

  private Recipe readAlone(String name) {
    Spelling.requireKnown("toolchain", name, names());
    Path file = files.get(name);
    return file == null ? builtIn(name) : owners(name, file);
  }

  private static Recipe owners(String name, Path file) {
    String shown =
        "The recipe toolchains/%s in Cubby's data directory".formatted(file.getFileName());
    if (!lowerName(file).endsWith(SUFFIX) || !name.matches("[a-z0-9][a-z0-9._-]{0,39}")) {
      throw CubbyException.invalid(
          shown + " has no valid name.",
          "Ask the owner to name it NAME.sh, with up to 40 letters, digits, dots and hyphens.");
    }
    String unreadable = shown + " is not a file that the server can read.";
    String next = "Ask the owner to copy it there, and make it readable for all with chmod a+r.";
    if (!Files.isRegularFile(file)) {
      throw CubbyException.invalid(unreadable, next);
    }
    Recipe recipe;
    try {
      recipe = new Recipe(name, TextFiles.read(file, MAX_BYTES));
    } catch (IOException e) {
      throw CubbyException.invalid(unreadable, next);
    } catch (CubbyException e) {
      throw CubbyException.invalid(
          e.problem().message().replace(file.toString(), shown), e.problem().next());
    }
    if (recipe.script().isEmpty()) {
      throw CubbyException.invalid(shown + " is empty.", "Ask the owner to fill it or delete it.");
    }
    return recipe;
  }

  private static Recipe builtIn(String name) {
    return new Recipe(name, Resource.text(Recipes.class, name + SUFFIX));
  }

  private static List<Path> list(Path folder) {
    try (Stream<Path> entries = Files.list(folder)) {
      return entries
          .filter(file -> !lowerName(file).startsWith(".") && !Files.isDirectory(file))
          .limit(MAX_FILES)
          .sorted()
          .toList();
    } catch (NoSuchFileException e) {
      return List.of();
    } catch (IOException e) {
      throw CubbyException.invalid(
          "The server cannot read the folder toolchains in Cubby's data directory.",
          "Ask the owner to make it readable for all with chmod -R a+rX.");
    }
  }

  private static String lowerName(Path file) {
    return file.getFileName().toString().toLowerCase(Locale.ROOT);
  }
}
