package dev.cubby.cli.agent;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.cubby.core.text.Texts;
import dev.cubby.sdk.internal.Json;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.nio.file.Files;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JacksonException;

/** The gist of what a CLI has printed in one turn. */
final class Transcript {
  private static final int MAX_TEXT = 4000;

  private @Nullable String nativeId;
  private @Nullable String failure;
  private boolean success;
  private String reply = "";

  static Transcript read(Path output, Driver driver) throws IOException {
    Transcript transcript = new Transcript();
    try (BufferedReader lines =
        new BufferedReader(new InputStreamReader(Files.newInputStream(output), UTF_8))) {
      for (String line = lines.readLine(); line != null; line = lines.readLine()) {
        try {
          driver.hear(Json.MAPPER.readTree(line), transcript);
        } catch (JacksonException _) {
          // A warning, or a line that was cut off.
        }
      }
    }
    return transcript;
  }

  /** The id goes onto later command lines, so it must look like one. */
  void began(String id) {
    nativeId = id.matches("\\w[\\w.-]{0,199}") ? id : null;
  }

  void said(String text) {
    reply = Texts.abbreviate(text, MAX_TEXT);
  }

  void added(String text) {
    said(reply + text);
  }

  void succeeded() {
    success = true;
    failure = null;
  }

  void failed(String why) {
    success = false;
    failure = Texts.abbreviate(why, MAX_TEXT);
  }

  @Nullable String nativeId() {
    return nativeId;
  }

  @Nullable String failure() {
    return failure;
  }

  boolean hasSucceeded() {
    return success;
  }

  String reply() {
    return reply;
  }
}
