package dev.cubby.core.process;

import dev.cubby.sdk.OutputEvent;
import java.time.Duration;
import java.util.List;

/** One pass over a raw log, for one thread. */
public interface Events {
  /** The longest that {@link #next} stays silent. */
  Duration KEEP_ALIVE = Duration.ofSeconds(10);

  boolean isFinished();

  /** The next events; none if what is followed stays silent for a while. */
  List<OutputEvent> next();
}
