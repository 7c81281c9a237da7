package dev.cubby.cli.agent;

import dev.cubby.sdk.CubbyException;
import dev.cubby.sdk.ErrorCode;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What a session was started with. It holds no key.
 *
 * @param variables the driver's saved ones, as far as they were set
 * @param server the option that chooses Cubby's server
 * @param usesKey whether CUBBY_API_KEY was the credential
 */
public record Setup(
    int format,
    String conversation,
    Provider provider,
    String cli,
    String cwd,
    @Nullable String model,
    Permissions permissions,
    boolean acceptsGuests,
    Map<String, String> variables,
    List<String> server,
    boolean usesKey) {
  public static final int FORMAT = 1;

  /** Names the variable that is missing from an environment in which turns are to run. */
  void requireKeys(Map<String, String> environment) {
    List<String> names = provider.driver().keyVariables();
    if (Environments.key(environment, names).isEmpty()) {
      throw missing(String.join(" or ", names), provider.label());
    }
    if (usesKey && Environments.key(environment, List.of(Environments.CUBBY_KEY)).isEmpty()) {
      throw missing(Environments.CUBBY_KEY, "this session");
    }
  }

  private static CubbyException missing(String name, String user) {
    return new CubbyException(
        ErrorCode.UNAUTHENTICATED,
        "%s is not set, and %s needs it.".formatted(name, user),
        "Export it in this shell, and run this again. Keys are never saved.");
  }
}
