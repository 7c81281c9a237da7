package dev.cubby.core.registry;

import dev.cubby.core.id.ImageDigest;
import dev.cubby.core.oci.Descriptor;
import dev.cubby.core.oci.Digests;
import dev.cubby.core.oci.Documents;
import dev.cubby.core.oci.Manifest;
import dev.cubby.core.oci.OciImage;
import dev.cubby.core.oci.Reference;
import dev.cubby.core.oci.Source;
import dev.cubby.core.oci.VerifiedStream;
import dev.cubby.sdk.CubbyException;
import dev.cubby.sdk.ErrorCode;
import dev.cubby.sdk.RegistryLogin;
import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** One pull's view of one repository. Only {@link #close} is safe from a second thread. */
public final class Repository implements Source, AutoCloseable {
  private static final String MANIFESTS = String.join(", ", Manifest.MEDIA_TYPES);

  private final Courier courier;
  private final URI registry;
  private final String name;
  private final Reference reference;
  private final @Nullable RegistryLogin login;
  private Optional<String> authorization = Optional.empty();

  /** An image, and the digest by which its registry knows it. */
  public record Found(OciImage image, ImageDigest manifest) {}

  Repository(
      Courier courier,
      URI registry,
      String name,
      Reference reference,
      @Nullable RegistryLogin login) {
    this.courier = courier;
    this.registry = registry;
    this.name = name;
    this.reference = reference;
    this.login = login;
  }

  public Found find() throws IOException {
    try (Reply reply = get("manifests/" + reference.version(), MANIFESTS)) {
      byte[] json = Documents.read("manifest", reply.body());
      Manifest manifest = Manifest.parse(json);
      ImageDigest digest = Digests.of(json);
      List<String> promised =
          reference.isPinned()
              ? List.of(reference.version())
              : reply.headers("Docker-Content-Digest");
      if (promised.stream()
          .anyMatch(other -> other.startsWith("sha256:") && !other.equals(digest.value()))) {
        throw CubbyException.invalid(
            "The manifest of %s has the wrong digest, %s.".formatted(reference, digest),
            "Nothing was kept. It is damaged or was altered: push the image again.");
      }
      return new Found(OciImage.resolve(this, manifest), digest);
    }
  }

  @Override
  public InputStream manifest(Descriptor manifest) throws IOException {
    return new VerifiedStream(get("manifests/" + manifest.digest(), MANIFESTS).body(), manifest);
  }

  @Override
  public InputStream blob(Descriptor blob) throws IOException {
    return new VerifiedStream(get("blobs/" + blob.digest(), "*/*").body(), blob);
  }

  @Override
  public void close() {
    courier.close();
  }

  /** Any request may be challenged, since a token can expire during a long pull. */
  private Reply get(String path, String accept) {
    URI uri = registry.resolve(name + "/" + path);
    try {
      Reply reply = send(uri, accept);
      // Where a redirect leads has no say in who gets the login.
      if (reply.status() == 401 && Courier.sameOrigin(reply.from(), registry)) {
        reply.close();
        authorization = Challenge.of(reply).answer(courier, name, login);
        reply = authorization.isPresent() ? send(uri, accept) : reply;
      }
      if (reply.status() != 200) {
        reply.close();
        throw refusal(reply, path);
      }
      return reply;
    } catch (IOException e) {
      throw Courier.unreachable(registry, e);
    }
  }

  private Reply send(URI uri, String accept) throws IOException {
    return courier.send(
        "GET",
        uri,
        accept,
        request -> authorization.ifPresent(value -> request.setHeader("Authorization", value)));
  }

  private CubbyException refusal(Reply reply, String path) {
    String host = Address.endpoint(reply.from());
    return switch (reply.status()) {
      case 401, 403 ->
          login == null
              ? CubbyException.notFound(
                  "%s has no image %s, or shows it only after a login.".formatted(host, reference),
                  "Check the name. For a private image, run docker login and then cubby image"
                      + " pull.")
              : new CubbyException(
                  ErrorCode.FORBIDDEN,
                  "%s refused the login for %s, or has no such image.".formatted(host, reference),
                  "Check the name, and run docker login again.");
      case 404 ->
          path.endsWith("/" + reference.version())
              ? CubbyException.notFound(
                  "%s has no image %s.".formatted(host, reference), "Check the name and the tag.")
              : CubbyException.notFound(
                  "%s lacks a part of %s: %s.".formatted(host, reference, path),
                  "Push the image again.");
      case 429 ->
          new CubbyException(
              ErrorCode.NO_CAPACITY,
              "%s limits how often images may be pulled, and the limit is reached.".formatted(host),
              "Pull again later, or after docker login.");
      default -> Courier.misled(reply.from(), "answered with the status " + reply.status());
    };
  }
}
