package dev.cubby.core.screen;

import dev.cubby.core.blob.Blobs;
import dev.cubby.core.guest.OutputCursor;
import dev.cubby.core.guest.ProcessStream;
import dev.cubby.core.id.ProcessId;
import dev.cubby.sdk.Artifact;
import dev.cubby.sdk.CubbyException;
import dev.cubby.sdk.ErrorCode;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;

/**
 * Records a sandbox's screen. Only the guest knows of a recording, under an id that is always the
 * same.
 */
record Recorder(Desk desk) {
  private static final ProcessId ID = new ProcessId("exe_0000000000000000f11m");
  private static final String FILE = "/dev/shm/cubby-recording.mp4";
  private static final Duration LONGEST = Duration.ofMinutes(10);
  private static final int MAX_BYTES = 64 << 20;

  /** What the file may grow by after ffmpeg has seen it pass its limit. */
  private static final int OVERRUN_BYTES = 8 << 20;

  /** Returns false if one had begun before, which goes on. */
  boolean start() {
    Optional<ProcessStream> earlier = attach();
    if (earlier.isPresent()) {
      earlier.get().close();
      return false;
    }
    desk.discard(FILE);
    List<String> arguments =
        List.of(
            "-f",
            "x11grab",
            "-framerate",
            "10",
            "-i",
            ":0",
            "-t",
            Long.toString(LONGEST.toSeconds()),
            "-fs",
            Integer.toString(MAX_BYTES - OVERRUN_BYTES),
            "-vf",
            "scale='trunc(min(1920,iw)/2)*2':-2",
            "-pix_fmt",
            "yuv420p",
            "-c:v",
            "libx264",
            "-preset",
            "ultrafast",
            "-crf",
            "28",
            "-threads",
            "1",
            "-movflags",
            "+faststart",
            FILE);
    ProcessStream stream = desk.spawn(ID, LONGEST.plusMinutes(1), Display.ffmpeg(arguments));
    // It makes its file once it has a first frame.
    if (desk.attempt(
            Desk.QUICK, List.of("sh", "-c", "until [ -e \"$0\" ]; do sleep 0.05; done", FILE))
        .succeeded()) {
      stream.close();
      return true;
    }
    desk.sandbox().guest().stop(ID, Duration.ZERO);
    throw desk.failure("record the screen", desk.await(stream, Desk.QUICK));
  }

  /** Ends the recording, and hands its content to {@code keeper}. */
  Artifact stop(Function<Blobs.Content, Artifact> keeper) {
    attach()
        .ifPresent(stream -> {
          desk.sandbox().guest().stop(ID, Desk.QUICK); // On TERM it finishes its file.
          Desk.Outcome outcome = desk.await(stream, Desk.QUICK);
          if (outcome.exit().code() == 137) {
            desk.discard(FILE);
            throw desk.failure("finish the recording", outcome);
          }
        });
    try {
      var _ = desk.files().stat(FILE);
    } catch (CubbyException e) {
      throw e.code() != ErrorCode.NOT_FOUND
          ? e
          : new CubbyException(
              ErrorCode.CONFLICT,
              "Sandbox %s is not being recorded. A rewind or parking ends a recording."
                  .formatted(desk.sandbox().row().id()),
              "Begin one with record: start. Those that were stopped are among its artifacts.");
    }
    Artifact kept = keeper.apply(out -> desk.files().read(FILE, 0, MAX_BYTES, out));
    desk.discard(FILE);
    return kept;
  }

  private Optional<ProcessStream> attach() {
    try {
      return Optional.of(desk.sandbox().guest().attach(ID, OutputCursor.START));
    } catch (CubbyException e) {
      if (e.code() == ErrorCode.NOT_FOUND) {
        return Optional.empty();
      }
      throw e;
    }
  }
}
