package dev.cubby.core.template;

import dev.cubby.core.text.Texts;
import dev.cubby.sdk.CubbyException;
import dev.cubby.sdk.ErrorCode;
import dev.cubby.sdk.RegistryLogin;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * What a template is built from.
 *
 * @param image null if it builds on {@code template}
 * @param force whether even its base is taken afresh
 */
public record Definition(
    @Nullable String image,
    @Nullable RegistryLogin login,
    @Nullable String template,
    List<Instruction> instructions,
    @Nullable String startCommand,
    @Nullable String readyCommand,
    boolean force) {
  private static final int MAX_INSTRUCTIONS = 256;

  /** The kinds of instruction, with their arguments. */
  public enum Kind {
    /** The command, and perhaps its user. */
    RUN,
    /** The source, the destination, and perhaps an owner and a mode. */
    COPY,
    /** Names and values in turn. */
    ENV,
    WORKDIR,
    USER
  }

  /**
   * One step.
   *
   * @param filesHash names the uploaded archive of a {@code COPY}
   * @param force whether it and those after it run even if they are cached
   */
  public record Instruction(
      Kind kind, List<String> args, @Nullable String filesHash, boolean force) {
    public Instruction {
      args.forEach(each -> Texts.withoutNul("A step", each));
      boolean whole =
          switch (kind) {
            case RUN, WORKDIR, USER -> !args.isEmpty() && !args.getFirst().isBlank();
            case COPY -> args.size() >= 2 && filesHash != null;
            case ENV -> args.size() % 2 == 0;
          };
      if (!whole) {
        throw CubbyException.invalid(
            "A %s step lacks an argument.".formatted(kind),
            "Give it all that the SDK's method takes.");
      }
    }

    /** Empty if it has none there. */
    String arg(int index) {
      return index < args.size() ? args.get(index) : "";
    }

    /** As a log shows it. Of variables that is only the names. */
    String describe() {
      return kind
          + " "
          + switch (kind) {
            case RUN, WORKDIR, USER -> arg(0);
            case COPY -> arg(0) + " " + arg(1);
            case ENV ->
                IntStream.range(0, args.size() / 2)
                    .mapToObj(pair -> arg(2 * pair))
                    .collect(Collectors.joining(" "));
          };
    }
  }

  public Definition {
    if ((image == null) == (template == null)) {
      throw CubbyException.invalid(
          "A template builds on either an image or another template.", "Name one of them.");
    }
    if (instructions.size() > MAX_INSTRUCTIONS) {
      throw new CubbyException(
          ErrorCode.TOO_LARGE,
          "A template has at most %d steps.".formatted(MAX_INSTRUCTIONS),
          "Join commands, or copy a folder in place of its files.");
    }
  }

  /** What its sandboxes run, given what those of its base do. */
  Blueprint.@Nullable Startup startupOver(Blueprint.@Nullable Startup inherited) {
    if (startCommand != null) {
      return new Blueprint.Startup(startCommand, readyCommand);
    }
    return inherited == null || readyCommand == null
        ? inherited
        : new Blueprint.Startup(inherited.command(), readyCommand);
  }
}
