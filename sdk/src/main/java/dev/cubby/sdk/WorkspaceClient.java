package dev.cubby.sdk;

import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The calls on a project's workspaces. */
public final class WorkspaceClient {
  private static final Route WORKSPACES = Route.of("/v1/workspaces");

  private final Transport transport;

  WorkspaceClient(Transport transport) {
    this.transport = transport;
  }

  public List<Workspace> list() {
    return transport.get(WORKSPACES, WorkspaceList.class).workspaces();
  }

  /** Makes an empty workspace, or returns the one that has this name. */
  public Workspace create(@Nullable String name) {
    return transport.post(WORKSPACES, new WorkspaceRequest(name), Workspace.class);
  }

  public Workspace get(String idOrName) {
    return transport.get(one(idOrName), Workspace.class);
  }

  /** Returns once it is archived or the wait is over: look at its status. Safe to repeat. */
  public Workspace archive(String idOrName, @Nullable Duration wait) {
    return move(one(idOrName).slash("archive"), wait);
  }

  /** Returns once it is retained or the wait is over: look at its status. Safe to repeat. */
  public Workspace restore(String idOrName, @Nullable Duration wait) {
    return move(one(idOrName).slash("restore"), wait);
  }

  /** Deletes a workspace with its files or its archive. */
  public Removal delete(String idOrName) {
    return transport.delete(one(idOrName), Removal.class);
  }

  /** Says what {@link #delete} would destroy. */
  public Removal deleteDryRun(String idOrName) {
    return transport.delete(one(idOrName).with("dryRun", true), Removal.class);
  }

  private Workspace move(Route route, @Nullable Duration wait) {
    return transport.post(
        route.with("waitSec", wait),
        Map.of(),
        wait == null ? null : Durations.seconds(wait),
        Workspace.class);
  }

  private static Route one(String idOrName) {
    return WORKSPACES.id("workspace", idOrName);
  }
}
