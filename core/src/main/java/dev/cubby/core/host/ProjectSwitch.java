package dev.cubby.core.host;

import static java.util.Objects.requireNonNullElse;

import dev.cubby.core.artifact.Artifacts;
import dev.cubby.core.call.Context;
import dev.cubby.core.id.ProjectId;
import dev.cubby.core.project.AuditTable;
import dev.cubby.core.project.Caller;
import dev.cubby.core.project.Deed;
import dev.cubby.core.project.Projects;
import dev.cubby.core.sandbox.Admission;
import dev.cubby.core.sandbox.SandboxTable;
import dev.cubby.core.sandbox.Sandboxes;
import dev.cubby.core.store.Row;
import dev.cubby.core.store.Sql;
import dev.cubby.core.store.Store;
import dev.cubby.core.text.Texts;
import dev.cubby.sdk.CubbyException;
import dev.cubby.sdk.ErrorCode;
import dev.cubby.sdk.Project;
import dev.cubby.sdk.Removal;
import dev.cubby.sdk.Scope;
import dev.cubby.sdk.TurnOffRequest;
import java.util.List;
import java.util.Objects;
import java.util.function.Function;

/**
 * Turns projects off and on. Being off is stored first, so a server that dies midway finishes the
 * clearing later.
 */
public final class ProjectSwitch {
  private final Context context;
  private final Store store;
  private final Projects projects;
  private final Sandboxes sandboxes;
  private final Artifacts artifacts;
  private final Doctor doctor;

  public ProjectSwitch(
      Context context, Projects projects, Sandboxes sandboxes, Artifacts artifacts, Doctor doctor) {
    this.context = context;
    this.store = context.store();
    this.projects = projects;
    this.sandboxes = sandboxes;
    this.artifacts = artifacts;
    this.doctor = doctor;
  }

  /** Safe to repeat. */
  public Removal turnOff(Caller caller, TurnOffRequest request) {
    caller.require(Scope.ADMIN);
    String name = projects.get(caller).name();
    if (Objects.equals(request.dryRun(), true)) {
      return new Removal(name, true, store.read(db -> wouldLose(db, caller.project())));
    }
    if (!name.equalsIgnoreCase(requireNonNullElse(request.confirm(), "").strip())) {
      throw CubbyException.invalid(
          "Turning a project off stops its sandboxes, and deletes their artifacts and history.",
          "To go ahead, confirm with its name: " + name);
    }
    store.change(db -> {
      Admission.lock(db);
      AuditTable.add(db, Deed.of(caller, "project.off", null, null), context.now());
      db.execute(
          "UPDATE projects SET turned_on = FALSE, clearing = TRUE WHERE id = ?", caller.project());
    });
    clear(caller.project());
    return new Removal(name, false, null);
  }

  public Project turnOn(Caller caller) {
    caller.require(Scope.ADMIN);
    store.change(db -> {
      if (db.execute(
              "UPDATE projects SET turned_on = TRUE WHERE id = ? AND NOT clearing",
              caller.project())
          == 0) {
        throw new CubbyException(
            ErrorCode.CONFLICT,
            "This project's sandboxes are still being stopped and deleted.",
            "Try again in a moment.");
      }
      AuditTable.add(db, Deed.of(caller, "project.on", null, null), context.now());
    });
    String notice =
        doctor.examine(caller).checks().stream()
            .filter(Doctor::failed)
            .findFirst()
            .map(check ->
                "The project is on, but the host is not ready. %s %s"
                    .formatted(check.detail(), requireNonNullElse(check.remedy(), ""))
                    .strip())
            .orElse(null);
    Project now = projects.get(caller);
    return new Project(
        now.id(),
        now.name(),
        now.scope(),
        now.on(),
        now.membersOnlyPreviews(),
        now.minimumIsolation(),
        now.webhookUrl(),
        now.webhookProblem(),
        notice);
  }

  /** Goes on with each clearing that is not done. */
  public void resume() {
    store
        .read(db ->
            db.select("SELECT id FROM projects WHERE clearing")
                .list(row -> new ProjectId(row.asText())))
        .forEach(this::clear);
  }

  /**
   * Each deletion checks the flag under the project's lock, since another round may have finished
   * and the project be on again.
   */
  private void clear(ProjectId project) {
    sandboxes.terminateAll(
        store.write(
            db -> isClearing(db, project) ? SandboxTable.unfinished(db, project) : List.of()),
        "Its project was turned off.");
    boolean more = true;
    while (more) {
      more = store.write(db -> isClearing(db, project) && SandboxTable.forgetOne(db, project));
    }
    store.change(db -> {
      if (isClearing(db, project)) {
        Artifacts.expireAll(db, project);
        for (String table : List.of("reviews", "announcements", "log_entries")) {
          db.execute("DELETE FROM " + table + " WHERE project_id = ?", project);
        }
        db.execute(
            "UPDATE projects SET clearing = EXISTS (SELECT 1 FROM sandboxes WHERE project_id = ?)"
                + " WHERE id = ?",
            project,
            project);
      }
    });
    artifacts.collect();
  }

  private static boolean isClearing(Sql db, ProjectId project) {
    return db.execute("UPDATE projects SET clearing = TRUE WHERE id = ? AND clearing", project) > 0;
  }

  private static String wouldLose(Sql db, ProjectId project) {
    Function<String, Long> count =
        table ->
            db.select("SELECT COUNT(*) FROM " + table + " WHERE project_id = ?", project)
                .one(Row::asNumber);
    int running = SandboxTable.unfinished(db, project).size();
    return "The processes and files of %d unfinished %s; the steps and logs of %s; %s; and %s with any reports. Named snapshots, workspaces, images, keys and members would stay."
        .formatted(
            running,
            running == 1 ? "sandbox" : "sandboxes",
            Texts.count(count.apply("sandboxes"), "run"),
            Texts.count(count.apply("artifacts"), "artifact"),
            Texts.count(count.apply("reviews"), "review"));
  }
}
