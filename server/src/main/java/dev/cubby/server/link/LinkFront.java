package dev.cubby.server.link;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import dev.cubby.core.Core;
import dev.cubby.core.artifact.Artifacts;
import dev.cubby.core.upload.Uploads;
import dev.cubby.sdk.CubbyException;
import dev.cubby.sdk.Problem;
import dev.cubby.sdk.internal.Uploaded;
import dev.cubby.server.http.Attachments;
import dev.cubby.server.http.Exchange;
import dev.cubby.server.http.FormParts;
import dev.cubby.server.http.Front;
import dev.cubby.server.http.Page;
import java.io.IOException;
import java.net.URLDecoder;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Serves {@code /download} and {@code /upload}: pages to a browser, and JSON to a script. */
public final class LinkFront implements Front {
  private static final Pattern PATH = Pattern.compile("/(download|upload)/([^/]*)(?:/(.+)?)?");

  /** How much of a form's length is allowed for what is not its file. */
  private static final long FORM_BYTES = 1 << 20;

  private final Artifacts artifacts;
  private final Uploads uploads;

  public LinkFront(Core core) {
    this.artifacts = core.artifacts();
    this.uploads = core.uploads();
  }

  @Override
  public boolean handle(Exchange exchange) throws IOException {
    Matcher path = PATH.matcher(exchange.request().getHttpURI().getPath());
    if (!path.matches()) {
      return false;
    }
    String token = path.group(2);
    try {
      switch (exchange.request().getMethod() + " " + path.group(1)) {
        case "GET download", "HEAD download" -> download(exchange, token);
        case "GET upload", "HEAD upload" ->
            Pages.form(uploads.describe(token), null).send(exchange);
        case "PUT upload", "POST upload" -> upload(exchange, token, path.group(3));
        default ->
            throw CubbyException.invalid(
                "This link does not take that method.",
                "Use GET to download, and PUT or POST to upload.");
      }
    } catch (CubbyException e) {
      if (!isBrowser(exchange) || exchange.response().isCommitted()) {
        throw e;
      }
      boolean sentForm = exchange.request().getMethod().equals("POST");
      (sentForm ? formAgain(token, e.problem()) : Pages.refusal(e.problem())).send(exchange);
    }
    return true;
  }

  private void download(Exchange exchange, String token) throws IOException {
    try (Artifacts.Download download = artifacts.openLink(token)) {
      Attachments.send(exchange, download, download.type());
    }
  }

  /** {@code curl -T} adds the file's name to a URL that ends in a slash. */
  private void upload(Exchange exchange, String token, @Nullable String nameInUrl)
      throws IOException {
    Uploaded uploaded =
        exchange.receive(body -> {
          String type = requireNonNullElse(exchange.header("Content-Type"), "");
          boolean isForm = FormParts.isForm(type);
          // Also so that no form is parsed for a link that is not valid.
          uploads.requireRoom(token, exchange.announcedBytes() - (isForm ? FORM_BYTES : 0));
          if (isForm) {
            FormFile file = new FormFile(type, body);
            return uploads.receive(token, file.name(), file);
          }
          return uploads.receive(token, nameInUrl == null ? null : decode(nameInUrl), body);
        });
    if (isBrowser(exchange)) {
      Pages.receipt(uploaded).send(exchange);
    } else {
      exchange.send(200, uploaded);
    }
  }

  /** A person whose upload was refused can choose another file, if the link still works. */
  private Page formAgain(String token, Problem problem) {
    try {
      return Pages.form(uploads.describe(token), problem);
    } catch (CubbyException linkIsGone) {
      return Pages.refusal(linkIsGone.problem());
    }
  }

  /** Jetty has already refused a path that is not percent-encoded UTF-8. */
  private static String decode(String segment) {
    return URLDecoder.decode(segment.replace("+", "%2B"), UTF_8);
  }

  private static boolean isBrowser(Exchange exchange) {
    return requireNonNullElse(exchange.header("Accept"), "").contains("text/html");
  }
}
