package dev.cubby.cli.local;

import static java.util.Objects.requireNonNullElse;

import dev.cubby.sdk.CubbyException;
import dev.cubby.sdk.ErrorCode;
import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileSystemException;
import java.nio.file.NoSuchFileException;

/** Explains failures of this computer's own files. */
public final class LocalFailures {
  private LocalFailures() {}

  /** The JDK leaves the reason out of its commonest exceptions, and gives only the path. */
  public static String reason(IOException failure) {
    return switch (failure) {
      case NoSuchFileException _ -> "no such file or folder";
      case AccessDeniedException _ -> "permission denied";
      case FileSystemException e -> requireNonNullElse(e.getReason(), e.getClass().getSimpleName());
      default -> requireNonNullElse(failure.getMessage(), failure.getClass().getSimpleName());
    };
  }

  public static CubbyException of(String attempt, IOException failure) {
    ErrorCode code =
        switch (failure) {
          case NoSuchFileException _ -> ErrorCode.NOT_FOUND;
          case AccessDeniedException _ -> ErrorCode.FORBIDDEN;
          default -> ErrorCode.UNAVAILABLE;
        };
    String where = failure instanceof FileSystemException e ? e.getFile() + ": " : "";
    return new CubbyException(
        code,
        "Cannot " + attempt + ": " + where + reason(failure) + ".",
        "Correct that, then try again.",
        failure);
  }
}
