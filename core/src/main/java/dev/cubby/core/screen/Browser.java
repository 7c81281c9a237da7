package dev.cubby.core.screen;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.cubby.sdk.Shot;
import dev.cubby.sdk.internal.Json;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.commons.io.IOUtils;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JacksonException;

/** A sandbox's own Chromium, which any use starts. */
record Browser(Desk desk) {
  private static final Duration PATIENCE = Duration.ofSeconds(42);
  private static final Pattern ADDRESS =
      Pattern.compile("ws://127\\.0\\.0\\.1:(\\d{1,5})(/devtools/browser/[\\w-]{1,64})");

  /** It is sent with each call, so that it fits this server whatever the age of the image. */
  private static final String SCRIPT = script();

  /** Where CDP is spoken in the sandbox. */
  record Endpoint(int port, String path) {}

  /**
   * What a page showed. Any part may be missing or made up.
   *
   * @param captured whether the picture was written
   * @param problem what did not go as asked
   */
  record Visit(
      boolean captured,
      @Nullable String problem,
      @Nullable String notice,
      @Nullable String title,
      @Nullable String url,
      @Nullable List<@Nullable String> errors,
      Shot.@Nullable Point origin) {
    static final Visit NONE = new Visit(false, null, null, null, null, null, null);

    static Visit failed(String problem) {
      return new Visit(false, problem, null, null, null, null, null);
    }
  }

  Endpoint start() {
    Desk.Outcome started =
        desk.run("start the browser", PATIENCE, List.of("/usr/local/bin/cubby-browser"));
    Matcher address = ADDRESS.matcher(started.text());
    if (!address.matches() || Integer.parseInt(address.group(1)) > 65_535) {
      throw desk.failure("find the browser", started);
    }
    return new Endpoint(Integer.parseInt(address.group(1)), address.group(2));
  }

  /** Writes a PNG of a page, if it can. */
  Visit capture(ShotOrder order, String file) {
    Desk.Outcome outcome =
        desk.attempt(
            PATIENCE,
            List.of(
                "node",
                "--input-type=module",
                "--eval",
                SCRIPT,
                Json.MAPPER.writeValueAsString(order),
                file));
    try {
      return requireNonNullElse(Json.MAPPER.readValue(outcome.stdout(), Visit.class), Visit.NONE);
    } catch (JacksonException _) {
      return Visit.failed("The page could not be read: %s.".formatted(outcome.why()));
    }
  }

  private static String script() {
    try {
      return IOUtils.toString(requireNonNull(Browser.class.getResource("capture-page.js")), UTF_8);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
