package dev.cubby.server.e2b;

import java.util.List;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/** Refuses the parts of E2B that Cubby has not, and names what it has instead. */
final class Absent {
  static final String VOLUMES =
      "Cubby has no E2B volumes. A paused sandbox, a snapshot or a Cubby workspace keeps files.";

  private Absent() {}

  static List<Route<ApiCall>> routes() {
    return List.of(
        refusing("volumes", VOLUMES),
        refusing("secrets", "Cubby has no E2B secrets. Its own are set with: cubby secret set."));
  }

  /** Throws if an option was given. */
  static void refuse(@Nullable JsonNode option, String message) {
    if (option != null && !option.isNull() && !(option.isContainer() && option.isEmpty())) {
      throw Refusal.absent(message);
    }
  }

  private static Route<ApiCall> refusing(String subject, String message) {
    return Route.of(
        "\\w+ /" + subject + "(/.*)?",
        subject,
        _ -> {
          throw Refusal.absent(message);
        });
  }
}
