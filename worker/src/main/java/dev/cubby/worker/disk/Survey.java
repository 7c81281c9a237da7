package dev.cubby.worker.disk;

import dev.cubby.core.runtime.Snapshots.Outcome;
import dev.cubby.core.settings.Settings;
import dev.cubby.worker.linux.Inode;
import dev.cubby.worker.linux.LiveWalk;
import dev.cubby.worker.linux.Status;
import java.io.IOException;
import java.util.HashSet;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Finds what a checkpoint by the directory driver would come to, reading no file's content. */
final class Survey implements LiveWalk.Visitor {
  private final @Nullable Trace earlier;
  private final Trace.Fingerprint fingerprint = new Trace.Fingerprint();
  private final Set<Long> twins = new HashSet<>();
  private long filesLeft;
  private long bytes;

  private Survey(@Nullable Trace earlier, Settings settings) {
    this.earlier = earlier;
    // The root folder is not one of the disk's files.
    this.filesLeft = settings.get(Settings.CHEAP_FILES) + 1L;
  }

  /** {@code TAKEN} means that one should be. */
  static Outcome of(Volume disk, @Nullable Trace earlier, Settings settings) throws IOException {
    Survey survey = new Survey(earlier, settings);
    if (!LiveWalk.run(disk.upper(), survey)) {
      return Outcome.COSTLY;
    }
    if (earlier != null && earlier.matches(survey.fingerprint)) {
      return Outcome.UNCHANGED;
    }
    return survey.bytes > settings.get(Settings.CHEAP_BYTES) ? Outcome.COSTLY : Outcome.TAKEN;
  }

  @Override
  public boolean visit(Inode inode) throws IOException {
    Status status = inode.status();
    fingerprint.visit(inode);
    if (status.type() == Status.Type.FILE
        && (earlier == null || !earlier.hasCopy(status))
        && (status.links() == 1 || twins.add(status.number()))) {
      bytes += status.usedBytes();
    }
    return --filesLeft >= 0;
  }

  @Override
  public void leave(Status folder) {
    fingerprint.leave(folder);
  }
}
