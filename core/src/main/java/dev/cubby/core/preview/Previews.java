package dev.cubby.core.preview;

import static java.util.Objects.requireNonNullElse;

import dev.cubby.core.call.Context;
import dev.cubby.core.http.RequestHead;
import dev.cubby.core.service.Dialer;
import dev.cubby.core.service.Place;
import dev.cubby.core.service.PreviewPorts;
import dev.cubby.core.service.PreviewUrls;
import dev.cubby.core.service.ServiceBook;
import dev.cubby.core.settings.Settings;
import dev.cubby.sdk.CubbyException;
import dev.cubby.sdk.ErrorCode;
import java.time.Duration;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * Opens previews for whoever has their key and, where the project asks for that, a member's pass.
 */
public final class Previews {
  /** A request that is younger is not worth a look. */
  private static final Duration LASTING = Duration.ofMillis(500);

  private final Doors doors;
  private final ServiceBook book;
  private final Shared shared;

  /** What all visits use. */
  record Shared(
      Dialer dialer,
      IdleConnections idle,
      Injection injection,
      Room room,
      Set<Visit> open,
      boolean injecting) {
    boolean injects(Preview preview) {
      return injecting && preview.service().spec().look().inject();
    }

    /** Through a link, a preview is activity of both sandboxes. */
    void noteTraffic(Preview preview, Place place) {
      dialer.noteTraffic(place.sandbox());
      if (preview.service().linked() != null) {
        dialer.noteTraffic(preview.service().sandbox());
      }
    }

    void leave(Visit visit) {
      open.remove(visit);
      room.giveBack(visit.preview().service().sandbox());
    }
  }

  public Previews(Context context, ServiceBook book, Dialer dialer) {
    Settings settings = context.settings();
    this.doors = new Doors(context);
    this.book = book;
    this.shared =
        new Shared(
            dialer,
            new IdleConnections(settings),
            new Injection(settings),
            new Room(settings),
            ConcurrentHashMap.newKeySet(),
            settings.get(Settings.PREVIEW_INJECT));
  }

  public PreviewUrls urls() {
    return book.urls();
  }

  public PreviewPorts ports() {
    return book.ports();
  }

  /**
   * The preview that a host name stands for.
   *
   * @param asked the scheme and Host of the request
   * @throws CubbyException {@code NOT_FOUND} for a wrong key, {@code ENDED} if its sandbox has
   */
  public Preview byName(PreviewUrls.Named name, String asked, @Nullable String pass) {
    return new Preview(
        live(doors.find(name.key())),
        requireNonNullElse(name.origin(), asked),
        name.origin() == null,
        pass);
  }

  /**
   * As {@link #byName}, for a request to a preview's own port. Its key is in the URL or, unless
   * another origin's page makes the request, in a cookie.
   */
  public Preview byPort(int port, String asked, RequestHead request) {
    String pass = Cookies.value(Cookies.passOn(port), request.fields());
    Optional<Doors.Door> found = Optional.empty();
    for (String key : Entry.keysOf(port, asked, request)) {
      if (found.filter(door -> doors.admits(door, pass)).isEmpty()) {
        Optional<Doors.Door> shut = found;
        found =
            doors
                .find(key)
                .filter(door -> Objects.equals(door.service().previewPort(), port))
                .or(() -> shut);
      }
    }
    return new Preview(live(found), asked, false, pass);
  }

  /**
   * False if it is limited to members, and the browser has no valid pass. Serve nothing of it then.
   */
  public boolean admits(Preview preview) {
    return doors.admits(preview.door(), preview.pass());
  }

  /** Whether its pages get the script, so that the paths of that are Cubby's. */
  public boolean injects(Preview preview) {
    return shared.injects(preview);
  }

  /** Whether a browser is about to show the response to this request. */
  public static boolean isForPage(RequestHead request) {
    return Injection.isForPage(request);
  }

  /** Throws {@code NO_CAPACITY} if too many are open. Close the result. */
  public Visit visit(Preview preview, Visit.Browser browser) {
    shared.room().take(preview.service().sandbox());
    Visit visit = new Visit(shared, preview, browser);
    shared.open().add(visit);
    return visit;
  }

  /**
   * Ends what has lost its key, its place or its browser, and what is no longer needed. Call it
   * often.
   */
  public void sweep() {
    shared.idle().closeOld();
    doors.forget();
    for (Visit visit : shared.open()) {
      if (visit.isOlderThan(LASTING)) {
        if (doors.stillAdmits(visit.preview())) {
          visit.check();
        } else {
          visit.cut();
        }
      }
    }
  }

  Doors doors() {
    return doors;
  }

  private static Doors.Door live(Optional<Doors.Door> found) {
    Doors.Door door =
        found.orElseThrow(() ->
            CubbyException.notFound(
                "There is no preview at this address.", "Ask for its present link."));
    if (door.service().isOver()) {
      throw new CubbyException(ErrorCode.ENDED, "This sandbox has ended.", "Ask for a new one.");
    }
    return door;
  }
}
