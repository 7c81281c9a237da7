package dev.cubby.core.screen;

import dev.cubby.core.text.Texts;
import dev.cubby.sdk.CubbyException;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/** Reads the names by which people and models call keys, and gives those that X has for them. */
final class KeyNames {
  private static final Map<String, String> KEYSYMS = keysyms();

  private KeyNames() {}

  /** The keys of a chord such as {@code Ctrl+Shift+T}, in the order in which they go down. */
  static List<String> chord(String typed) {
    List<String> names =
        Pattern.compile("(?<=[^+\\s])\\s*\\+\\s*(?=\\S)").splitAsStream(typed.strip()).toList();
    if (names.size() > 5) {
      throw CubbyException.invalid(
          "A chord has at most 5 keys.", "Press the others in actions of their own.");
    }
    return names.stream().map(name -> keysym(name, names.size() > 1)).toList();
  }

  /** In a chord, a capital letter only names its key; X would add Shift. */
  private static String keysym(String name, boolean inChord) {
    if (name.codePointCount(0, name.length()) == 1
        && !Character.isISOControl(name.codePointAt(0))) {
      int character = name.codePointAt(0);
      return Typing.keysym(inChord ? Character.toLowerCase(character) : character);
    }
    String known = KEYSYMS.get(name.toLowerCase(Locale.ROOT).replaceAll("[_ ]", ""));
    if (known == null) {
      throw CubbyException.invalid(
          "There is no key \"%s\".".formatted(Texts.abbreviate(name, 40)),
          "Pass a character; Enter, Tab, Escape, Backspace, Delete, Space, Home, End, PageUp,"
              + " PageDown, ArrowUp and its like, or F1 to F12; or a chord with ctrl, shift, alt or"
              + " meta, such as ctrl+a. For text, use type.");
    }
    return known;
  }

  private static Map<String, String> keysyms() {
    Map<String, String> all = new HashMap<>();
    // Each line has X's name, and then any others.
    """
    Return enter
    Escape esc
    BackSpace
    Delete del
    Insert
    Tab
    space spacebar
    Home
    End
    Page_Up pgup prior
    Page_Down pgdn next
    Up arrowup
    Down arrowdown
    Left arrowleft
    Right arrowright
    Control_L ctrl control
    Shift_L shift
    Alt_L alt option
    Super_L super meta cmd command win
    Caps_Lock
    Menu contextmenu
    plus
    minus
    equal
    comma
    period
    slash
    """
        .lines()
        .map(line -> List.of(line.split(" ", -1)))
        .forEach(names ->
            names.forEach(
                name -> all.put(name.toLowerCase(Locale.ROOT).replace("_", ""), names.getFirst())));
    IntStream.rangeClosed(1, 12).forEach(number -> all.put("f" + number, "F" + number));
    return Map.copyOf(all);
  }
}
