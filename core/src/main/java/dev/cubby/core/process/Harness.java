package dev.cubby.core.process;

import dev.cubby.core.guest.ProcessEvent;
import dev.cubby.core.id.ProcessId;
import java.util.Optional;

/** Work around a command that is part of its step. The command counts as running until its end. */
public interface Harness {
  Harness NONE = new Harness() {};

  /** Called once the command is recorded. If this throws, the command does not run. */
  default void before(ProcessId id) {}

  /**
   * Called once the command has exited and its output until then is stored; again, perhaps by
   * another server, if its end could not be recorded. It is not called for a command that is lost.
   *
   * @return what the command's result should say
   */
  default Optional<String> after(ProcessId id, ProcessEvent.Exited exit) {
    return Optional.empty();
  }
}
