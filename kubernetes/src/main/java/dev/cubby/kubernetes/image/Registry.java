package dev.cubby.kubernetes.image;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import dev.cubby.core.id.ImageDigest;
import dev.cubby.kubernetes.layer.Layer;
import dev.cubby.kubernetes.layer.Layers;
import dev.cubby.sdk.CubbyException;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.net.InetSocketAddress;
import java.security.MessageDigest;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Semaphore;
import java.util.function.UnaryOperator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.commons.io.function.IOSupplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Serves images to the cluster's nodes, as the reading half of an OCI registry. An image's name
 * there is signed, so only those who can read a pod that uses it can pull it.
 */
public final class Registry implements AutoCloseable {
  public static final int PORT = 7702;

  private static final Logger LOG = LoggerFactory.getLogger(Registry.class);
  private static final int MAX_DOWNLOADS = 256;
  private static final Pattern ROUTE =
      Pattern.compile(
          "/v2/(?<image>[0-9a-f]{64})/(?<signature>[0-9a-f]{64})/(?:manifests|blobs)/(?<part>sha256:[0-9a-f]{64})");

  private final ImageShelf shelf;
  private final Layers layers;
  private final UnaryOperator<String> signer;
  private final String host;
  private final HttpServer server;
  private final Semaphore downloads = new Semaphore(MAX_DOWNLOADS);

  /** {@code host} is where nodes reach it. */
  public Registry(ImageShelf shelf, Layers layers, UnaryOperator<String> signer, String host)
      throws IOException {
    this.shelf = shelf;
    this.layers = layers;
    this.signer = signer;
    this.host = host;
    this.server = HttpServer.create(new InetSocketAddress(PORT), MAX_DOWNLOADS, "/", this::serve);
    server.setExecutor(Thread::startVirtualThread);
    server.start();
  }

  /** What a pod names to run an image. */
  public String reference(ImageDigest image) {
    String hex = image.toString().substring("sha256:".length());
    return "%s/%s/%s@%s"
        .formatted(host, hex, sign(hex), KeptImage.digestOf(shelf.get(image).manifest()));
  }

  /** Makes the cluster's words fit for a caller, by taking the names of images out. */
  public static String withoutReferences(String text) {
    return text.replaceAll("[0-9a-f]{64}/[0-9a-f]{64}", "IMAGE")
        .replaceAll("sha256:[0-9a-f]{64}", "DIGEST");
  }

  @Override
  public void close() {
    server.stop(0);
  }

  private void serve(HttpExchange exchange) throws IOException {
    try (exchange) {
      if (!downloads.tryAcquire()) {
        exchange.sendResponseHeaders(429, -1);
        return;
      }
      try {
        route(exchange);
      } catch (CubbyException | IllegalStateException e) {
        LOG.warn("A node could not pull an image: {}", e.getMessage());
        exchange.sendResponseHeaders(503, -1);
      } finally {
        downloads.release();
      }
    }
  }

  private void route(HttpExchange exchange) throws IOException {
    String path = exchange.getRequestURI().getRawPath();
    Matcher route = ROUTE.matcher(path);
    Optional<KeptImage> image =
        route.matches()
                && MessageDigest.isEqual(
                    sign(route.group("image")).getBytes(UTF_8),
                    route.group("signature").getBytes(UTF_8))
            ? shelf.find(new ImageDigest("sha256:" + route.group("image")))
            : Optional.empty();
    if (!exchange.getRequestMethod().matches("GET|HEAD")) {
      exchange.sendResponseHeaders(405, -1);
    } else if (image.isEmpty()) {
      exchange.sendResponseHeaders(path.equals("/v2/") ? 200 : 404, -1);
    } else {
      serve(exchange, image.get(), new ImageDigest(route.group("part")));
    }
  }

  private void serve(HttpExchange exchange, KeptImage image, ImageDigest part) throws IOException {
    exchange.getResponseHeaders().set("Docker-Content-Digest", part.toString());
    exchange
        .getResponseHeaders()
        .set(
            "Content-Type",
            part.equals(KeptImage.digestOf(image.manifest()))
                ? KeptImage.MANIFEST_TYPE
                : "application/octet-stream");
    for (String document : List.of(image.manifest(), image.config())) {
      if (part.equals(KeptImage.digestOf(document))) {
        send(exchange, document.length(), () -> new ByteArrayInputStream(document.getBytes(UTF_8)));
        return;
      }
    }
    for (Layer layer : image.layers()) {
      if (part.equals(layer.digest())) {
        send(exchange, layer.bytes(), () -> layers.openCompressed(layer));
        return;
      }
    }
    exchange.sendResponseHeaders(404, -1);
  }

  private static void send(HttpExchange exchange, long bytes, IOSupplier<InputStream> content)
      throws IOException {
    if (exchange.getRequestMethod().equals("HEAD")) {
      exchange.getResponseHeaders().set("Content-Length", Long.toString(bytes));
      exchange.sendResponseHeaders(200, -1);
      return;
    }
    try (InputStream in = content.get()) {
      exchange.sendResponseHeaders(200, bytes);
      in.transferTo(exchange.getResponseBody());
    }
  }

  private String sign(String imageHex) {
    return signer.apply("image " + imageHex);
  }
}
