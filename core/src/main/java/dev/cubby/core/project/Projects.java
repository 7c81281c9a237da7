package dev.cubby.core.project;

import dev.cubby.core.id.ProjectId;
import dev.cubby.core.runtime.SandboxRuntime;
import dev.cubby.core.store.Store;
import dev.cubby.core.text.Texts;
import dev.cubby.sdk.CubbyException;
import dev.cubby.sdk.Isolation;
import dev.cubby.sdk.Project;
import dev.cubby.sdk.ProjectChange;
import dev.cubby.sdk.ProjectList;
import dev.cubby.sdk.ProjectRequest;
import dev.cubby.sdk.Scope;
import dev.cubby.sdk.internal.Json;
import java.net.URI;
import java.net.URISyntaxException;
import java.time.InstantSource;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** Makes, shows and changes projects. */
public final class Projects {
  private static final int MAX_URL = 2000;

  private final Store store;
  private final InstantSource clock;
  private final SandboxRuntime runtime;

  public Projects(Store store, InstantSource clock, SandboxRuntime runtime) {
    this.runtime = runtime;
    this.store = store;
    this.clock = clock;
  }

  public Project get(Caller caller) {
    return store.read(db -> ProjectTable.get(db, caller.project(), caller.scope()));
  }

  public ProjectList list(Caller caller) {
    return new ProjectList(
        caller.may(Scope.OWNER) ? store.read(ProjectTable::all) : List.of(get(caller)));
  }

  /** Returns the project of that name, also one that was there before. */
  public Project create(Caller caller, ProjectRequest request) {
    caller.require(Scope.OWNER);
    return store.write(db -> {
      boolean known = ProjectTable.find(db, request.name()).isPresent();
      ProjectId project = ProjectTable.obtain(db, request.name(), clock.instant());
      if (!known) {
        AuditTable.add(
            db, Deed.of(caller, "project.create", null, null).in(project), clock.instant());
      }
      return ProjectTable.get(db, project, Scope.OWNER);
    });
  }

  public Project change(Caller caller, ProjectChange change) {
    caller.require(Scope.ADMIN);
    String webhook = webhook(change.webhookUrl());
    Isolation minimum = change.minimumIsolation();
    if (minimum != null) {
      // It guards the machine, which is the owner's, against the project's own people too.
      caller.require(Scope.OWNER);
      runtime.require(minimum);
    }
    store.change(db -> {
      if (minimum != null) {
        db.execute(
            "UPDATE projects SET minimum_isolation = ? WHERE id = ?", minimum, caller.project());
        AuditTable.add(
            db,
            Deed.of(caller, "project.isolation", null, "At least " + Json.name(minimum)),
            clock.instant());
      }
      if (change.membersOnlyPreviews() != null) {
        db.execute(
            "UPDATE projects SET members_only_previews = ? WHERE id = ?",
            change.membersOnlyPreviews(),
            caller.project());
        AuditTable.add(
            db,
            Deed.of(
                caller,
                "project.previews",
                null,
                change.membersOnlyPreviews() ? "For members" : "For anyone"),
            clock.instant());
      }
      if (change.webhookUrl() != null) {
        db.execute(
            "UPDATE projects SET webhook_url = ?, webhook_trusted = ?, webhook_problem = NULL WHERE"
                + " id = ?",
            webhook,
            caller.may(Scope.OWNER),
            caller.project());
        // Its path is its secret.
        AuditTable.add(
            db,
            Deed.of(
                caller,
                "project.webhook",
                null,
                webhook == null ? "None" : URI.create(webhook).getHost()),
            clock.instant());
      }
    });
    return get(caller);
  }

  private static @Nullable String webhook(@Nullable String typed) {
    String text = Texts.label("webhookUrl", typed, MAX_URL);
    if (text == null) {
      return null;
    }
    try {
      URI url = new URI(text);
      if (String.valueOf(url.getScheme()).matches("(?i)https?")
          && url.getHost() != null
          && url.getRawUserInfo() == null
          && url.getPort() <= 65_535) {
        return url.getScheme().toLowerCase(Locale.ROOT)
            + url.toASCIIString().substring(url.getScheme().length());
      }
    } catch (URISyntaxException _) {
      // Said below.
    }
    throw CubbyException.invalid(
        "The webhook is no http or https URL, or has a name and password in it.",
        "Give one such as https://ntfy.sh/your-topic. ntfy takes a token in the query, as auth.");
  }
}
