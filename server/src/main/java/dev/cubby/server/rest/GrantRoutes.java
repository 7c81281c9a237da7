package dev.cubby.server.rest;

import dev.cubby.core.oauth.Consent;
import dev.cubby.core.oauth.Consents;
import dev.cubby.core.oauth.OAuth;
import dev.cubby.sdk.Grant;
import dev.cubby.sdk.GrantList;
import dev.cubby.sdk.Scope;
import dev.cubby.sdk.internal.Doc;
import java.util.List;

/** The routes by which members approve apps, and take that back. */
final class GrantRoutes {
  private GrantRoutes() {}

  record ConsentRequest(@Doc("The query of the app's authorization request.") String query) {}

  record ConsentApproval(
      @Doc("The query of the app's authorization request.") String query,
      String project,
      Scope scope) {}

  record ConsentRedirect(@Doc("Where the browser goes next.") String url) {}

  static List<Route> of(OAuth oauth) {
    Consents consents = oauth.consents();
    return List.of(
        Route.of("POST /v1/session/consent/read", "readConsent", "Say what an app asks for.")
            .access(Route.Access.SESSION)
            .body(ConsentRequest.class)
            .returns(Consent.class, call -> consents.read(call.body(ConsentRequest.class).query())),
        Route.of("POST /v1/session/consent/approve", "approveConsent", "Let it act in one project.")
            .access(Route.Access.SESSION)
            .body(ConsentApproval.class)
            .returns(
                ConsentRedirect.class,
                call -> {
                  ConsentApproval chosen = call.body(ConsentApproval.class);
                  return new ConsentRedirect(
                      consents
                          .approve(call.session(), chosen.query(), chosen.project(), chosen.scope())
                          .toString());
                }),
        Route.of("POST /v1/session/consent/deny", "denyConsent", "Turn it down.")
            .access(Route.Access.SESSION)
            .body(ConsentRequest.class)
            .returns(
                ConsentRedirect.class,
                call ->
                    new ConsentRedirect(
                        consents.deny(call.body(ConsentRequest.class).query()).toString())),
        Route.of(
                "GET /v1/grants",
                "listGrants",
                "List the connected apps: an admin sees the project's, and other members their"
                    + " own.")
            .returns(GrantList.class, call -> oauth.grants().list(call.caller())),
        Route.of(
                "DELETE /v1/grants/{grantId}",
                "revokeGrant",
                "Disconnect an app, with effect from its next call.")
            .returns(
                Grant.class, call -> oauth.grants().revoke(call.caller(), call.path("grantId"))));
  }
}
