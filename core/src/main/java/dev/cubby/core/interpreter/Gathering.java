package dev.cubby.core.interpreter;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.cubby.core.text.Mask;
import dev.cubby.core.text.TerminalText;
import dev.cubby.sdk.Artifact;
import dev.cubby.sdk.Cell;
import dev.cubby.sdk.CodeContext;
import dev.cubby.sdk.CubbyException;
import dev.cubby.sdk.ExecResult;
import dev.cubby.sdk.OutputStreamName;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Base64;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Makes one result of a cell's events, small enough for a model. For one thread. */
final class Gathering {
  private static final int MAX_TEXT = 16 << 10;
  private static final int MAX_DISPLAY_TEXT = 4 << 10;
  private static final int MAX_HTML = 64 << 10;
  private static final int MAX_DISPLAYS = 20;

  /** How IPython begins the plain text of what has only a rich form. */
  private static final String NO_PLAIN_FORM = "<IPython.core.display.";

  /** What is there already is taken even if the caller does not wait. */
  private static final Duration GLANCE = Duration.ofMillis(50);

  private static final Duration LONGEST_GLANCE = Duration.ofSeconds(2);

  private final Mask mask;
  private final Keeper keeper;
  private final Printed stdout = new Printed();
  private final Printed stderr = new Printed();
  private final List<Cell.Display> displays = new ArrayList<>();
  private final Set<String> notices = new LinkedHashSet<>();
  private @Nullable String value;
  private Cell.@Nullable Failure error;
  private boolean truncated;
  private boolean ended;

  interface Keeper {
    Artifact keep(String name, String mediaType, byte[] content);
  }

  /** The head and the tail of one stream. */
  private final class Printed {
    private final StringBuilder text = new StringBuilder();

    void add(String more) {
      text.append(more);
      // Wider than what is shown, so that a secret is masked before a cut parts it.
      if (text.length() > 8 * MAX_TEXT) {
        text.delete(2 * MAX_TEXT, text.length() - 2 * MAX_TEXT);
        truncated = true;
      }
    }

    String shown() {
      byte[] bytes = mask.apply(text.toString()).getBytes(UTF_8);
      return cut(TerminalText.clean(bytes, 0, bytes.length), MAX_TEXT);
    }
  }

  Gathering(Mask mask, Keeper keeper) {
    this.mask = mask;
    this.keeper = keeper;
  }

  void takeUntil(Cells.Feed feed, long deadline) {
    while (!ended && System.nanoTime() - deadline < LONGEST_GLANCE.toNanos()) {
      Optional<CellEvent> event =
          feed.next(Duration.ofNanos(Math.max(GLANCE.toNanos(), deadline - System.nanoTime())));
      if (event.isEmpty()) {
        return;
      }
      take(event.get());
    }
  }

  boolean hasEnded() {
    return ended;
  }

  Cell result(CodeContext context, ExecResult command, String dashboardUrl) {
    if (!ended) {
      notices.add(
          "It is still running. Wait for it with empty code in the same context; do not run it"
              + " again. To interrupt it, stop its execId.");
    }
    String out = stdout.shown();
    String err = stderr.shown();
    return new Cell(
        ended ? error == null : null,
        !ended,
        notices.isEmpty() ? null : String.join(" ", notices),
        value,
        error,
        out,
        err,
        displays,
        truncated,
        context.name(),
        context.language(),
        command.execId(),
        command.stepId(),
        dashboardUrl);
  }

  private void take(CellEvent event) {
    switch (event) {
      case CellEvent.Output(OutputStreamName stream, String text) ->
          (stream == OutputStreamName.STDOUT ? stdout : stderr).add(text);
      case CellEvent.Display display -> show(display);
      case CellEvent.Failure(Cell.Failure thrown) ->
          error =
              new Cell.Failure(
                  cut(thrown.name(), 200),
                  cut(thrown.message(), MAX_DISPLAY_TEXT),
                  cut(thrown.traceback(), MAX_TEXT));
      case CellEvent.Notice(String text) -> {
        if (notices.size() < MAX_DISPLAYS) {
          notices.add(cut(text, 300));
        }
      }
      case CellEvent.End _ -> ended = true;
    }
  }

  private void show(CellEvent.Display display) {
    String text =
        Stream.of("text/markdown", "text/plain", "text/latex", "text/html")
            .map(display::text)
            .filter(each -> each != null && !each.startsWith(NO_PLAIN_FORM))
            .findFirst()
            .orElse(null);
    String html =
        Optional.ofNullable(display.text("text/html"))
            .filter(each -> each.length() <= MAX_HTML)
            .orElse(null);
    if (display.main() && text != null) {
      value = cut(text, MAX_TEXT);
    }
    if (displays.size() == MAX_DISPLAYS) {
      notices.add("Only its first %d displays are here.".formatted(MAX_DISPLAYS));
      return;
    }
    Artifact image =
        Stream.of("png", "jpeg")
            .flatMap(kind -> keep(display, kind).stream())
            .findFirst()
            .orElse(null);
    if (!display.main() || html != null || image != null) {
      displays.add(
          new Cell.Display(
              text == null || display.main() ? null : cut(text, MAX_DISPLAY_TEXT), html, image));
    }
  }

  private Optional<Artifact> keep(CellEvent.Display display, String kind) {
    try {
      return Optional.ofNullable(display.text("image/" + kind))
          .map(Base64.getMimeDecoder()::decode)
          .map(bytes -> keeper.keep((displays.size() + 1) + "." + kind, "image/" + kind, bytes));
    } catch (IllegalArgumentException | CubbyException e) {
      notices.add("A picture could not be kept: " + e.getMessage());
      return Optional.empty();
    }
  }

  private String cut(String text, int length) {
    if (text.length() <= length) {
      return text;
    }
    truncated = true;
    return text.substring(0, whole(text, length / 2))
        + "\n[…]\n"
        + text.substring(whole(text, text.length() - length / 2));
  }

  private static int whole(String text, int at) {
    return Character.isLowSurrogate(text.charAt(at)) ? at - 1 : at;
  }
}
