package dev.cubby.core.e2b;

import dev.cubby.core.call.Context;
import dev.cubby.core.preview.Preview;
import dev.cubby.core.project.ProjectTable;
import dev.cubby.core.service.ServiceRow;
import dev.cubby.sdk.CubbyException;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Opens a sandbox's ports as previews. Knowing its id is enough, unless its creator said otherwise
 * or the project limits previews to members: then it takes the traffic token.
 */
public final class Traffic {
  private static final Pattern LABEL = Pattern.compile("(\\d{1,5})-(i\\w{26})");
  private static final int HIGHEST_PORT = 65_535;

  private final Context context;
  private final E2bTokens tokens;
  private final Timeouts timeouts;

  /** One port of one sandbox. */
  public record Target(String id, int port) {
    /** Reads the first label of a host name, as the SDKs' {@code getHost} writes it. */
    public static Optional<Target> of(String label) {
      Matcher parts = LABEL.matcher(label);
      return parts.matches()
          ? Optional.of(new Target(parts.group(2), Integer.parseInt(parts.group(1))))
              .filter(target -> target.port() >= 1 && target.port() <= HIGHEST_PORT)
          : Optional.empty();
    }
  }

  Traffic(Context context, E2bTokens tokens, Timeouts timeouts) {
    this.context = context;
    this.tokens = tokens;
    this.timeouts = timeouts;
  }

  /**
   * Throws as {@link E2bTokens} does.
   *
   * @param origin as the caller has it
   */
  public Preview open(
      Target target, String origin, boolean underLocalhost, @Nullable String token) {
    E2bSandbox admitted = admit(target, token);
    E2bSandbox sandbox = timeouts.awake(admitted.cubby(), admitted);
    String mask = sandbox.terms().network().hostFor(target.port());
    return Preview.kept(
        ServiceRow.ofPort(sandbox.row(), target.port(), mask != null),
        mask == null ? origin : "http://" + mask,
        underLocalhost,
        () -> stillAdmits(target, token));
  }

  private E2bSandbox admit(Target target, @Nullable String token) {
    E2bSandbox sandbox =
        context
            .store()
            .read(db -> E2bTable.find(db, target.id()))
            .filter(found -> !found.row().isOver())
            .orElseThrow(Timeouts::gone);
    if (!sandbox.terms().network().isPublic()
        || context.store().read(db -> ProjectTable.limitsPreviews(db, sandbox.row().project()))) {
      var _ = tokens.check(target.id(), token, E2bTokens.Tokens::traffic);
    }
    return sandbox;
  }

  private boolean stillAdmits(Target target, @Nullable String token) {
    try {
      return !admit(target, token).isPaused();
    } catch (CubbyException refusal) {
      return false;
    }
  }
}
