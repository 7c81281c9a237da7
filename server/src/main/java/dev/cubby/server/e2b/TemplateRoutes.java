package dev.cubby.server.e2b;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.annotation.JsonProperty;
import dev.cubby.core.Core;
import dev.cubby.core.e2b.E2bSandbox;
import dev.cubby.core.e2b.Page;
import dev.cubby.core.template.BuildLog;
import dev.cubby.core.template.Definition;
import dev.cubby.core.template.TemplateBuild;
import dev.cubby.core.template.TemplateBuilds;
import dev.cubby.core.template.Templates;
import dev.cubby.sdk.CubbyException;
import dev.cubby.sdk.RegistryLogin;
import java.io.IOException;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The routes of templates, their builds, and snapshots, which to E2B are templates too. */
final class TemplateRoutes {
  private final Templates templates;
  private final TemplateBuilds builds;

  /** Earlier SDKs call the name an alias. */
  private record Request(
      @Nullable String name,
      @Nullable String alias,
      @Nullable List<String> tags,
      @Nullable Double cpuCount,
      @Nullable Long memoryMB) {}

  private record Requested(
      String templateID,
      String buildID,
      List<String> tags,
      List<String> names,
      List<String> aliases,
      @JsonProperty("public") boolean isPublic) {}

  private record Begin(
      @Nullable String fromImage,
      @Nullable String fromTemplate,
      @Nullable Registry fromImageRegistry,
      @Nullable List<Step> steps,
      @Nullable String startCmd,
      @Nullable String readyCmd,
      @Nullable Boolean force) {}

  private record Registry(
      @Nullable String type,
      @Nullable String username,
      @Nullable String password,
      @Nullable String serviceAccountJson) {
    RegistryLogin login() {
      return switch (requireNonNullElse(type, "")) {
        case "registry" -> new RegistryLogin(username, password, null);
        case "gcp" -> new RegistryLogin("_json_key", serviceAccountJson, null);
        default ->
            throw Refusal.absent(
                "Cubby does not sign in to AWS. Use fromImage, with the username AWS and what `aws"
                    + " ecr get-login-password` prints.");
      };
    }
  }

  private record Step(
      @Nullable String type,
      @Nullable List<String> args,
      @Nullable String filesHash,
      @Nullable Boolean force) {}

  private record Status(
      String templateID,
      String buildID,
      TemplateBuild.Status status,
      List<BuildLog.Entry> logEntries,
      List<String> logs,
      TemplateBuild.@Nullable Failure reason) {}

  private record Tagging(
      @Nullable String target, @Nullable String name, @Nullable List<String> tags) {
    List<String> all() {
      return requireNonNullElse(tags, List.of());
    }
  }

  private record Tag(String tag, String buildID, Instant createdAt) {}

  private record Save(@Nullable String name, @Nullable Boolean memory) {}

  private record Snapshot(String snapshotID, List<String> names) {
    static Snapshot of(Templates.Saved saved) {
      return new Snapshot(
          saved.reference(), saved.name() == null ? List.of() : List.of(saved.reference()));
    }
  }

  private TemplateRoutes(Core core) {
    templates = core.templates();
    builds = core.templateBuilds();
  }

  static List<Route<ApiCall>> of(Core core) {
    return new TemplateRoutes(core).all();
  }

