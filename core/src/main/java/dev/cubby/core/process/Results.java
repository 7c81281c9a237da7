package dev.cubby.core.process;

import static java.util.Objects.requireNonNullElse;

import dev.cubby.core.call.Cursors;
import dev.cubby.core.guest.OutputCursor;
import dev.cubby.core.sandbox.SandboxRow;
import dev.cubby.core.store.Sql;
import dev.cubby.core.text.Texts;
import dev.cubby.sdk.CubbyException;
import dev.cubby.sdk.ExecResult;
import dev.cubby.sdk.OutputStreamName;
import dev.cubby.sdk.ProcessInfo;
import dev.cubby.sdk.ProcessStatus;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Shows stored commands to callers. */
final class Results {
  private static final Pattern CURSOR = Pattern.compile("(\\d{1,18})-(\\d{1,18})");
  private static final int MAX_TAIL = 64 << 10;

  private Results() {}

  /** What one call has to add to the stored facts. */
  record Remarks(@Nullable String notice, @Nullable Boolean ready) {
    static final Remarks NONE = new Remarks(null, null);
  }

  static String cursor(OutputCursor cursor) {
    return cursor.stdout() + "-" + cursor.stderr();
  }

  static OutputCursor cursor(@Nullable String text) {
    if (text == null) {
      return OutputCursor.START;
    }
    Matcher parts = Cursors.parse(CURSOR, text);
    return new OutputCursor(Long.parseLong(parts.group(1)), Long.parseLong(parts.group(2)));
  }

  static void checkTail(@Nullable Integer tailBytes) {
    if (tailBytes != null && (tailBytes < 0 || tailBytes > MAX_TAIL)) {
      throw CubbyException.invalid(
          "tailBytes must be from 0 to %d.".formatted(MAX_TAIL), "Read the log in pages for more.");
    }
  }

  static ExecResult withOutput(
      Sql db,
      SandboxRow sandbox,
      ProcessRow process,
      @Nullable Integer tailBytes,
      Remarks remarks,
      Instant now) {
    Function<OutputStreamName, Excerpt> excerpt =
        stream ->
            tailBytes == null
                ? Excerpt.summary(db, process, stream, Excerpt.BYTES)
                : Excerpt.tail(db, process, stream, tailBytes, 0);
    return of(
        sandbox,
        process,
        excerpt.apply(OutputStreamName.STDOUT),
        excerpt.apply(OutputStreamName.STDERR),
        remarks,
        now);
  }

  /** For a caller that has had the output as a stream. */
  static ExecResult bare(SandboxRow sandbox, ProcessRow process, Remarks remarks, Instant now) {
    return of(
        sandbox,
        process,
        new Excerpt("", 0, process.end().stdout()),
        new Excerpt("", 0, process.end().stderr()),
        remarks,
        now);
  }

  /** Says which processes a stop would end. */
  static ExecResult dryRun(
      SandboxRow sandbox, ProcessRow process, List<ProcessInfo.Child> children, Instant now) {
    String victims =
        children.stream()
            .map(child -> child.pid() + " " + Texts.abbreviate(child.command(), 100))
            .collect(Collectors.joining("; "));
    return bare(
        sandbox,
        process,
        new Remarks(
            "Dry run: "
                + (children.isEmpty()
                    ? "nothing runs under it."
                    : "a stop would end " + victims + "."),
            null),
        now);
  }

  private static ExecResult of(
      SandboxRow sandbox,
      ProcessRow process,
      Excerpt stdout,
      Excerpt stderr,
      Remarks remarks,
      Instant now) {
    boolean truncated = stdout.omittedBytes() + stderr.omittedBytes() > 0;
    return new ExecResult(
        process.status(),
        process.exitCode(),
        process.isRunning(),
        process.status() == ProcessStatus.TIMED_OUT,
        process.outOfMemory(),
        remarks.ready(),
        null,
        message(sandbox, process, remarks, truncated, stdout.text() + stderr.text()),
        process.id().value(),
        process.background() ? process.id().value() : null,
        process.step().value(),
        Duration.between(process.startedAt(), requireNonNullElse(process.finishedAt(), now))
            .toMillis(),
        truncated,
        stdout.omittedBytes(),
        stderr.omittedBytes(),
        cursor(new OutputCursor(stdout.end(), stderr.end())),
        stdout.text(),
        stderr.text());
  }

  private static @Nullable String message(
      SandboxRow sandbox, ProcessRow process, Remarks remarks, boolean truncated, String output) {
    List<String> sentences = new ArrayList<>();
    if (remarks.notice() != null) {
      sentences.add(remarks.notice());
    }
    if (Objects.equals(remarks.ready(), false)) {
      sentences.add(process.isRunning() ? "It is not ready yet." : "It ended before it was ready.");
    }
    if (process.reason() != null) {
      sentences.add(process.reason());
    }
    switch (process.status()) {
      case RUNNING -> {
        if (!process.background()) {
          sentences.add("It is still running. Wait for it by its execId; do not run it again.");
        }
      }
      case TIMED_OUT ->
          sentences.add(
              "It timed out and was killed with its children. Raise timeoutSec, or run it in the"
                  + " background.");
      case UNKNOWN ->
          sentences.add("Its outcome is unknown; check its effects before you run it again.");
      case EXITED, STOPPED -> {}
    }
    sentences.addAll(Diagnosis.of(sandbox, process, output));
    if (!process.isRunning() && !process.drained() && process.status() == ProcessStatus.EXITED) {
      sentences.add(
          "Processes that it started may still run; they are listed, and can be stopped, under its"
              + " execId.");
    }
    if (truncated) {
      sentences.add(
          "Output was left out. To page through all of it, read the log by its execId, starting"
              + " with no cursor.");
    }
    return sentences.isEmpty() ? null : String.join(" ", sentences);
  }
}
