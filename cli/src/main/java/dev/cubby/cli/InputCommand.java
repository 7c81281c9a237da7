package dev.cubby.cli;

import dev.cubby.core.text.Texts;
import dev.cubby.sdk.Action;
import dev.cubby.sdk.CubbyClient;
import dev.cubby.sdk.CubbyException;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

@Command(
    name = "input",
    description = {
      "Use a sandbox's mouse and keyboard, and print a link to a picture of its screen afterwards.",
      "An action is click:X,Y (also double_click, right_click, middle_click, move), drag:X,Y,X,Y,"
          + " scroll:up|down|left|right[,NOTCHES], type:TEXT, key:CHORD or wait:MILLISECONDS."
    },
    footer = "  cubby input dev click:300,200 'type:hello there' key:Enter -o after.png")
final class InputCommand extends ClientCommand {
  private static final Pattern ACTION = Pattern.compile("(?s)([\\w-]+):(.+)");

  @Mixin SandboxArgument sandbox = new SandboxArgument();

  @Parameters(
      index = "1..*",
      arity = "1..*",
      paramLabel = "ACTION",
      description = "What to do, in order.")
  List<String> actions = new ArrayList<>();

  @Mixin ShotOutput output = new ShotOutput();

  @Override
  int run(CubbyClient cubby) throws IOException {
    return output.show(
        cubby,
        sandbox
            .in(cubby)
            .screen()
            .input(actions.stream().map(InputCommand::parse).toArray(Action[]::new)));
  }

  private static Action parse(String typed) {
    Matcher action = ACTION.matcher(typed);
    try {
      if (action.matches()) {
        return parse(constant(Action.Type.class, action.group(1)), action.group(2));
      }
    } catch (IllegalArgumentException _) {
      // Refused below.
    }
    throw CubbyException.invalid(
        "\"%s\" is not an action.".formatted(Texts.abbreviate(typed, 60)),
        "Write it like click:300,200 or type:hello. cubby input --help lists them.");
  }

  private static Action parse(Action.Type type, String rest) {
    List<String> parts = List.of(rest.split(",", -1));
    return switch (type) {
      case TYPE -> Action.write(rest);
      case KEY -> Action.press(rest);
      case WAIT -> Action.pause(Duration.ofMillis(numbers(parts, 1)[0]));
      case SCROLL ->
          Action.scroll(
              constant(Action.Direction.class, parts.getFirst()),
              parts.size() == 1 ? 3 : numbers(parts.subList(1, parts.size()), 1)[0]);
      case DRAG -> {
        int[] at = numbers(parts, 4);
        yield Action.drag(at[0], at[1], at[2], at[3]);
      }
      case CLICK, DOUBLE_CLICK, RIGHT_CLICK, MIDDLE_CLICK, MOVE -> {
        int[] at = numbers(parts, 2);
        yield Action.at(type, at[0], at[1]);
      }
    };
  }

  private static int[] numbers(List<String> parts, int count) {
    if (parts.size() != count) {
      throw new IllegalArgumentException();
    }
    return parts.stream().map(String::strip).mapToInt(Integer::parseInt).toArray();
  }

  private static <T extends Enum<T>> T constant(Class<T> type, String typed) {
    return Enum.valueOf(type, typed.strip().replace('-', '_').toUpperCase(Locale.ROOT));
  }
}
