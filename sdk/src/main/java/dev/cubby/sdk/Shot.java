package dev.cubby.sdk;

import dev.cubby.sdk.internal.Doc;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A picture that was taken in a sandbox. */
public record Shot(
    @Doc(
            "False if something did not go as asked, such as a page that did not load; notice says"
                + " what.")
        boolean ok,
    @Nullable String notice,
    ShotRequest.Target target,
    @Doc("Of the picture, in pixels.") int width,
    int height,
    @Doc("Where the picture's top left corner is on the screen, if it shows a part of that.")
        @Nullable Point origin,
    @Doc("The page's title.") @Nullable String title,
    @Doc("The page's address, after any redirect.") @Nullable String pageUrl,
    @Doc(
            "In a picture of a page: its uncaught errors, console errors and failed requests; at"
                + " most 20.")
        @Nullable List<String> pageErrors,
    String stepId,
    @Doc("The picture, as a PNG at its full size.") Artifact artifact,
    @Doc("After record: stop, the mp4.") @Nullable Artifact recording) {

  /** A place on the screen, in pixels from its top left corner. */
  public record Point(int x, int y) {}
}
