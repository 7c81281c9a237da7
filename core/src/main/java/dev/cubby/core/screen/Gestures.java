package dev.cubby.core.screen;

import static java.util.Objects.requireNonNullElse;

import dev.cubby.core.text.Texts;
import dev.cubby.sdk.Action;
import dev.cubby.sdk.CubbyException;
import dev.cubby.sdk.ErrorCode;
import dev.cubby.sdk.Shot;
import dev.cubby.sdk.internal.Json;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Checked actions, each as the commands that do it. No shell reads a caller's text.
 *
 * @param summary for the timeline, without what is typed: that may be a password
 */
record Gestures(List<List<List<String>>> commands, String summary) {
  /** Undoes what a command that was cut short may have left behind. */
  static final List<List<String>> RELEASE =
      List.of(
          List.of("bash", "-c", "xdotool mouseup 1 keyup {10..255}"),
          Typing.giveBack(Integer.MAX_VALUE));

  private static final int MAX_ACTIONS = 50;
  private static final int MAX_CHARACTERS = 2000;
  private static final int MAX_WAIT_MS = 15_000;
  private static final int DRAG_STEPS = 8;

  /** Needs no screen, so that a call that asks too much wakes no sandbox and starts no display. */
  static void checkLimits(List<Action> actions) {
    if (actions.isEmpty() || actions.size() > MAX_ACTIONS) {
      throw CubbyException.invalid(
          "A call takes 1 to %d actions, and this has %d.".formatted(MAX_ACTIONS, actions.size()),
          "Pass a list such as [{\"type\": \"click\", \"x\": 100, \"y\": 200}].");
    }
    if (actions.stream().mapToLong(Gestures::characters).sum() > MAX_CHARACTERS
        || actions.stream().mapToLong(Gestures::waitMs).sum() > MAX_WAIT_MS) {
      throw new CubbyException(
          ErrorCode.TOO_LARGE,
          "One call may type %,d characters and wait %d s in all."
              .formatted(MAX_CHARACTERS, MAX_WAIT_MS / 1000),
          "Make several calls.");
    }
    var _ =
        each(
            actions,
            action ->
                action.type() == Action.Type.KEY || action.type() == Action.Type.SCROLL
                    ? count(action, 1)
                    : 1);
  }

  /**
   * Throws, naming the action, unless all of them can be done on a screen of this size. They have
   * passed {@link #checkLimits}.
   */
  static Gestures of(List<Action> actions, Size screen) {
    return new Gestures(
        each(actions, action -> command(action, screen)),
        actions.stream().map(Gestures::describe).collect(Collectors.joining(", ")));
  }

  private static <T> List<T> each(List<Action> actions, Function<Action, T> reader) {
    List<T> read = new ArrayList<>();
    for (Action action : actions) {
      try {
        read.add(reader.apply(action));
      } catch (CubbyException e) {
        throw new CubbyException(
            e.code(),
            "Action %d (%s): %s Nothing was done."
                .formatted(read.size() + 1, Json.name(action.type()), e.getMessage()),
            e.next());
      }
    }
    return read;
  }

  private static List<List<String>> command(Action action, Size screen) {
    return switch (action.type()) {
      case CLICK -> withPointer(action, screen, "click 1");
      case DOUBLE_CLICK -> withPointer(action, screen, "click --repeat 2 --delay 60 1");
      case MIDDLE_CLICK -> withPointer(action, screen, "click 2");
      case RIGHT_CLICK -> withPointer(action, screen, "click 3");
      case MOVE -> words(moveTo(point(action.x(), action.y(), "x and y", screen)));
      case DRAG -> withPointer(action, screen, drag(action, screen));
      case SCROLL ->
          withPointer(
              action,
              screen,
              "click --repeat %s --delay 20 %s".formatted(count(action, 3), wheel(action)));
      case KEY ->
          words(
              "key --repeat %s --delay 20 %s"
                  .formatted(
                      count(action, 1),
                      String.join("+", KeyNames.chord(required(action.key(), "key")))));
      case TYPE -> Typing.commands(required(action.text(), "text"));
      case WAIT -> words("sleep " + waitMs(action) / 1000.0);
    };
  }

