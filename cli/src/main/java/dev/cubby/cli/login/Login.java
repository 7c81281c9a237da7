package dev.cubby.cli.login;

import java.time.Instant;

/** The tokens of one sign-in. {@code refreshAt} is a while before the access token expires. */
public record Login(
    String url, String clientId, String accessToken, String refreshToken, Instant refreshAt) {
  @Override
  public String toString() {
    return "a sign-in to " + url;
  }
}
