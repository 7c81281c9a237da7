package dev.cubby.server.e2b;

import static java.util.Objects.requireNonNullElse;

import dev.cubby.core.e2b.Access;
import dev.cubby.core.e2b.E2bTokens;
import dev.cubby.core.file.UserFiles;
import dev.cubby.sdk.CubbyException;
import dev.cubby.sdk.ErrorCode;
import dev.cubby.server.http.Attachments;
import dev.cubby.server.http.Exchange;
import dev.cubby.server.http.FormParts;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.zip.GZIPInputStream;
import java.util.zip.GZIPOutputStream;
import java.util.zip.ZipException;
import org.eclipse.jetty.http.HttpField;

/** {@code /files}: the content of files, for a token or for a signed URL. */
final class FileRoutes {
  private static final String BYTES = "application/octet-stream";
  private static final String METADATA = "x-metadata-";
  private static final int MAX_PARTS = 20_000;

  /** Their sizes say nothing of what they hold. */
  private static final Pattern KERNELS = Pattern.compile("/(proc|sys)/");

  private record Written(String name, String type, String path, Map<String, String> metadata) {}

  private FileRoutes() {}

  static List<Route<SandboxCall>> all() {
    return List.of(
        Route.of("(GET|HEAD) /files", "read", FileRoutes::read),
        Route.of("POST /files", "write", FileRoutes::write),
        Route.of(
            "OPTIONS /files",
            "preflight",
            call -> {
              call.exchange
                  .response()
                  .getHeaders()
                  .put("Access-Control-Allow-Methods", "GET, POST")
                  .put("Access-Control-Allow-Headers", "*");
              call.reply(204);
            }));
  }

  static String name(String path) {
    return path.equals("/") ? path : path.substring(path.lastIndexOf('/') + 1);
  }

  private static void read(SandboxCall call) throws IOException {
    Exchange exchange = call.exchange;
    open(call, false)
        .read(
            requireNonNullElse(call.query("path"), ""),
            (path, file) -> {
              Attachments.confine(exchange, name(path));
              // Every fetch accepts gzip among others. The SDKs' option asks for it alone.
              if ("gzip".equals(exchange.header("Accept-Encoding"))
                  && exchange.header("Range") == null) {
                exchange.response().getHeaders().put("Content-Encoding", "gzip");
                exchange.stream(
                    BYTES,
                    out -> {
                      GZIPOutputStream packed =
                          new GZIPOutputStream(new BufferedOutputStream(out), 64 << 10);
                      file.copy(0, Long.MAX_VALUE, packed);
                      packed.close(); // Not after a failure, or it would pass for whole.
                    });
              } else if (KERNELS.matcher(path).lookingAt()) {
                exchange.stream(BYTES, out -> file.copy(0, Long.MAX_VALUE, out));
              } else {
                Attachments.send(exchange, BYTES, file.size(), file::copy);
              }
            });
  }

  private static void write(SandboxCall call) throws IOException {
    Map<String, String> metadata = new TreeMap<>();
    for (HttpField header : call.exchange.request().getHeaders()) {
      if (header.getLowerCaseName().startsWith(METADATA)) {
        metadata.put(header.getLowerCaseName().substring(METADATA.length()), header.getValue());
      }
    }
    List<String> paths =
        call.exchange.receive(body -> {
          UserFiles files = open(call, true);
          try {
            return files.write(source(call, decoded(call, body)), metadata);
          } catch (ZipException e) {
            throw new CubbyException(
                ErrorCode.INVALID,
                "The body is not sound gzip.",
                "Compress it, or leave out Content-Encoding.",
                e);
          }
        });
    call.reply(
        200, paths.stream().map(path -> new Written(name(path), "file", path, metadata)).toList());
  }

  private static InputStream decoded(SandboxCall call, InputStream body) throws IOException {
    return switch (requireNonNullElse(call.exchange.header("Content-Encoding"), "identity")
        .toLowerCase(Locale.ROOT)) {
      case "identity" -> body;
      case "gzip" -> new GZIPInputStream(body, 64 << 10);
      default ->
          throw CubbyException.invalid(
              "Cubby cannot read that Content-Encoding.", "Use gzip or none.");
    };
  }

  /** A path in the query beats the names in a form. */
  private static UserFiles.Source source(SandboxCall call, InputStream body) {
    String path = call.query("path");
    String type = requireNonNullElse(call.exchange.header("Content-Type"), "");
    if (FormParts.isForm(type)) {
      FormParts form = new FormParts(type, body, MAX_PARTS);
      return () ->
          form.next()
              .map(file ->
                  new UserFiles.Incoming(
                      requireNonNullElse(path, unescaped(file.name())), file, -1));
    }
    if (path == null) {
      throw CubbyException.invalid(
          "The upload has no path.",
          "Pass path, or send a form whose files are named by their paths.");
    }
    long announced = body instanceof GZIPInputStream ? -1 : call.exchange.announcedBytes();
    Deque<UserFiles.Incoming> one =
        new ArrayDeque<>(List.of(new UserFiles.Incoming(path, body, announced)));
    return () -> Optional.ofNullable(one.poll());
  }

  /** Forms carry these three characters so. */
  private static String unescaped(String name) {
    return name.replace("%22", "\"").replace("%0A", "\n").replace("%0D", "\r");
  }

  private static UserFiles open(SandboxCall call, boolean writing) {
    String signature = call.query("signature");
    String user = call.query("username");
    Access access =
        signature == null
            ? call.access()
            : call.core
                .e2b()
                .tokens()
                .bySignature(
                    new E2bTokens.Signed(
                        requireNonNullElse(call.query("path"), ""),
                        writing,
                        requireNonNullElse(user, ""),
                        call.number("signature_expiration"),
                        signature));
    return call.files(access, user);
  }
}
