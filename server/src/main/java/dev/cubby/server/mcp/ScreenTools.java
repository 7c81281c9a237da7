package dev.cubby.server.mcp;

import static dev.cubby.server.mcp.Tool.Hint.OPEN_WORLD;

import dev.cubby.core.screen.Screens;
import dev.cubby.sdk.Scope;
import dev.cubby.sdk.ScreenInputRequest;
import dev.cubby.sdk.Shot;
import dev.cubby.sdk.ShotRequest;
import dev.cubby.server.wire.Shape;
import java.time.Instant;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The tools that show and drive a sandbox's screen. */
final class ScreenTools {
  /** With the longest text beside it, this is under 1 MB in base 64. */
  private static final int PICTURE_BYTES = 640_000;

  private ScreenTools() {}

  /** A shot in this toolset's words. */
  record Seen(
      boolean ok,
      @Nullable String notice,
      ShotRequest.Target target,
      int width,
      int height,
      Shot.@Nullable Point origin,
      @Nullable String title,
      @Nullable String pageUrl,
      @Nullable List<String> pageErrors,
      String stepId,
      String artifactId,
      String url,
      Instant urlExpiresAt,
      TransferTools.@Nullable Got recording) {
    static Seen of(Shot shot) {
      return new Seen(
          shot.ok(),
          shot.notice(),
          shot.target(),
          shot.width(),
          shot.height(),
          shot.origin(),
          shot.title(),
          shot.pageUrl(),
          shot.pageErrors(),
          shot.stepId(),
          shot.artifact().id(),
          shot.artifact().url(),
          shot.artifact().urlExpiresAt(),
          shot.recording() == null ? null : TransferTools.Got.of(shot.recording()));
    }
  }

  static Tool shot(Screens screens) {
    return new Tool(
        "sandbox_shot",
        "Take a screenshot",
        """
        See what you built: a picture of a web page, or of the sandbox's screen, on which programs \
        that sandbox_exec starts in the background open their windows. Use it to check a page's \
        looks and errors before you hand over. It needs the default image; the screen and the \
        browser start on first use.
        - With url, the sandbox's own Chromium loads the page and keeps it open, with its cookies, \
        so sandbox_input can drive it and target tab shows it again.
        - The result has an image under 1 MB; url, a link to the full PNG that anyone can open for 1 \
        hour; and for a page its title and pageErrors.
        - If the page does not load or waitFor does not appear, you still get a picture, with ok: \
        false and a notice.
        - To click on something in a picture, add origin to its coordinates. A picture with no \
        origin does not match the screen: take one of the screen.
        - record: start films the screen, and record: stop returns the mp4 as recording.
        """,
        Set.of(OPEN_WORLD),
        Scope.WRITE,
        Target.SHAPE.plus(Shape.of(ShotRequest.class)),
        List.of(Illustrated.class),
        (caller, arguments) ->
            illustrated(
                screens.shot(
                    caller, Target.of(arguments), arguments.as(ShotRequest.class), PICTURE_BYTES)));
  }

  static Tool input(Screens screens) {
    return new Tool(
        "sandbox_input",
        "Use the mouse and keyboard",
        """
        Click, type, press keys, scroll and drag on the sandbox's screen, as a person would, and get \
        a picture of the screen afterwards. Use it to try a page or program that sandbox_shot has \
        shown you. Coordinates are the screen's pixels (1280 by 800 at first), as in a picture of \
        target screen. Keys go to the active window, so click a field before you type. If one \
        action is faulty, none is done. What you click may submit or buy something: it is not \
        repeated safely. A sandbox_shot of target tab afterwards has the page's errors. For a long \
        flow, run a script with sandbox_exec: node --import /usr/lib/cubby/node_modules/cubby/register.js \
        flow.mjs, in which import { page } from "cubby" is Playwright's page for that tab. Example: \
        [{"type":"click","x":300,"y":200},{"type":"type","text":"hi"},{"type":"key","key":"Enter"}]
        """,
        Set.of(OPEN_WORLD),
        Scope.WRITE,
        Target.SHAPE.plus(Shape.of(ScreenInputRequest.class)),
        List.of(Illustrated.class),
        (caller, arguments) ->
            illustrated(
                screens.input(
                    caller,
                    Target.of(arguments),
                    arguments.as(ScreenInputRequest.class),
                    PICTURE_BYTES)));
  }

  private static Illustrated illustrated(Screens.Taken taken) {
    return new Illustrated(Seen.of(taken.shot()), taken.picture().stream().toList());
  }
}
