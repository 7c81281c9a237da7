package dev.cubby.sdk;

import java.io.InputStream;
import java.net.http.HttpRequest.BodyPublishers;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The calls on a project's images. */
public final class ImageClient {
  private static final Route IMAGES = Route.of("/v1/images");
  private static final Route PULLS = IMAGES.slash("pulls");

  private final Transport transport;

  ImageClient(Transport transport) {
    this.transport = transport;
  }

  public ImageList list() {
    return transport.get(IMAGES, ImageList.class);
  }

  /**
   * Returns once the image is here or the request's wait is over: look at {@link ImagePull#image}.
   */
  public ImagePull pull(ImagePullRequest request) {
    return transport.post(PULLS, request, request.waitSec(), ImagePull.class);
  }

  /** Waits for a pull again, and throws its failure. */
  public ImagePull await(String pullId, Duration wait) {
    return transport.get(PULLS.id("pull", pullId).with("waitSec", wait), wait, ImagePull.class);
  }

  /**
   * Loads what {@code docker save} wrote, or an OCI archive: plain, gzip or zstd.
   *
   * @param name for an archive of one image, in place of the names in it
   */
  public List<ImageInfo> load(InputStream archive, @Nullable String name) {
    return transport
        .upload(
            IMAGES.slash("archive").with("name", name),
            "application/x-tar",
            BodyPublishers.ofInputStream(() -> archive),
            ImageList.class)
        .images();
  }

  /** Takes a name away. The files go once no sandbox, snapshot or workspace needs them. */
  public Removal delete(String name) {
    return transport.delete(IMAGES.with("name", name), Removal.class);
  }

  /** Says what {@link #delete} would destroy. */
  public Removal deleteDryRun(String name) {
    return transport.delete(IMAGES.with("name", name).with("dryRun", true), Removal.class);
  }
}
