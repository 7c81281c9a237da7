package dev.cubby.cli;

import dev.cubby.cli.local.OnExit;
import dev.cubby.sdk.TerminalSize;
import java.io.IOException;
import java.util.EnumSet;
import java.util.Optional;
import java.util.function.Consumer;
import org.jline.terminal.Attributes;
import org.jline.terminal.Attributes.ControlChar;
import org.jline.terminal.Attributes.InputFlag;
import org.jline.terminal.Attributes.LocalFlag;
import org.jline.terminal.Attributes.OutputFlag;
import org.jline.terminal.Size;
import org.jline.terminal.Terminal;
import org.jline.terminal.TerminalBuilder;
import org.jline.utils.Signals;

/** The terminal that a person types in. It is put back as it was, however the program ends. */
final class LocalTerminal implements AutoCloseable {
  static final TerminalSize USUAL_SIZE = new TerminalSize(24, 80);

  private final Terminal terminal;
  private final OnExit restore;

  private LocalTerminal(Terminal terminal) {
    this.terminal = terminal;
    Attributes original = terminal.getAttributes();
    this.restore = new OnExit(() -> terminal.setAttributes(original));
  }

  /** Whether both standard input and standard output are a terminal. */
  @SuppressWarnings("SystemConsoleNull") // Java 25 gives null again when there is no terminal.
  static boolean isPresent() {
    var console = System.console();
    return console != null && console.isTerminal();
  }

  static Optional<LocalTerminal> find() throws IOException {
    if (!isPresent()) {
      return Optional.empty();
    }
    // Only the line settings are used: the library must not probe the terminal or take signals.
    return Optional.of(
        new LocalTerminal(
            TerminalBuilder.builder()
                .system(true)
                .provider("ffm")
                .type("ansi")
                .graphemeCluster(false)
                .nativeSignals(false)
                .build()));
  }

  TerminalSize size() {
    Size size = terminal.getSize();
    return size.getRows() > 0 && size.getColumns() > 0
        ? new TerminalSize(size.getRows(), size.getColumns())
        : USUAL_SIZE;
  }

  /** Passes every byte through untouched, Ctrl-C included, and reports each new size. */
  void handOver(Consumer<TerminalSize> resized) {
    Signals.register("WINCH", () -> report(resized));
    Attributes raw = terminal.getAttributes();
    raw.setLocalFlags(
        EnumSet.of(
            LocalFlag.ICANON, LocalFlag.ECHO, LocalFlag.ECHONL, LocalFlag.ISIG, LocalFlag.IEXTEN),
        false);
    raw.setInputFlags(
        EnumSet.of(
            InputFlag.IXON,
            InputFlag.ICRNL,
            InputFlag.INLCR,
            InputFlag.IGNCR,
            InputFlag.ISTRIP,
            InputFlag.BRKINT),
        false);
    raw.setOutputFlag(OutputFlag.OPOST, false);
    raw.setControlChar(ControlChar.VMIN, 1);
    raw.setControlChar(ControlChar.VTIME, 0);
    terminal.setAttributes(raw);
  }

  /** Each signal has a thread of its own, and an older size must not overtake a newer. */
  private synchronized void report(Consumer<TerminalSize> resized) {
    resized.accept(size());
  }

  @Override
  public void close() throws IOException {
    try (terminal) {
      restore.close();
    }
  }
}
