package dev.cubby.core.oauth;

import com.nimbusds.oauth2.sdk.OAuth2Error;
import dev.cubby.core.text.Texts;
import dev.cubby.sdk.Scope;
import dev.cubby.sdk.internal.Json;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Cubby's scopes in OAuth's words. Each includes those before it, so a list means its highest. */
public final class Scopes {
  public static final List<Scope> ALL = List.of(Scope.READ, Scope.WRITE, Scope.ADMIN, Scope.OWNER);

  /** Every grant has a refresh token, so this asks for nothing more. */
  private static final String OFFLINE = "offline_access";

  private Scopes() {}

  public static List<String> upTo(Scope highest) {
    return ALL.stream().filter(each -> each.compareTo(highest) <= 0).map(Json::name).toList();
  }

  /** Empty if nothing in particular was asked for. */
  static Optional<Scope> highest(com.nimbusds.oauth2.sdk.@Nullable Scope asked) {
    return (asked == null ? List.<String>of() : asked.toStringList())
        .stream()
            .filter(name -> !name.equals(OFFLINE))
            .map(name ->
                ALL.stream()
                    .filter(each -> Json.name(each).equalsIgnoreCase(name))
                    .findFirst()
                    .orElseThrow(() ->
                        new Refused(
                            OAuth2Error.INVALID_SCOPE,
                            "There is no scope %s. Ask for read, write, admin or owner."
                                .formatted(Texts.abbreviate(name, 60)))))
            .max(Comparator.naturalOrder());
  }
}
