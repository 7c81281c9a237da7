package dev.cubby.sdk;

import dev.cubby.sdk.internal.Doc;
import org.jspecify.annotations.Nullable;

/** Opens one registry for one pull. Only that registry and its token service see it. */
public record RegistryLogin(
    @Nullable String username,
    @Doc("A password or an access token.") @Nullable String password,
    @Doc("A refresh token, in place of the other two.") @Nullable String identityToken) {
  public static RegistryLogin of(String username, String password) {
    return new RegistryLogin(username, password, null);
  }

  @Override
  public String toString() {
    return "RegistryLogin[" + username + "]";
  }
}
