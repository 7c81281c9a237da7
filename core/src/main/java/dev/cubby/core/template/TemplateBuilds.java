package dev.cubby.core.template;

import dev.cubby.core.call.Context;
import dev.cubby.core.call.DeadServers;
import dev.cubby.core.call.Times;
import dev.cubby.core.id.SandboxId;
import dev.cubby.core.image.ProjectImages;
import dev.cubby.core.process.Processes;
import dev.cubby.core.project.Caller;
import dev.cubby.core.sandbox.Sandboxes;
import dev.cubby.core.store.Sql;
import dev.cubby.core.store.Store;
import dev.cubby.sdk.CubbyException;
import dev.cubby.sdk.ErrorCode;
import dev.cubby.sdk.Scope;
import dev.cubby.sdk.internal.Json;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;

/** Builds templates. A build is asked for, given its files, and then begun with its steps. */
public final class TemplateBuilds {
  private static final int MAX_AT_ONCE = 8;
  private static final int MAX_WAITING = 100;
  private static final Duration WAITING = Duration.ofHours(2);
  private static final Duration HISTORY = Duration.ofDays(7);

  private final Context context;
  private final Store store;
  private final Needs needs;

  /** What building takes. */
  public record Needs(
      Templates templates,
      BuildFiles files,
      Sandboxes sandboxes,
      Processes processes,
      ProjectImages images) {}

  /** How a build stands, and a page of its log. */
  public record Progress(TemplateBuild build, List<BuildLog.Entry> log) {}

  public TemplateBuilds(Context context, Needs needs) {
    this.context = context;
    this.store = context.store();
    this.needs = needs;
  }

  public BuildFiles files() {
    return needs.files();
  }

  /** The build gets the tag in {@code typed} and those of the terms, or else {@code default}. */
  public TemplateBuild request(Caller caller, String typed, TemplateBuild.Terms terms) {
    caller.require(Scope.WRITE);
    TemplateName name = TemplateName.of(typed);
    List<String> tags =
        Templates.checkTags(
            terms.tags().isEmpty()
                ? List.of(name.tagOrDefault())
                : Stream.concat(Stream.ofNullable(name.tag()), terms.tags().stream()).toList());
    return store.write(db -> {
      TemplateRow template = Templates.findOrAdd(db, caller.project(), name);
      requireRoom(db, caller, TemplateBuild.Status.WAITING, MAX_WAITING);
      return TemplateTable.addBuild(
          db,
          template,
          new TemplateBuild.Terms(tags, terms.cpus(), terms.memoryMiB()),
          null,
          context.now());
    });
  }

  public void begin(Caller caller, String templateId, String buildId, Definition definition) {
    caller.require(Scope.WRITE);
    context
        .background()
        .execute(
            store.write(db -> {
              TemplateTable.lock(db, caller.project());
              TemplateRow template = Templates.require(db, caller, templateId);
              TemplateBuild build = find(db, template, buildId);
              requireRoom(db, caller, TemplateBuild.Status.BUILDING, MAX_AT_ONCE);
              if (!TemplateTable.begin(db, buildId, context.holder())) {
                throw CubbyException.invalid(
                    "That build has begun already.", "Ask for its status, or for a new build.");
              }
              return (Runnable)
                  () -> new BuildRun(context, needs, caller, template, build, definition).run();
            }));
  }

  /** The status is read first, so that the log of a build that has ended is whole. */
  public Progress progress(Caller caller, String templateId, String buildId, long logFrom) {
    return store.read(db ->
        new Progress(
            find(db, Templates.require(db, caller, templateId), buildId),
            BuildLog.page(db, buildId, logFrom)));
  }

  /** Fails the builds that this server had begun before it was restarted. */
  public void recover() {
    abandon(context.holder());
  }

  public void collect() {
    store
        .read(db -> DeadServers.besides(db, context.holder(), context.now()))
        .forEach(this::abandon);
    store.change(
        db -> TemplateTable.forget(db, context.now().minus(WAITING), context.now().minus(HISTORY)));
    new Layers(context).collect();
    needs.files().collect();
  }

  private void abandon(String server) {
    String reason = "Cubby was restarted during the build.";
    List<SandboxId> builders =
        store.write(db ->
            TemplateTable.failAll(
                db,
                server,
                new TemplateBuild.Failure(
                    null, reason + " Build again; the finished steps are cached.")));
    if (!builders.isEmpty()) {
      context.background().execute(() -> needs.sandboxes().terminateAll(builders, reason));
    }
  }

  private static TemplateBuild find(Sql db, TemplateRow template, String id) {
    return TemplateTable.findBuild(db, template, id)
        .orElseThrow(() ->
            CubbyException.notFound(
                "The template %s has no such build.".formatted(template.reference()),
                "One that has no tag is forgotten after %s.".formatted(Times.describe(HISTORY))));
  }

  private static void requireRoom(Sql db, Caller caller, TemplateBuild.Status status, int limit) {
    if (TemplateTable.countBuilds(db, caller.project(), status) >= limit) {
      throw new CubbyException(
          ErrorCode.NO_CAPACITY,
          "This project has its limit of %d builds that are %s."
              .formatted(limit, Json.name(status)),
          "Retry when one has ended.");
    }
  }
}
