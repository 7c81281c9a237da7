package dev.cubby.cli;

import static java.util.Objects.requireNonNull;

import dev.cubby.sdk.CubbyClient;
import dev.cubby.sdk.ScreenClient;
import dev.cubby.sdk.ShotRequest;
import java.io.IOException;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "shot",
    description = {
      "Take a picture of a sandbox's screen, or of a page in its browser.",
      "It prints a link to the PNG, and exits with 1 if the page did not load or --wait-for did not"
          + " appear."
    },
    footer = {
      "  cubby shot dev http://localhost:3000 --mobile -o phone.png",
      "  cubby shot dev --record start; sleep 5; cubby shot dev --record stop -o demo.mp4"
    })
final class ShotCommand extends ClientCommand {
  @Mixin SandboxArgument sandbox = new SandboxArgument();

  @Parameters(
      index = "1",
      arity = "0..1",
      paramLabel = "PAGE",
      description = "A URL to load, as the sandbox sees it.")
  @Nullable String page;

  @Option(
      names = "--target",
      paramLabel = "WHAT",
      description = "screen, window, url or tab. Default: url with a PAGE, else screen.")
  ShotRequest.@Nullable Target target;

  @Option(
      names = "--width",
      paramLabel = "PIXELS",
      description = "The page's viewport, or the screen's size from now on.")
  @Nullable Integer width;

  @Option(names = "--height", paramLabel = "PIXELS", description = "Likewise.")
  @Nullable Integer height;

  @Option(names = "--mobile", description = "Show the page as a phone does.")
  boolean mobile;

  @Option(names = "--full-page", description = "The whole page, not only what is in view.")
  boolean fullPage;

  @Option(
      names = "--wait-for",
      paramLabel = "SELECTOR",
      description = "Wait up to 10 s for this to appear.")
  @Nullable String waitFor;

  @Option(
      names = "--record",
      paramLabel = "start|stop",
      description = "Record the screen. On stop, the result is the mp4.")
  ShotRequest.@Nullable Recording record;

  @Option(
      names = "--step",
      paramLabel = "STEP",
      description = "Take none; save this step's thumbnail, a JPEG, to --output.")
  @Nullable String step;

  @Mixin ShotOutput output = new ShotOutput();

  @Override
  int run(CubbyClient cubby) throws IOException {
    ScreenClient screen = sandbox.in(cubby).screen();
    if (step != null) {
      output.save(() -> screen.thumbnail(requireNonNull(step)));
      return 0;
    }
    return output.show(
        cubby,
        screen.shot(
            ShotRequest.builder()
                .target(target)
                .url(page)
                .size(width, height)
                .mobile(mobile)
                .fullPage(fullPage)
                .waitFor(waitFor)
                .record(record)
                .build()));
  }
}
