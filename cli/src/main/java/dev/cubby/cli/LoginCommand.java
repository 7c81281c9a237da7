package dev.cubby.cli;

import dev.cubby.cli.login.Authorizer;
import dev.cubby.cli.login.Login;
import dev.cubby.cli.login.SignIn;
import dev.cubby.sdk.CubbyClient;
import dev.cubby.sdk.CubbyException;
import dev.cubby.sdk.Project;
import dev.cubby.sdk.Scope;
import dev.cubby.sdk.internal.Json;
import java.io.IOException;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
    name = "login",
    description = {
      "Sign in to a server in your browser, in place of a key.",
      "Later commands use that server, unless you choose another."
    },
    footerHeading = "%nExamples:%n",
    footer = {
      "  cubby login --url https://cubby.example.com",
      "  cubby login --scope admin --no-browser"
    })
final class LoginCommand implements Callable<Integer> {
  @Mixin Connection connection = new Connection();

  @Option(
      names = "--scope",
      paramLabel = "SCOPE",
      description =
          "The most to ask for: read, write, admin or owner (default). You choose on the page.")
  Scope scope = Scope.OWNER;

  @Option(names = "--no-browser", description = "Only print the address to open.")
  boolean noBrowser;

  @Override
  public Integer call() throws IOException {
    String url = connection.server();
    CubbyClient.create(url, () -> "", Duration.ZERO).close(); // Checks the URL's form.
    Login login;
    try (SignIn signIn = new SignIn(url, scope)) {
      signIn.acceptPasted(
          () -> Output.remark("That is not the address of this sign-in. Copy all of it."));
      Output.remark(
          "Approve the sign-in at:\n\n  %s\n\nIf your browser is on another computer, it ends at an address that it cannot open. Paste that here."
              .formatted(signIn.page()));
      if (!noBrowser) {
        signIn.browse();
      }
      login = signIn.await();
    }
    Optional<Login> replaced = connection.logins().of(url);
    connection.logins().add(login);
    replaced.ifPresent(LoginCommand::revoke);
    try (CubbyClient cubby = CubbyClient.create(url, login.accessToken())) {
      Project project = cubby.projects().get();
      Output.line(
          Printable.line(
              "Signed in to %s: project %s, scope %s"
                  .formatted(login.url(), project.name(), Json.name(project.scope()))));
    }
    if (System.getenv("CUBBY_API_KEY") != null) {
      Output.remark("CUBBY_API_KEY is set, and is used instead until you unset it.");
    }
    return 0;
  }

  private static void revoke(Login forgotten) {
    try {
      new Authorizer(forgotten.url()).revoke(forgotten);
    } catch (CubbyException e) {
      Output.remark(
          "The old sign-in is forgotten here, but could not be revoked; do that in the dashboard's"
              + " Setup. "
              + e.getMessage());
    }
  }

  @Command(
      name = "logout",
      description = "Revoke and forget a sign-in.",
      footerHeading = "%nExamples:%n",
      footer = "  cubby logout")
  static final class Logout implements Callable<Integer> {
    @Mixin Connection connection = new Connection();

    @Override
    public Integer call() throws IOException {
      String url = connection.server();
      Login login =
          connection
              .logins()
              .of(url)
              .orElseThrow(() ->
                  CubbyException.notFound(
                      "You are not signed in to %s.".formatted(url),
                      "Choose the server with --url."));
      connection.logins().remove(login);
      revoke(login);
      Output.line(Printable.line("Signed out of " + login.url()));
      return 0;
    }
  }
}
