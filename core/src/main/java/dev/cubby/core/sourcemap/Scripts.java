package dev.cubby.core.sourcemap;

import dev.cubby.core.egress.Deadline;
import dev.cubby.core.guest.GuestFiles;
import dev.cubby.core.http.Fields;
import dev.cubby.core.http.Peer;
import dev.cubby.core.http.RequestHead;
import dev.cubby.core.http.ResponseHead;
import dev.cubby.core.sandbox.Running;
import dev.cubby.sdk.CubbyException;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.channels.SocketChannel;
import java.time.Duration;
import java.util.Optional;
import java.util.zip.GZIPInputStream;
import org.jspecify.annotations.Nullable;

/**
 * Reads scripts and their maps out of one running sandbox: from its files, or from one of its
 * ports. It asks no other host, whatever a stack or a script names.
 */
final class Scripts {
  private static final Duration PATIENCE = Duration.ofSeconds(3);

  private final Running sandbox;
  private final int maxBytes;

  /** {@code mapHeader} is the SourceMap header that came with it. */
  @SuppressWarnings("ArrayRecordComponent") // Never compared.
  record Content(byte[] bytes, @Nullable String mapHeader) {}

  Scripts(Running sandbox, int maxBytes) {
    this.sandbox = sandbox;
    this.maxBytes = maxBytes;
  }

  Optional<Content> file(String path) {
    try {
      GuestFiles files = sandbox.guest().files("0");
      long size = files.stat(path).size();
      if (size > maxBytes) {
        return Optional.empty();
      }
      ByteArrayOutputStream content = new ByteArrayOutputStream((int) size);
      files.read(path, 0, size, content);
      return Optional.of(new Content(content.toByteArray(), null));
    } catch (IOException | CubbyException e) {
      return Optional.empty();
    }
  }

  Optional<Content> served(int port, String target) {
    SocketChannel channel = sandbox.guest().dial(port).orElse(null);
    if (channel == null) {
      return Optional.empty();
    }
    try (Peer app = new Peer(channel);
        Deadline _ = new Deadline(PATIENCE, app)) {
      app.write(
          new RequestHead(
              "GET",
              target,
              new Fields()
                  .add("Host", "localhost:" + port)
                  .add("Accept", "*/*")
                  .add("Connection", "close")));
      ResponseHead response = app.readResponse();
      Fields fields = response.fields();
      InputStream body = app.body(fields.framing(Peer.UNTIL_CLOSED));
      byte[] bytes =
          (fields.lowerCase("Content-Encoding").equals("gzip") ? new GZIPInputStream(body) : body)
              .readNBytes(maxBytes + 1);
      return response.status() == 200 && bytes.length <= maxBytes
          ? Optional.of(new Content(bytes, fields.first("SourceMap")))
          : Optional.empty();
    } catch (IOException e) {
      return Optional.empty();
    }
  }
}
