package dev.cubby.core.template;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.cubby.core.call.Context;
import dev.cubby.core.checkpoint.Checkpoints;
import dev.cubby.core.id.ProjectId;
import dev.cubby.core.id.SandboxId;
import dev.cubby.core.id.SnapshotId;
import dev.cubby.core.project.Caller;
import dev.cubby.core.sandbox.SandboxRow;
import dev.cubby.core.snapshot.SnapshotKeeper;
import dev.cubby.core.snapshot.SnapshotRow;
import dev.cubby.core.snapshot.SnapshotTable;
import dev.cubby.core.store.Sql;
import dev.cubby.core.store.Store;
import dev.cubby.core.text.Texts;
import dev.cubby.sdk.CubbyException;
import dev.cubby.sdk.ErrorCode;
import dev.cubby.sdk.SaveRequest;
import dev.cubby.sdk.SaveResult;
import dev.cubby.sdk.Scope;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiFunction;
import org.jspecify.annotations.Nullable;

/**
 * A project's templates. Each tag of one leads to a build, whose files are a named snapshot. A
 * build that loses its last tag loses that too.
 */
public final class Templates {
  static final String BASE = "base";

  /** The toolchains of those that come with Cubby. */
  private static final Map<String, List<String>> BUILT_IN =
      Map.of(BASE, List.of(), "code-interpreter-v1", List.of("jupyter"));

  private static final int MAX_TAGS = 100;

  private final Context context;
  private final Store store;
  private final Checkpoints checkpoints;
  private final SnapshotKeeper keeper;

  /** A name for one build. */
  public record Tag(String tag, String buildId, Instant createdAt) {}

  /** A snapshot of the sandbox that E2B's SDKs call {@code source}. */
  public record Saved(
      String templateId, @Nullable String name, String tag, String source, Instant createdAt) {
    /** What starts a sandbox from it. */
    public String reference() {
      return requireNonNullElse(name, templateId) + ":" + tag;
    }
  }

  public Templates(Context context, Checkpoints checkpoints, SnapshotKeeper keeper) {
    this.context = context;
    this.store = context.store();
    this.checkpoints = checkpoints;
    this.keeper = keeper;
  }

  /** Takes a name or an id, with a tag or a build's id after a colon. */
  public Blueprint resolve(Caller caller, String typed) {
    TemplateName name = TemplateName.parse(typed).orElseThrow(() -> missing(typed));
    List<String> toolchains = BUILT_IN.get(name.name());
    if (toolchains != null && name.tagOrDefault().equals(TemplateName.DEFAULT_TAG)) {
      return new Blueprint(
          name.name(), name.name(), null, toolchains, null, null, Map.of(), "user", null, null);
    }
    return store.read(db -> {
      Blueprint blueprint = requireNonNull(build(db, require(db, caller, typed), name).blueprint());
      if (SnapshotTable.find(db, new SnapshotId(requireNonNull(blueprint.snapshot())))
          .map(SnapshotRow::name)
          .isEmpty()) {
        throw CubbyException.notFound(
            "The snapshot that held the template %s has been deleted.".formatted(name.name()),
            "Build the template again.");
      }
      return blueprint;
    });
  }

  /** The id of a template that has a finished build. */
  public String idOf(Caller caller, String typed) {
    TemplateName name = TemplateName.parse(typed).orElseThrow(() -> missing(typed));
    return name.tag() != null || BUILT_IN.containsKey(name.name())
        ? resolve(caller, typed).templateId()
        : store
            .read(db ->
                Optional.of(require(db, caller, typed))
                    .filter(template -> !TemplateTable.tags(db, template).isEmpty()))
            .orElseThrow(() -> missing(typed))
            .id();
  }

  public List<Tag> tags(Caller caller, String typed) {
    return store.read(db -> TemplateTable.tags(db, require(db, caller, typed)));
  }

  /** Gives tags to the build that {@code typed} leads to, and returns them. */
  public List<Tag> assign(Caller caller, String typed, List<String> typedTags) {
    List<String> tags = checkTags(typedTags);
    return change(
        caller,
        typed,
        (db, template) -> {
          tag(db, template, build(db, template, TemplateName.of(typed)).id(), tags);
          return TemplateTable.tags(db, template).stream()
              .filter(each -> tags.contains(each.tag()))
              .toList();
        });
  }

  public void removeTags(Caller caller, String typed, List<String> typedTags) {
    List<String> tags = checkTags(typedTags);
    var _ = change(caller, typed, (db, template) -> untag(db, template, tags));
  }

  /** Deletes a template, or only the tag that is named. Its sandboxes keep their files. */
  public void delete(Caller caller, String typed) {
    var _ =
        change(
            caller,
            typed,
            (db, template) -> {
              TemplateName name = TemplateName.of(typed);
              if (name.tag() == null) {
                TemplateTable.delete(db, template);
                return template;
              }
              var _ = build(db, template, name);
              return untag(db, template, List.of(name.tag()));
            });
  }

  /**
   * Makes a template of a sandbox's files and variables as they are.
   *
   * @param origin what the sandbox was started from
   * @param source what E2B's SDKs call it
   */
  public Saved save(
      Caller caller, SandboxRow sandbox, Blueprint origin, String source, @Nullable String typed) {
    caller.require(Scope.WRITE);
    TemplateName name = typed == null || typed.isBlank() ? null : TemplateName.of(typed);
    String tag = name == null ? TemplateName.DEFAULT_TAG : name.tagOrDefault();
    TemplateBuild build =
        store.write(db -> {
          TemplateBuild added =
              TemplateTable.addBuild(
                  db,
                  findOrAdd(db, caller.project(), name),
                  new TemplateBuild.Terms(List.of(tag), null, null),
                  source,
                  context.now());
          TemplateTable.begin(db, added.id(), context.holder());
          return added;
        });
    TemplateRow template = store.read(db -> require(db, caller, build.templateId()));
    try {
      SnapshotId snapshot = snapshot(caller, sandbox.id(), snapshotName(template, build));
      publish(
          template,
          build,
          origin.saved(
              template,
              snapshot.value(),
              new Stage(origin.user(), origin.directory(), sandbox.env()),
              origin.startup()));
    } catch (CubbyException e) {
      store.settle(db ->
          TemplateTable.fail(
              db, build.id(), new TemplateBuild.Failure(null, e.problem().message())));
      throw e;
    }
    return new Saved(template.id(), template.name(), tag, source, build.createdAt());
  }

