package dev.cubby.core.process;

import dev.cubby.core.guest.OutputCursor;
import dev.cubby.core.guest.ProcessEvent;
import dev.cubby.core.store.Sql;
import dev.cubby.sdk.OutputStreamName;
import java.util.Comparator;
import java.util.Optional;
import java.util.stream.Stream;

/** Reads a command's output from the store, for a follower whose server does not drain it. */
final class LogTail {
  private OutputCursor at;

  /** Begins with whatever comes next. */
  LogTail(ProcessRow process) {
    this.at = process.end();
  }

  boolean isBehind(ProcessRow process) {
    return at.stdout() < process.end().stdout() || at.stderr() < process.end().stderr();
  }

  /**
   * The earliest output that it has not given, if it {@link #isBehind}. Empty if that has been
   * dropped from the log.
   */
  Optional<ProcessEvent.Output> next(Sql db, ProcessRow process) {
    Optional<ProcessEvent.Output> next =
        Stream.of(OutputStreamName.values())
            .flatMap(stream ->
                OutputLog.read(db, process, stream, at.of(stream), OutputLog.MAX_CHUNK).stream()
                    .limit(1))
            .min(Comparator.comparingLong(OutputLog.Chunk::arrival))
            .map(OutputLog.Chunk::output)
            .filter(output -> output.offset() == at.of(output.stream()));
    next.ifPresent(output -> at = at.with(output.stream(), output.end()));
    return next;
  }
}
