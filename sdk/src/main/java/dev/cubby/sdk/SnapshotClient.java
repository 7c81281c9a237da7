package dev.cubby.sdk;

import java.util.List;

/** The calls on a project's named snapshots. {@link SandboxClient#save} makes one. */
public final class SnapshotClient {
  private static final Route SNAPSHOTS = Route.of("/v1/snapshots");

  private final Transport transport;

  SnapshotClient(Transport transport) {
    this.transport = transport;
  }

  /** Newest first. */
  public List<Snapshot> list() {
    return transport.get(SNAPSHOTS, SnapshotList.class).snapshots();
  }

  /** Also describes an unnamed checkpoint, by its id. */
  public Snapshot describe(String idOrName) {
    return transport.get(route(idOrName), Snapshot.class);
  }

  /** Sandboxes that started from it keep their files. */
  public Removal delete(String idOrName) {
    return transport.delete(route(idOrName), Removal.class);
  }

  /** Says what {@link #delete} would destroy. */
  public Removal deleteDryRun(String idOrName) {
    return transport.delete(route(idOrName).with("dryRun", true), Removal.class);
  }

  private static Route route(String idOrName) {
    return SNAPSHOTS.id("snapshot", idOrName);
  }
}