  private List<Route<ApiCall>> all() {
    return List.of(
        Route.of("POST /v[23]/templates", "requestBuild", this::request),
        Route.of(
            "GET /templates/aliases/{name}",
            "findTemplate",
            call ->
                call.reply(
                    200,
                    Map.of(
                        "templateID",
                        templates.idOf(call.caller(), call.path("name")),
                        "public",
                        false))),
        Route.of(
            "GET /templates/{id}/files/{hash}",
            "offerFiles",
            call ->
                call.reply(
                    201, builds.files().offer(call.caller(), call.path("id"), call.path("hash")))),
        Route.of("POST /v2/templates/{id}/builds/{build}", "beginBuild", this::begin),
        Route.of("GET /templates/{id}/builds/{build}/status", "buildStatus", this::status),
        Route.of("POST /templates/tags", "assignTags", this::assign),
        Route.of(
            "DELETE /templates/tags",
            "removeTags",
            call -> {
              Tagging body = call.body(Tagging.class);
              templates.removeTags(call.caller(), requireNonNullElse(body.name(), ""), body.all());
              call.reply(204);
            }),
        Route.of(
            "GET /templates/{id}/tags",
            "tags",
            call ->
                call.reply(
                    200,
                    templates.tags(call.caller(), call.path("id")).stream()
                        .map(each -> new Tag(each.tag(), each.buildId(), each.createdAt()))
                        .toList())),
        Route.of(
            "DELETE /templates/{id}",
            "deleteTemplate",
            call -> {
              templates.delete(call.caller(), call.path("id"));
              call.reply(204);
            }),
        Route.of("POST /sandboxes/{id}/snapshots", "snapshot", this::save),
        Route.of(
            "GET /snapshots",
            "snapshots",
            call ->
                call.replyPage(
                    Page.of(
                        templates.saved(call.caller(), call.query("sandboxID"), call.query("name")),
                        call.page(),
                        Templates.Saved::createdAt,
                        each -> each.templateId() + ":" + each.tag()),
                    Snapshot::of)));
  }

  private void request(ApiCall call) throws IOException {
    Request body = call.body(Request.class);
    String name = requireNonNullElse(body.name(), requireNonNullElse(body.alias(), ""));
    TemplateBuild build =
        builds.request(
            call.caller(),
            name,
            new TemplateBuild.Terms(
                requireNonNullElse(body.tags(), List.of()), body.cpuCount(), body.memoryMB()));
    call.reply(
        202,
        new Requested(
            build.templateId(),
            build.id(),
            build.terms().tags(),
            List.of(name),
            List.of(name),
            false));
  }

  private void begin(ApiCall call) throws IOException {
    Begin body = call.body(Begin.class);
    builds.begin(
        call.caller(),
        call.path("id"),
        call.path("build"),
        new Definition(
            body.fromImage(),
            body.fromImageRegistry() == null ? null : body.fromImageRegistry().login(),
            body.fromTemplate(),
            requireNonNullElse(body.steps(), List.<Step>of()).stream()
                .map(TemplateRoutes::instruction)
                .toList(),
            given(body.startCmd()),
            given(body.readyCmd()),
            requireNonNullElse(body.force(), false)));
    call.reply(202);
  }

  private void status(ApiCall call) {
    TemplateBuilds.Progress progress =
        builds.progress(
            call.caller(),
            call.path("id"),
            call.path("build"),
            requireNonNullElse(call.number("logsOffset"), 0L));
    TemplateBuild build = progress.build();
    call.reply(
        200,
        new Status(
            build.templateId(),
            build.id(),
            build.status(),
            progress.log(),
            progress.log().stream().map(BuildLog.Entry::message).toList(),
            build.failure()));
  }

  private void assign(ApiCall call) throws IOException {
    Tagging body = call.body(Tagging.class);
    List<Templates.Tag> tags =
        templates.assign(call.caller(), requireNonNullElse(body.target(), ""), body.all());
    call.reply(
        201,
        Map.of(
            "buildID",
            tags.getFirst().buildId(),
            "tags",
            tags.stream().map(Templates.Tag::tag).toList()));
  }

  private void save(ApiCall call) throws IOException {
    Save body = call.body(Save.class);
    E2bSandbox sandbox = call.sandbox();
    if (Objects.equals(body.memory(), true)) {
      throw Refusal.absent(
          "A snapshot holds a sandbox's files, not its memory. Leave out mode, or pass"
              + " filesystem.");
    }
    call.reply(
        201,
        Snapshot.of(
            templates.save(
                call.caller(), sandbox.row(), sandbox.blueprint(), sandbox.id(), body.name())));
  }

  private static Definition.Instruction instruction(Step step) {
    Definition.Kind kind =
        Stream.of(Definition.Kind.values())
            .filter(each -> each.name().equalsIgnoreCase(step.type()))
            .findFirst()
            .orElseThrow(() ->
                CubbyException.invalid(
                    "There is no such kind of step.", "Use RUN, COPY, ENV, WORKDIR or USER."));
    return new Definition.Instruction(
        kind,
        requireNonNullElse(step.args(), List.of()),
        step.filesHash(),
        requireNonNullElse(step.force(), false));
  }

  private static @Nullable String given(@Nullable String command) {
    return command == null || command.isBlank() ? null : command;
  }
}
