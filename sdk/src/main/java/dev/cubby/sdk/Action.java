package dev.cubby.sdk;

import dev.cubby.sdk.internal.Doc;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** One use of a sandbox's mouse or keyboard. */
public record Action(
    Type type,
    @Doc("Pixels from the screen's left edge. Clicks and scroll default to where the pointer is.")
        @Nullable Integer x,
    @Doc("Pixels from its top edge.") @Nullable Integer y,
    @Doc("For drag: where it ends.") @Nullable Integer toX,
    @Nullable Integer toY,
    @Doc(value = "For type: any text. A line break presses Enter.", verbatim = true)
        @Nullable String text,
    @Doc(
            "For key: one key or chord, such as Enter, Tab, Escape, ArrowDown, F5 or ctrl+a. For a"
                + " click, drag or scroll: keys to hold meanwhile, such as shift.")
        @Nullable String key,
    @Doc("For scroll (default down).") @Nullable Direction direction,
    @Doc("For scroll: notches of the wheel (default 3). For key: presses (default 1). At most 100.")
        @Nullable Integer count,
    @Doc("For wait: milliseconds (default 1,000).") @Nullable Integer ms) {

  /** What an action does. */
  public enum Type {
    CLICK,
    DOUBLE_CLICK,
    RIGHT_CLICK,
    MIDDLE_CLICK,
    MOVE,
    DRAG,
    SCROLL,
    TYPE,
    KEY,
    WAIT
  }

  /** Which way the view moves. */
  public enum Direction {
    UP,
    DOWN,
    LEFT,
    RIGHT
  }

  /** Any kind of click, or a move. */
  public static Action at(Type type, int x, int y) {
    return new Action(type, x, y, null, null, null, null, null, null, null);
  }

  public static Action click(int x, int y) {
    return at(Type.CLICK, x, y);
  }

  public static Action drag(int x, int y, int toX, int toY) {
    return new Action(Type.DRAG, x, y, toX, toY, null, null, null, null, null);
  }

  /** Scrolls whatever is under the pointer. */
  public static Action scroll(Direction direction, int notches) {
    return new Action(Type.SCROLL, null, null, null, null, null, null, direction, notches, null);
  }

  public static Action write(String text) {
    return new Action(Type.TYPE, null, null, null, null, text, null, null, null, null);
  }

  public static Action press(String key) {
    return new Action(Type.KEY, null, null, null, null, null, key, null, null, null);
  }

  public static Action pause(Duration time) {
    int ms = (int) Math.min(time.toMillis(), Integer.MAX_VALUE);
    return new Action(Type.WAIT, null, null, null, null, null, null, null, null, ms);
  }
}
