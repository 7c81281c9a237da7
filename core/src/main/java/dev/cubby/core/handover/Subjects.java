package dev.cubby.core.handover;

import dev.cubby.core.project.Caller;
import dev.cubby.core.sandbox.SandboxRow;
import dev.cubby.core.sandbox.Sandboxes;
import dev.cubby.core.screen.Screens;
import dev.cubby.core.service.PreviewUrls;
import dev.cubby.core.service.Services;
import dev.cubby.sdk.CubbyException;
import dev.cubby.sdk.ErrorCode;
import dev.cubby.sdk.Review;
import dev.cubby.sdk.ReviewRequest;
import dev.cubby.sdk.Service;
import dev.cubby.sdk.ServiceRequest;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Decides what a review shows, and makes that ready. */
final class Subjects {
  /** For the agent and the reviewer alike. */
  static final String WHY_SCREEN =
      "The app is shown in the sandbox's own browser, on its screen. Cubby is reached under a"
          + " single host name, and an app needs one of its own, which the owner can give it by"
          + " setting preview.domain.";

  private final Sandboxes sandboxes;
  private final Services services;
  private final PreviewUrls urls;
  private final Screens screens;

  /** {@code service} is null if the screen was asked for. */
  record Choice(@Nullable String service, Review.Subject shown) {}

  Subjects(Handovers.Needs needs) {
    this.sandboxes = needs.sandboxes();
    this.services = needs.services();
    this.urls = needs.urls();
    this.screens = needs.screens();
  }

  /** Makes a web service if the port has none, unless {@code beforeWiring} throws. */
  Choice choose(Caller caller, SandboxRow sandbox, ReviewRequest request, Runnable beforeWiring) {
    Integer port = request.port();
    List<Service> all = sandboxes.services(caller, sandbox.id().value());
    Optional<Service> web =
        all.stream()
            .filter(each -> each.web() && (port == null || listensOn(each, port)))
            .findFirst();
    if (request.open() == Review.Subject.BOX && port != null) {
      throw CubbyException.invalid(
          "A review of the screen has no port.", "Leave out port, or pass open: web.");
    }
    if (urls.areOutOfReach() && !sandbox.image().hasScreen()) {
      throw new CubbyException(
          ErrorCode.CONFLICT,
          "Cubby is reached under a single host name, so a review can show an app only on the sandbox's screen. Sandbox %s has none, since its image is %s."
              .formatted(sandbox.id(), sandbox.image().name()),
          "Run the app in a sandbox with the image default, or ask the owner to set"
              + " preview.domain.");
    }
    if (request.open() == Review.Subject.BOX
        || (request.open() == null && port == null && web.isEmpty())) {
      if (!sandbox.image().hasScreen()) {
        throw CubbyException.invalid(
            "Sandbox %s has no screen to show, since its image is %s."
                .formatted(sandbox.id(), sandbox.image().name()),
            "Pass the port of a web app that runs in it.");
      }
      return new Choice(null, Review.Subject.BOX);
    }
    return new Choice(
        web.map(Service::name)
            .orElseGet(() -> {
              beforeWiring.run();
              return wire(caller, sandbox, all, port);
            }),
        urls.areOutOfReach() ? Review.Subject.BOX : Review.Subject.WEB);
  }

  /** Opens the app on the screen, if that stands in for it. Returns what went wrong. */
  Optional<String> prepare(Caller caller, SandboxRow sandbox, Choice choice) {
    if (choice.shown() == Review.Subject.WEB) {
      return Optional.empty();
    }
    String id = sandbox.id().value();
    return sandboxes.services(caller, id).stream()
        .filter(each -> each.name().equals(choice.service()))
        .findFirst()
        .map(Service::url)
        .flatMap(url -> screens.show(caller, id, url))
        .map(problem ->
            problem + " Mend that, and load the app again with a screenshot of its url.");
  }

  private String wire(
      Caller caller, SandboxRow sandbox, List<Service> all, @Nullable Integer port) {
    if (port == null) {
      throw CubbyException.invalid(
          "Sandbox %s has no web service to show.".formatted(sandbox.id()),
          "Pass the port on which the app listens.");
    }
    ServiceRequest wanted =
        all.stream()
            .filter(each -> listensOn(each, port))
            .findFirst()
            .map(each -> ServiceRequest.named(each.name()))
            .orElseGet(() -> ServiceRequest.named("port-" + port).port(port))
            .web(true)
            .build();
    var _ = services.wire(caller, sandbox.id().value(), wanted, 0.0);
    return wanted.name();
  }

  private static boolean listensOn(Service service, int port) {
    return service.externalUrl() == null
        && (service.port() == port || Objects.equals(service.targetPort(), port));
  }
}
