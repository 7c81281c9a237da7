package dev.cubby.core.text;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.charset.StandardCharsets;

/** Turns what a program wrote for a terminal into the plain text that a reader would have seen. */
public final class TerminalText {
  /** How far back {@link #boundary} looks for the start of an escape sequence. */
  public static final int LOOK_BACK = 512;

  private static final char ESCAPE = 0x1B;
  private static final char BELL = 0x07;
  private static final int UNFINISHED = -1;

  private TerminalText() {}

  /** Drops escape sequences and control characters, and keeps the last drawing of each line. */
  public static String clean(byte[] bytes, int from, int to) {
    String raw = new String(bytes, from, to - from, UTF_8);
    StringBuilder text = new StringBuilder(raw.length());
    int lineStart = 0;
    boolean returned = false; // The cursor is at the line's start, so more text replaces the line.
    int at = 0;
    while (at < raw.length()) {
      char c = raw.charAt(at);
      int next = c == ESCAPE ? sequenceEnd(raw, at) : at + 1;
      if (next == UNFINISHED) {
        break;
      }
      if (c == ESCAPE) {
        switch (raw.substring(at + 1, next)) {
          case "[G", "[0G", "[1G" -> returned = true;
          case "[2K" -> text.setLength(lineStart);
          case "[K", "[0K" -> text.setLength(returned ? lineStart : text.length());
          default -> {}
        }
      } else if (c == '\r') {
        returned = true;
      } else if (c == '\n') {
        lineStart = text.append(c).length();
        returned = false;
      } else if (c == '\b' && text.length() > lineStart) {
        text.setLength(text.offsetByCodePoints(text.length(), -1));
      } else if (c == '\t' || !Character.isISOControl(c)) {
        text.setLength(returned ? lineStart : text.length());
        text.append(c);
        returned = false;
      }
      at = next;
    }
    return text.toString();
  }

  /** The last place at or before {@code end} that is inside no character or escape sequence. */
  public static int boundary(byte[] bytes, int end) {
    int from = Math.max(0, end - LOOK_BACK);
    String window = new String(bytes, from, end - from, StandardCharsets.ISO_8859_1);
    for (int at = window.indexOf(ESCAPE); at >= 0; ) {
      int next = sequenceEnd(window, at);
      if (next == UNFINISHED) {
        return from + at;
      }
      at = window.indexOf(ESCAPE, next);
    }
    return Utf8.boundary(bytes, end);
  }

  /** Where the ECMA-48 sequence at {@code start} ends. A broken one ends where it breaks. */
  private static int sequenceEnd(String text, int start) {
    if (start + 1 == text.length()) {
      return UNFINISHED;
    }
    char kind = text.charAt(start + 1);
    if ("]PX^_".indexOf(kind) >= 0) {
      return stringEnd(text, start + 2);
    }
    char lastMiddle = kind == '[' ? '?' : '/';
    for (int at = start + (kind == '[' ? 2 : 1); at < text.length(); at++) {
      char c = text.charAt(at);
      if (c < ' ' || c > '~') {
        return at;
      }
      if (c > lastMiddle) {
        return at + 1;
      }
    }
    return UNFINISHED;
  }

  /**
   * Titles and links run to a terminator. Stopping at a line's end too keeps junk from eating all.
   */
  private static int stringEnd(String text, int from) {
    for (int at = from; at < text.length(); at++) {
      char c = text.charAt(at);
      if (c == BELL || c == '\n' || c == ESCAPE) {
        return at; // Each terminator is then read, and dropped or kept, by itself.
      }
    }
    return UNFINISHED;
  }
}
