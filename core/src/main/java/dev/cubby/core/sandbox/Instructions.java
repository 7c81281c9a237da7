package dev.cubby.core.sandbox;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.cubby.core.text.Texts;
import dev.cubby.core.text.Utf8;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The owner's standing instructions for agents: a regular file, read afresh each time. */
public record Instructions(Path file) {
  private static final Logger LOG = LoggerFactory.getLogger(Instructions.class);
  private static final int MAX_BYTES = 32 << 10;

  public @Nullable String read() {
    if (!Files.isRegularFile(file, LinkOption.NOFOLLOW_LINKS)) {
      return null;
    }
    try (InputStream in = Files.newInputStream(file, LinkOption.NOFOLLOW_LINKS)) {
      byte[] bytes = in.readNBytes(MAX_BYTES + 1);
      String text =
          new String(bytes, 0, Utf8.boundary(bytes, Math.min(bytes.length, MAX_BYTES)), UTF_8)
              .replace("\uFEFF", "")
              .replace("\r\n", "\n")
              .strip();
      if (bytes.length > MAX_BYTES) {
        return text
            + "\n[AGENTS.md is cut here: it is longer than %s.]".formatted(Texts.bytes(MAX_BYTES));
      }
      return text.isEmpty() ? null : text;
    } catch (IOException e) {
      LOG.warn(
          "AGENTS.md is left out, since the server cannot read it; make it readable for all: {}",
          e.toString());
      return null;
    }
  }
}
