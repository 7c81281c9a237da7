package dev.cubby.sdk;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.cubby.sdk.internal.Headers;
import java.io.InputStream;
import java.net.URLDecoder;
import java.net.http.HttpRequest.BodyPublishers;
import java.net.http.HttpResponse;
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
  public Snapshot get(String idOrName) {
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

  /** Streams a snapshot or checkpoint out, with its image. The caller closes the result. */
  public SnapshotExport export(String idOrName) {
    HttpResponse<InputStream> response = transport.open(route(idOrName).slash("archive"));
    String leftOut = response.headers().firstValue(Headers.LEFT_OUT).orElse("");
    return new SnapshotExport(response.body(), URLDecoder.decode(leftOut, UTF_8).lines().toList());
  }

  /** Makes a named snapshot from an export: plain, gzip or zstd. */
  public Snapshot importAs(String name, InputStream archive) {
    return transport.upload(
        route(name).slash("archive"),
        "application/x-tar",
        BodyPublishers.ofInputStream(() -> archive),
        Snapshot.class);
  }

  private static Route route(String idOrName) {
    return SNAPSHOTS.id("snapshot", idOrName);
  }
}
