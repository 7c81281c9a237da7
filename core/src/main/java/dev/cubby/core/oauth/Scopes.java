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
    return known(asked).stream().max(Comparator.naturalOrder());
  }

  /** A client may repeat the list that it first asked for, though it was given less. */
  static Scope within(Scope approved, com.nimbusds.oauth2.sdk.@Nullable Scope asked) {
    List<Scope> known = known(asked);
    if (known.isEmpty()) {
      return approved;
    }
    return known.stream()
        .filter(each -> each.compareTo(approved) <= 0)
        .max(Comparator.naturalOrder())
        .orElseThrow(() ->
            new Refused(
                OAuth2Error.INVALID_SCOPE,
                "Only the scope %s was approved.".formatted(Json.name(approved))));
  }

  /** Names such as openid, which clients add unasked, are left out (RFC 6749, section 3.3). */
  private static List<Scope> known(com.nimbusds.oauth2.sdk.@Nullable Scope asked) {
    if (asked == null) {
      return List.of();
    }
    List<String> names =
        asked.toStringList().stream().filter(name -> !name.equals(OFFLINE)).toList();
    List<Scope> known =
        ALL.stream()
            .filter(each -> names.stream().anyMatch(Json.name(each)::equalsIgnoreCase))
            .toList();
    if (known.isEmpty() && !names.isEmpty()) {
      throw new Refused(
          OAuth2Error.INVALID_SCOPE,
          "There is no scope %s. Ask for read, write, admin or owner."
              .formatted(Texts.abbreviate(names.getFirst(), 60)));
    }
    return known;
  }
}
