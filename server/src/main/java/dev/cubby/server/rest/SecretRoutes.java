package dev.cubby.server.rest;

import dev.cubby.core.secret.ProjectSecrets;
import dev.cubby.sdk.InjectRequest;
import dev.cubby.sdk.Removal;
import dev.cubby.sdk.SecretList;
import dev.cubby.sdk.SecretRequest;
import dev.cubby.server.rest.SandboxRoutes.DryRun;
import java.util.List;

/** The routes of secrets. */
final class SecretRoutes {
  private SecretRoutes() {}

  static List<Route> of(ProjectSecrets secrets) {
    return List.of(
        Route.of(
                "GET /v1/secrets",
                "listSecrets",
                "List the project's secrets, without their values.")
            .returns(SecretList.class, call -> secrets.list(call.caller())),
        Route.of(
                "POST /v1/secrets",
                "setSecrets",
                "Make or replace one secret, or those of a .env file. Needs the scope admin.")
            .body(SecretRequest.class)
            .returns(
                SecretList.class,
                call -> secrets.set(call.caller(), call.body(SecretRequest.class))),
        Route.of(
                "DELETE /v1/secrets/{secret}",
                "deleteSecret",
                "Delete a secret. Needs the scope admin.")
            .query(DryRun.class)
            .returns(
                Removal.class,
                call ->
                    secrets.delete(
                        call.caller(), call.path("secret"), call.query(DryRun.class).isSet())),
        Route.of(
                "GET /v1/sandboxes/{id}/secrets",
                "listSandboxSecrets",
                "List the project's secrets, saying which of them a sandbox has.")
            .returns(SecretList.class, call -> secrets.of(call.caller(), call.sandbox())),
        Route.of(
                "POST /v1/sandboxes/{id}/secrets",
                "injectSecrets",
                "Give secrets to a sandbox's later commands.")
            .body(InjectRequest.class)
            .returns(
                SecretList.class,
                call ->
                    secrets.inject(
                        call.caller(), call.sandbox(), call.body(InjectRequest.class).names())));
  }
}
