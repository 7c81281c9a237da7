package dev.cubby.server.rest;

import dev.cubby.core.project.Keys;
import dev.cubby.sdk.ApiKey;
import dev.cubby.sdk.KeyList;
import dev.cubby.sdk.KeyRequest;
import java.util.List;

/** The routes of API keys. */
final class KeyRoutes {
  private KeyRoutes() {}

  static List<Route> of(Keys keys) {
    return List.of(
        Route.of(
                "POST /v1/keys",
                "createKey",
                "Make an API key. Its secret is returned this once. Needs the scope admin.")
            .body(KeyRequest.class)
            .returns(ApiKey.class, call -> keys.create(call.caller(), call.body(KeyRequest.class))),
        Route.of(
                "GET /v1/keys",
                "listKeys",
                "List the project's keys; for an owner, every project's.")
            .returns(KeyList.class, call -> keys.list(call.caller())),
        Route.of(
                "DELETE /v1/keys/{keyId}",
                "revokeKey",
                "Revoke a key, with effect from its next call.")
            .returns(ApiKey.class, call -> keys.revoke(call.caller(), call.path("keyId"))));
  }
}
