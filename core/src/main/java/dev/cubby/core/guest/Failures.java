package dev.cubby.core.guest;

import dev.cubby.core.text.Texts;
import dev.cubby.sdk.CubbyException;
import dev.cubby.sdk.ErrorCode;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** Puts the guest's refusals and silences into words. */
final class Failures {
  private static final int UNSUPPORTED = 1;
  private static final int EXHAUSTED = 2;
  private static final int NO_COMMAND = 3;
  private static final int NO_USER = 4;
  private static final int NO_DIRECTORY = 5;
  private static final int NOT_READING = 6;
  private static final int NO_PATH = 7;
  private static final int FORBIDDEN = 8;
  private static final int NOT_A_FILE = 9;
  private static final int NOT_A_FOLDER = 10;
  private static final int DISK_FULL = 11;
  private static final int LEAVES_FOLDER = 12;
  private static final int BAD_PATH = 13;
  private static final int CANNOT_WATCH = 14;

  private static final int MAX_DETAIL_BYTES = 200;
  private static final int MAX_QUOTED_LENGTH = 300;

  /** What a request was about; a part that does not apply is empty. */
  record Subject(String user, String path) {
    static final Subject NONE = new Subject("", "");
  }

  private Failures() {}

  static CubbyException unanswered(String why, @Nullable Throwable cause) {
    return new CubbyException(
        ErrorCode.UNAVAILABLE,
        "The sandbox did not answer: " + why + ".",
        "Check the sandbox's status, and whether the call took effect, before you repeat it.",
        cause);
  }

  static CubbyException breach(String how) {
    return new CubbyException(
        ErrorCode.UNAVAILABLE,
        "The sandbox gave a broken answer: " + how + ".",
        "Try again; if it happens again, stop this sandbox and start another.");
  }

  static void require(boolean condition, String otherwise) {
    if (!condition) {
      throw breach(otherwise);
    }
  }

  /** Text from a sandbox or an archive, made fit for one line of a message. */
  static String quotable(String text) {
    return Texts.abbreviate(text, MAX_QUOTED_LENGTH).replaceAll("\\p{Cc}", "?");
  }

  /** The cause of a refusal for want of room. */
  static final class DiskFull extends IOException {
    private static final long serialVersionUID = 1;
  }

  /** The cause of a refusal for want of a user. */
  static final class NoUser extends IOException {
    private static final long serialVersionUID = 1;
  }

  static CubbyException refusal(Frame frame, Subject subject) {
    int reason = frame.u8();
    String named = frame.text(Protocol.MAX_PATH_BYTES + 1);
    String detail = quotable(frame.text(MAX_DETAIL_BYTES));
    String path = quotable(named.isEmpty() ? subject.path() : named);
    String user = quotable(subject.user());
    return switch (reason) {
      case UNSUPPORTED ->
          new CubbyException(
              ErrorCode.CONFLICT,
              "This sandbox was started by a version of Cubby that cannot do that (%s)."
                  .formatted(detail),
              "Start a new sandbox.");
      case EXHAUSTED ->
          new CubbyException(
              ErrorCode.NO_CAPACITY,
              "The sandbox is out of processes, memory or terminals (%s).".formatted(detail),
              "List its processes and stop some, then try again.");
      case NO_COMMAND ->
          CubbyException.notFound(
              "The sandbox does not know that command.", "List its processes to see which it has.");
      case NO_USER ->
          new CubbyException(
              ErrorCode.INVALID,
              "The sandbox has no user or group '%s'.".formatted(user),
              "Use root, a name from its /etc/passwd, or a uid below 65535.",
              new NoUser());
      case NO_DIRECTORY ->
          CubbyException.invalid(
              "Nothing ran, as the directory %s cannot be entered: %s.".formatted(path, detail),
              "Create the directory first, or pass another cwd.");
      case NOT_READING ->
          new CubbyException(
              ErrorCode.CONFLICT,
              "The command is not reading its input; it may have been given a part of this.",
              "Read its output to see what it is waiting for.");
      default -> fileRefusal(reason, user, path, detail);
    };
  }

  private static CubbyException fileRefusal(int reason, String user, String path, String detail) {
    return switch (reason) {
      case NO_PATH ->
          CubbyException.notFound(
              path + " does not exist.", "List the folder above it to see what is there.");
      case FORBIDDEN ->
          new CubbyException(
              ErrorCode.FORBIDDEN,
              "User %s may not do that with %s: %s.".formatted(user, path, detail),
              "Choose another path, or change the permissions with a command first.");
      case NOT_A_FILE ->
          CubbyException.invalid(
              "%s is not a regular file: %s.".formatted(path, detail),
              "Name a file, or use a command for this path.");
      case NOT_A_FOLDER ->
          CubbyException.invalid(
              path + ", or a part of that path, is not a folder.",
              "Read it if it is a file, or list the folder above it to see what it is.");
      case DISK_FULL ->
          new CubbyException(
              ErrorCode.TOO_LARGE,
              "The sandbox's disk has no room for %s: %s.".formatted(path, detail),
              "Delete files in the sandbox, then try again.",
              new DiskFull());
      case LEAVES_FOLDER ->
          CubbyException.invalid(
              "The archive writes through %s, a link that leaves the folder.".formatted(path),
              "Remove the link, or unpack those files into the place it leads to.");
      case BAD_PATH ->
          CubbyException.invalid(
              "%s cannot be used: %s.".formatted(path, detail), "Check the path with a command.");
      case CANNOT_WATCH ->
          new CubbyException(
              ErrorCode.CONFLICT,
              "%s cannot be watched: %s.".formatted(path, detail),
              "Stop other watches, or watch a smaller folder. List it to see its present state.");
      default -> breach("it refused for the unknown reason " + reason);
    };
  }
}
