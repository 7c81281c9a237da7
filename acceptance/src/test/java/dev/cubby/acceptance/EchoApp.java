package dev.cubby.acceptance;

import static org.assertj.core.api.Assertions.assertThat;

import dev.cubby.sdk.ExecRequest;
import dev.cubby.sdk.SandboxClient;
import dev.cubby.sdk.Service;
import dev.cubby.sdk.ServiceList;
import dev.cubby.sdk.ServiceRequest;

/** The server in {@code acceptance/apps/echo.mjs}. */
final class EchoApp {
  private EchoApp() {}

  static void copyTo(SandboxClient sandbox) {
    String source = Outcome.text(Launcher.CHECKOUT.resolve("acceptance/apps/echo.mjs"));
    SandboxFixture.succeeded(
        sandbox.exec(ExecRequest.shell("cat > echo.mjs").stdin(source).build()));
  }

  static ServiceRequest.Builder service(String name, int port) {
    return ServiceRequest.named(name).port(port).cmd("node echo.mjs");
  }

  /** Runs it as the web service {@code web}, on port 3000. */
  static Visitor serve(SandboxClient sandbox) {
    copyTo(sandbox);
    ServiceList services = sandbox.services().wire(service("web", 3000).web(true).build());
    assertThat(services.named("web").state()).as("%s", services).isEqualTo(Service.State.RUNNING);
    return new Visitor(services.webUrl());
  }
}
