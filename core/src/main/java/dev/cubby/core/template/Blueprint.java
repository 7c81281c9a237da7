package dev.cubby.core.template;

import dev.cubby.core.settings.Settings;
import dev.cubby.sdk.StartRequest;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * How a sandbox of a template starts, and how its commands run.
 *
 * @param name null if the template has none
 * @param snapshot what a start asks for; null for the default image with {@code toolchains}
 * @param cpus null for the standard size; likewise {@code memoryMiB}
 * @param user who runs commands that name nobody
 * @param directory where they start; null for the user's home
 */
public record Blueprint(
    String templateId,
    @Nullable String name,
    @Nullable String snapshot,
    List<String> toolchains,
    @Nullable Double cpus,
    @Nullable Long memoryMiB,
    Map<String, String> env,
    String user,
    @Nullable String directory,
    @Nullable Startup startup) {
  /**
   * What runs in each new sandbox, since a snapshot holds no processes.
   *
   * @param readyCommand is repeated until it succeeds
   */
  public record Startup(String command, @Nullable String readyCommand) {}

  /** A start of its files and size. The variables are the caller's to add. */
  public StartRequest.Builder start(Settings settings) {
    double cpusPerSize = settings.get(Settings.SIZE_CPUS) * 2;
    return StartRequest.builder()
        .snapshot(snapshot)
        .toolchains(toolchains)
        .memoryMiB(memoryMiB)
        .size(
            cpus == null
                ? null
                : Stream.of(0.5, 1.0, 2.0)
                    .filter(size -> size * cpusPerSize >= cpus)
                    .findFirst()
                    .orElse(4.0));
  }

  Blueprint saved(TemplateRow template, String saved, Stage stage, @Nullable Startup start) {
    return new Blueprint(
        template.id(),
        template.name(),
        saved,
        List.of(),
        cpus,
        memoryMiB,
        stage.env(),
        stage.user(),
        stage.directory(),
        start);
  }

  Stage stage() {
    return new Stage(user, directory, env);
  }
}
