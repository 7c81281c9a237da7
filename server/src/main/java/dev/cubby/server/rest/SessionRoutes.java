package dev.cubby.server.rest;

import dev.cubby.core.member.Invitations;
import dev.cubby.core.member.People;
import dev.cubby.core.member.SignIns;
import dev.cubby.core.member.SignedIn;
import dev.cubby.core.preview.Passes;
import dev.cubby.sdk.Invitation;
import dev.cubby.sdk.internal.Doc;
import java.io.IOException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The routes by which the dashboard signs people in and out. */
final class SessionRoutes {
  private SessionRoutes() {}

  record SignInRequest(String name, @Doc(value = "", verbatim = true) String password) {}

  record PasswordChange(
      @Doc(value = "", verbatim = true) String current,
      @Doc(value = "8 to 200 characters.", verbatim = true) String password) {}

  record About(
      @Doc("The id of a sandbox, takeover or report whose project is wanted.")
          @Nullable String about) {}

  record InvitationToken(@Doc("What follows # in the link.") String token) {}

  record JoinRequest(
      @Doc("What follows # in the link.") String token,
      @Doc("A new name, or that of a member. Not for a link that sets a password anew.")
          @Nullable String name,
      @Doc(
              value = "8 to 200 characters. Leave it out to join as the member who is signed in.",
              verbatim = true)
          @Nullable String password) {}

  record PreviewPassRequest(
      @Doc("The preview's key.") String preview, @Doc("The path to open in it.") String to) {}

  record PreviewPass(@Doc("Opens the preview in this browser.") String url) {}

  record SignedOut() {}

  static List<Route> of(People people, Passes passes) {
    SignIns signIns = people.signIns();
    return List.of(
        Route.of(
                "POST /v1/session",
                "signIn",
                "Sign in. It sets a cookie, and needs Cubby's own Origin.")
            .access(Route.Access.OPEN)
            .body(SignInRequest.class)
            .returns(
                SignedIn.class,
                call -> {
                  call.cookie().requireOrigin();
                  SignInRequest typed = call.body(SignInRequest.class);
                  return call.cookie()
                      .set(signIns.signIn(typed.name(), typed.password(), call.address()));
                }),
        Route.of(
                "GET /v1/session",
                "getSession",
                "Say who is signed in, and in which projects they are.")
            .access(Route.Access.SESSION)
            .query(About.class)
            .returns(
                SignedIn.class,
                call -> signIns.describe(call.session(), call.query(About.class).about())),
        Route.of("DELETE /v1/session", "signOut", "End this session.")
            .access(Route.Access.SESSION)
            .returns(
                SignedOut.class,
                call -> {
                  signIns.signOut(call.session());
                  call.cookie().clear();
                  return new SignedOut();
                }),
        Route.of(
                "POST /v1/session/password",
                "changePassword",
                "Change your password. It ends all your sessions, and begins a new one.")
            .access(Route.Access.SESSION)
            .body(PasswordChange.class)
            .returns(
                SignedIn.class,
                call -> {
                  PasswordChange typed = call.body(PasswordChange.class);
                  return call.cookie()
                      .set(
                          signIns.changePassword(
                              call.session(), typed.current(), typed.password(), call.address()));
                }),
        Route.of(
                "POST /v1/session/passes",
                "createPass",
                "Get into a preview that is limited to members.")
            .access(Route.Access.SESSION)
            .body(PreviewPassRequest.class)
            .returns(
                PreviewPass.class,
                call -> {
                  PreviewPassRequest wanted = call.body(PreviewPassRequest.class);
                  return new PreviewPass(
                      passes.issue(call.session(), wanted.preview(), wanted.to()));
                }),
        Route.of(
                "POST /v1/join/read",
                "readInvitation",
                "Say what an invitation's link is for, without using it.")
            .access(Route.Access.OPEN)
            .body(InvitationToken.class)
            .returns(
                Invitation.class,
                call -> people.invitations().read(call.body(InvitationToken.class).token())),
        Route.of("POST /v1/join", "acceptInvitation", "Use an invitation's link, and sign in.")
            .access(Route.Access.OPEN)
            .body(JoinRequest.class)
            .returns(SignedIn.class, call -> call.cookie().set(join(people.invitations(), call))));
  }

  private static SignIns.Begun join(Invitations invitations, Call call) throws IOException {
    call.cookie().requireOrigin();
    JoinRequest typed = call.body(JoinRequest.class);
    return typed.password() == null
        ? invitations.accept(typed.token(), call.session())
        : invitations.accept(typed.token(), typed.name(), typed.password(), call.address());
  }
}
