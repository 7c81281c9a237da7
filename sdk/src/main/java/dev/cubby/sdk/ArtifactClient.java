package dev.cubby.sdk;

import java.io.InputStream;
import org.jspecify.annotations.Nullable;

/** The calls on a project's artifacts. {@link FileClient#export} makes them. */
public final class ArtifactClient {
  private static final Route ARTIFACTS = Route.of("/v1/artifacts");

  private final Transport transport;

  ArtifactClient(Transport transport) {
    this.transport = transport;
  }

  /** One page of the project's artifacts, or of those from one sandbox, given by id or name. */
  public ArtifactPage list(@Nullable String sandbox, @Nullable String cursor) {
    return transport.get(
        ARTIFACTS.with("sandboxId", sandbox).with("cursor", cursor), ArtifactPage.class);
  }

  /** Describes an artifact, with a fresh link. */
  public Artifact get(String id) {
    return transport.get(route(id), Artifact.class);
  }

  /** Streams its content. The caller closes it; a transfer that breaks is an IOException. */
  public InputStream open(String id) {
    return transport.download(route(id).slash("content"));
  }

  /** Deletes it, which also ends its links. */
  public Removal delete(String id) {
    return transport.delete(route(id), Removal.class);
  }

  /** Says what {@link #delete} would destroy. */
  public Removal deleteDryRun(String id) {
    return transport.delete(route(id).with("dryRun", true), Removal.class);
  }

  private static Route route(String id) {
    return ARTIFACTS.id("stored artifact", id);
  }
}