  /** The templates that were saved from sandboxes, or from one; all, or those of one name. */
  public List<Saved> saved(Caller caller, @Nullable String source, @Nullable String typed) {
    Optional<TemplateName> name = Optional.ofNullable(typed).flatMap(TemplateName::parse);
    return store.read(db -> TemplateTable.saved(db, caller.project())).stream()
        .filter(each -> source == null || source.equals(each.source()))
        .filter(each ->
            typed == null
                || name.filter(wanted ->
                        (wanted.name().equals(each.name())
                                || wanted.name().equals(each.templateId()))
                            && (wanted.tag() == null || wanted.tag().equals(each.tag())))
                    .isPresent())
        .toList();
  }

  /** Returns once the sandbox's disk has been saved under that name. */
  SnapshotId snapshot(Caller caller, SandboxId sandbox, String name) {
    SaveResult saved = checkpoints.save(caller, sandbox.value(), new SaveRequest(name, null, null));
    return keeper.awaitReady(new SnapshotId(saved.checkpoint())).id();
  }

  /** Makes a build ready and moves its tags to it, or else lets go of its snapshot. */
  void publish(TemplateRow template, TemplateBuild build, Blueprint blueprint) {
    try {
      store.change(db -> {
        TemplateTable.lock(db, template.project());
        if (!TemplateTable.succeed(db, build.id(), blueprint)) {
          throw CubbyException.notFound(
              "The template was deleted while it was being made.", "Make it again.");
        }
        tag(db, template, build.id(), build.terms().tags());
      });
    } catch (CubbyException e) {
      release(new SnapshotId(requireNonNull(blueprint.snapshot())));
      throw e;
    }
  }

  void release(SnapshotId snapshot) {
    store.change(db -> SnapshotTable.setName(db, snapshot, null));
  }

  static String snapshotName(TemplateRow template, TemplateBuild build) {
    return "template-%s-%s".formatted(template.reference(), build.id().substring(0, 8));
  }

  static TemplateRow findOrAdd(Sql db, ProjectId project, @Nullable TemplateName name) {
    if (name == null) {
      return TemplateTable.insert(db, project, null);
    }
    if (BUILT_IN.containsKey(name.name())) {
      throw new CubbyException(
          ErrorCode.FORBIDDEN,
          "The template %s comes with Cubby.".formatted(name.name()),
          "Choose another name, and build on it with fromTemplate.");
    }
    TemplateTable.lock(db, project);
    return TemplateTable.find(db, project, name.name())
        .orElseGet(() -> TemplateTable.insert(db, project, name.name()));
  }

  static TemplateRow require(Sql db, Caller caller, String typed) {
    return TemplateName.parse(typed)
        .flatMap(name -> TemplateTable.find(db, caller.project(), name.name()))
        .orElseThrow(() -> missing(typed));
  }

  static List<String> checkTags(List<String> typed) {
    if (typed.isEmpty() || typed.size() > MAX_TAGS) {
      throw CubbyException.invalid(
          "That is %s.".formatted(Texts.count(typed.size(), "tag")),
          "Pass 1 to %d.".formatted(MAX_TAGS));
    }
    return typed.stream().map(TemplateName::tag).distinct().toList();
  }

  private <T> T change(Caller caller, String typed, BiFunction<Sql, TemplateRow, T> work) {
    caller.require(Scope.WRITE);
    return store.write(db -> {
      TemplateTable.lock(db, caller.project());
      return work.apply(db, require(db, caller, typed));
    });
  }

  private void tag(Sql db, TemplateRow template, String build, List<String> tags) {
    tags.forEach(tag -> TemplateTable.setTag(db, template, tag, build, context.now()));
    if (TemplateTable.tags(db, template).size() > MAX_TAGS) {
      throw new CubbyException(
          ErrorCode.CONFLICT,
          "A template has at most %d tags.".formatted(MAX_TAGS),
          "Remove some.");
    }
    TemplateTable.releaseUntagged(db, template);
  }

  private static TemplateRow untag(Sql db, TemplateRow template, List<String> tags) {
    tags.forEach(tag -> TemplateTable.removeTag(db, template, tag));
    TemplateTable.releaseUntagged(db, template);
    return template;
  }

  private static TemplateBuild build(Sql db, TemplateRow template, TemplateName name) {
    return TemplateTable.tagged(db, template, name.tagOrDefault())
        .orElseThrow(() -> {
          List<String> tags = TemplateTable.tags(db, template).stream().map(Tag::tag).toList();
          return CubbyException.notFound(
              "The template %s has no finished build with the tag %s."
                  .formatted(template.reference(), name.tagOrDefault()),
              tags.isEmpty()
                  ? "Build it, or wait for its build."
                  : "Its tags are: %s.".formatted(String.join(", ", tags)));
        });
  }

  private static CubbyException missing(String typed) {
    return CubbyException.notFound(
        "The template \"%s\" was not found in this project."
            .formatted(Texts.abbreviate(typed, 100)),
        "Build it with Template.build, or use base or code-interpreter-v1.");
  }
}
