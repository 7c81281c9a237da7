package dev.cubby.core.member;

import dev.cubby.core.id.Ids;
import dev.cubby.core.id.Secrets;

/**
 * What a signed-in browser shows. Browsers send a cookie to every port of a host, also to one that
 * a sandbox exposes; so a session's secret has two halves, and is worth nothing without the one
 * that only the dashboard's own origin can read.
 *
 * @param cookie kept from scripts
 * @param proof kept from other origins
 */
public record Credential(String cookie, String proof) {
  static Credential random() {
    return new Credential(Ids.randomText(40), Ids.randomText(40));
  }

  public String hash() {
    return Secrets.hash(cookie + " " + proof);
  }
}
