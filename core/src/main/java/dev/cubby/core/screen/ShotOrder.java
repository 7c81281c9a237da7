package dev.cubby.core.screen;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.cubby.core.text.Texts;
import dev.cubby.sdk.CubbyException;
import dev.cubby.sdk.Service;
import dev.cubby.sdk.ShotRequest;
import dev.cubby.sdk.internal.Json;
import java.util.List;
import java.util.Objects;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** A checked request for a picture. The script that takes those of pages reads it as JSON. */
record ShotOrder(
    ShotRequest.Target target,
    @Nullable String url,
    @Nullable Integer width,
    @Nullable Integer height,
    boolean mobile,
    boolean fullPage,
    @Nullable String waitFor) {
  private static final Pattern LOADABLE =
      Pattern.compile("(?is)(https?://|file:/|data:|about:blank$).*");
  private static final Pattern HOST_FIRST =
      Pattern.compile("(?s)([\\w.-]+|\\[[0-9a-fA-F:]+])(:\\d{1,5})?([/?#].*)?");

  /** {@code services} is asked only if a page is to be loaded. */
  static ShotOrder of(ShotRequest request, Supplier<List<Service>> services) {
    String url = Texts.label("url", request.url(), 100_000 / 4);
    String waitFor = Texts.label("waitFor", request.waitFor(), 1000);
    boolean mobile = Objects.equals(request.mobile(), true);
    boolean fullPage = Objects.equals(request.fullPage(), true);
    boolean forPage = mobile || fullPage || waitFor != null;
    ShotRequest.Target target =
        requireNonNullElse(
            request.target(),
            url != null
                ? ShotRequest.Target.URL
                : forPage ? ShotRequest.Target.TAB : ShotRequest.Target.SCREEN);
    if (url != null && target != ShotRequest.Target.URL) {
      throw misfit("url", target, "Leave out target, or pass target: url.");
    }
    if (forPage && !isPage(target)) {
      throw misfit("mobile, fullPage or waitFor", target, "Pass target: url or tab.");
    }
    if (target == ShotRequest.Target.WINDOW
        && (request.width() != null || request.height() != null)) {
      throw misfit(
          "width or height", target, "Resize the screen with target: screen, or leave them out.");
    }
    return new ShotOrder(
        target,
        target == ShotRequest.Target.URL ? address(url, services.get()) : null,
        pixels("width", request.width(), 3840),
        pixels("height", request.height(), 2160),
        mobile,
        fullPage,
        waitFor);
  }

  static ShotOrder ofScreen() {
    return new ShotOrder(ShotRequest.Target.SCREEN, null, null, null, false, false, null);
  }

  boolean isOfPage() {
    return isPage(target);
  }

  String summary() {
    return "A picture of "
        + (url == null ? "the " + Json.name(target) : url.replaceFirst("(?<=//)[^/@]*@", ""));
  }

  private static boolean isPage(ShotRequest.Target target) {
    return target == ShotRequest.Target.URL || target == ShotRequest.Target.TAB;
  }

  /** A preview's address leads nowhere from inside, so it stands for its service. */
  private static String address(@Nullable String typed, List<Service> services) {
    for (Service service : services) {
      String preview = service.url() == null ? null : service.url().replaceFirst("/$", "");
      if (typed == null
          ? service.web()
          : preview != null && typed.matches("(?s)" + Pattern.quote(preview) + "([/?#].*)?")) {
        boolean here = service.fromBox() == null && service.externalUrl() == null;
        return "http://%s:%s%s"
            .formatted(
                here ? "localhost" : service.name(),
                here ? requireNonNullElse(service.targetPort(), service.port()) : service.port(),
                typed == null ? "/" : typed.substring(requireNonNull(preview).length()));
      }
    }
    if (typed == null) {
      throw CubbyException.invalid(
          "There is no url, and the sandbox has no web service.",
          "Pass one such as http://localhost:3000/.");
    }
    if (LOADABLE.matcher(typed).matches()) {
      return typed;
    }
    if (HOST_FIRST.matcher(typed).matches()) {
      return "http://" + typed;
    }
    throw CubbyException.invalid(
        "\"%s\" is not a page's address.".formatted(Texts.abbreviate(typed, 100)),
        "Pass an http, https, file or data URL, such as http://localhost:3000/ or"
            + " file:///workspace/a.html.");
  }

  private static @Nullable Integer pixels(String field, @Nullable Integer count, int most) {
    if (count != null && (count < 200 || count > most)) {
      throw CubbyException.invalid(
          "%s cannot be %d.".formatted(field, count), "Pass 200 to %d pixels.".formatted(most));
    }
    return count;
  }

  private static CubbyException misfit(String fields, ShotRequest.Target target, String next) {
    return CubbyException.invalid(
        "%s does not apply to the target %s.".formatted(fields, Json.name(target)), next);
  }
}
