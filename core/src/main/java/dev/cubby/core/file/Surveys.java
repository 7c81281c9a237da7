package dev.cubby.core.file;

import static java.util.Objects.requireNonNullElse;

import dev.cubby.core.call.Context;
import dev.cubby.core.guest.Allowance;
import dev.cubby.core.guest.GuestTrees;
import dev.cubby.core.id.DiskId;
import dev.cubby.core.settings.Settings;
import dev.cubby.sdk.CubbyException;
import dev.cubby.sdk.ErrorCode;
import dev.cubby.sdk.Survey;
import dev.cubby.sdk.SurveyRequest;
import java.time.Duration;
import java.util.List;
import java.util.Objects;

/** The limits of listing a whole tree. */
final class Surveys {
  private static final int MAX_ENTRIES = 100_000;
  private static final int MAX_PATTERNS = 256;
  private static final Duration MAX_TIME = Duration.ofMinutes(1);

  private Surveys() {}

  /** Needs no sandbox, so that a faulty request wakes none. */
  static void check(SurveyRequest request) {
    List<String> leftOut = requireNonNullElse(request.excludeGlobs(), List.of());
    String only = requireNonNullElse(request.only(), "");
    if (leftOut.size() > MAX_PATTERNS) {
      throw CubbyException.invalid(
          "excludeGlobs has more than %d patterns.".formatted(MAX_PATTERNS),
          "Use fewer, with wildcards.");
    }
    if (only.contains("/") || only.matches("\\.\\.?")) {
      throw CubbyException.invalid("only is not the name of a child.", "Put its folder in path.");
    }
  }

  /** The request has passed {@link #check}. */
  static Survey take(
      Context context, DiskId disk, GuestTrees trees, String folder, SurveyRequest request) {
    List<String> leftOut = requireNonNullElse(request.excludeGlobs(), List.of());
    String only = requireNonNullElse(request.only(), "");
    Allowance allowance =
        new Allowance(MAX_ENTRIES, context.settings().get(Settings.TRANSFER), MAX_TIME);
    try {
      return new Survey(
          disk.value(),
          folder,
          context.now(),
          true,
          trees.survey(folder, only, leftOut, Objects.equals(request.digests(), true), allowance));
    } catch (CubbyException e) {
      if (e.code() != ErrorCode.NOT_FOUND) {
        throw e;
      }
      return new Survey(disk.value(), folder, context.now(), false, List.of());
    }
  }
}
