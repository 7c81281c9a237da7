package dev.cubby.server.mcp;

import dev.cubby.core.artifact.Picture;
import dev.cubby.sdk.CubbyException;
import dev.cubby.sdk.Scope;
import dev.cubby.server.wire.Shape;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.function.Supplier;

/** The tools that the MCP conformance suite calls by name. */
final class ConformanceToolset {
  private static final Picture PIXEL =
      new Picture(
          "image/png",
          "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAAAAAA6fptVAAAACklEQVR4nGNgAAAAAgABSK+kcQAAAABJRU5ErkJggg==");

  /** The suite wants three notifications, and {@link Delivery} sends one every two seconds. */
  private static final Duration SLOW_CALL = Duration.ofSeconds(9);

  private static final Note DONE = new Note("Done.");

  record Note(String text) {}

  private ConformanceToolset() {}

  static Toolset create() {
    return new Toolset(
        "/mcp/conformance",
        "Tools for the conformance suite.",
        List.of(
            tool("test_simple_text", Note.class, () -> DONE),
            tool(
                "test_image_content",
                Illustrated.class,
                () -> new Illustrated(DONE, List.of(PIXEL))),
            tool("test_error_handling", Note.class, ConformanceToolset::fail),
            tool("test_tool_with_progress", Note.class, ConformanceToolset::takeLong),
            // With these two, the suite looks for requests and log messages that must not be sent.
            tool("test_streaming_elicitation", Note.class, () -> DONE),
            tool("test_logging_tool", Note.class, () -> DONE)));
  }

  private static <T extends Record> Tool tool(String name, Class<T> result, Supplier<T> work) {
    return new Tool(
        name,
        name,
        "A fixture of the conformance suite.",
        Set.of(Tool.Hint.READ_ONLY),
        Scope.READ,
        Shape.EMPTY,
        List.of(result),
        (_, _) -> work.get());
  }

  private static Note fail() {
    throw CubbyException.invalid("This tool always fails.", "Call another.");
  }

  private static Note takeLong() {
    try {
      Thread.sleep(SLOW_CALL);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new IllegalStateException(e);
    }
    return DONE;
  }
}