  private static List<List<String>> withPointer(Action action, Size screen, String gesture) {
    String move =
        action.x() == null && action.y() == null
            ? ""
            : moveTo(point(action.x(), action.y(), "x and y", screen)) + " ";
    String held = action.key() == null ? null : String.join("+", KeyNames.chord(action.key()));
    return words(
        move + (held == null ? gesture : "keydown %s %s keyup %s".formatted(held, gesture, held)));
  }

  /** In steps, since many programs take a jump for no drag at all. */
  private static String drag(Action action, Size screen) {
    Shot.Point from = point(action.x(), action.y(), "x and y", screen);
    Shot.Point to = point(action.toX(), action.toY(), "toX and toY", screen);
    return IntStream.rangeClosed(1, DRAG_STEPS)
        .mapToObj(step ->
            moveTo(
                new Shot.Point(
                    from.x() + (to.x() - from.x()) * step / DRAG_STEPS,
                    from.y() + (to.y() - from.y()) * step / DRAG_STEPS)))
        .collect(Collectors.joining(" ", "mousedown 1 sleep 0.1 ", " sleep 0.1 mouseup 1"));
  }

  private static String moveTo(Shot.Point point) {
    return "mousemove %s %s sleep 0.03".formatted(point.x(), point.y());
  }

  private static Shot.Point point(
      @Nullable Integer x, @Nullable Integer y, String fields, Size screen) {
    if (x == null || y == null) {
      throw CubbyException.invalid(
          "It needs both %s.".formatted(fields), "Take them from a picture of the screen.");
    }
    if (x < 0 || y < 0 || x >= screen.width() || y >= screen.height()) {
      throw CubbyException.invalid(
          "%d,%d is not on the screen, which is %s.".formatted(x, y, screen),
          "Count pixels from its top left corner, or scroll first.");
    }
    return new Shot.Point(x, y);
  }

  private static int wheel(Action action) {
    return switch (requireNonNullElse(action.direction(), Action.Direction.DOWN)) {
      case UP -> 4;
      case DOWN -> 5;
      case LEFT -> 6;
      case RIGHT -> 7;
    };
  }

  private static int count(Action action, int standard) {
    int count = requireNonNullElse(action.count(), standard);
    if (count < 1 || count > 100) {
      throw CubbyException.invalid("count cannot be %d.".formatted(count), "Pass 1 to 100.");
    }
    return count;
  }

  private static long waitMs(Action action) {
    int ms = action.type() == Action.Type.WAIT ? requireNonNullElse(action.ms(), 1000) : 0;
    if (ms < 0) {
      throw CubbyException.invalid("ms is negative.", "Pass 0 to %d.".formatted(MAX_WAIT_MS));
    }
    return ms;
  }

  private static int characters(Action action) {
    String text = action.type() == Action.Type.TYPE ? requireNonNullElse(action.text(), "") : "";
    return text.codePointCount(0, text.length());
  }

  private static String required(@Nullable String value, String field) {
    if (value == null || value.isEmpty()) {
      throw CubbyException.invalid(
          "It needs %s.".formatted(field), "Pass %s, or leave the action out.".formatted(field));
    }
    return value;
  }

  private static List<List<String>> words(String line) {
    return List.of(List.of(("xdotool " + line).split(" ", -1)));
  }

  private static String describe(Action action) {
    return switch (action.type()) {
      case TYPE -> "type " + Texts.count(characters(action), "character");
      case KEY -> "key " + action.key();
      case CLICK, DOUBLE_CLICK, RIGHT_CLICK, MIDDLE_CLICK, MOVE, DRAG, SCROLL, WAIT ->
          Json.name(action.type())
              + (action.x() == null ? "" : " " + action.x() + "," + action.y());
    };
  }
}
