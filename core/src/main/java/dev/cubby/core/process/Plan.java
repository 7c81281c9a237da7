package dev.cubby.core.process;

import dev.cubby.core.guest.Command;
import org.jspecify.annotations.Nullable;

/**
 * A checked request to run a command.
 *
 * @param text the command as the timeline shows it
 * @param input what to feed it first, if anything
 * @param closeInput whether its input ends after that
 */
record Plan(
    Command command,
    String text,
    boolean background,
    boolean attached,
    @Nullable String note,
    boolean readOnly,
    @Nullable String input,
    boolean closeInput) {

  /** For a caller who may go and come back. Its timeout spares what the command has started. */
  Plan followed() {
    Command sparing =
        new Command(
            command.programs(),
            command.arguments(),
            command.env(),
            command.directory(),
            command.user(),
            command.terminal(),
            command.openStdin(),
            command.timeout(),
            null,
            command.exitGrace());
    return new Plan(sparing, text, background, false, note, readOnly, input, closeInput);
  }

  Plan shownAs(String other) {
    return new Plan(command, other, background, attached, note, readOnly, input, closeInput);
  }
}
