package dev.cubby.core.screen;

import dev.cubby.core.artifact.Artifacts;
import dev.cubby.core.artifact.Picture;
import dev.cubby.core.id.StepId;
import dev.cubby.core.project.Caller;
import dev.cubby.core.text.Mask;
import dev.cubby.core.text.Texts;
import dev.cubby.sdk.Artifact;
import dev.cubby.sdk.Shot;
import dev.cubby.sdk.ShotRequest;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Locale;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Takes one picture in a sandbox, keeps it as an artifact, and scales a copy for a model. */
record Camera(Desk desk, Artifacts artifacts, Caller caller, Mask mask) {
  private static final int MAX_PNG_BYTES = 64 << 20;
  private static final int HEADER_BYTES = 24;
  private static final int MAX_ERRORS = 20;

  /** Some providers refuse a longer side once a conversation has many pictures. */
  private static final int MAX_SIDE = 2000;

  /** What else a shot's result says. */
  record Extras(
      StepId step,
      @Nullable String problem,
      @Nullable String notice,
      @Nullable Artifact recording) {}

  /** With {@code pictureBytes} above 0, the result has a picture of at most that size. */
  Screens.Taken take(ShotOrder order, Extras extras, int pictureBytes) {
    String file = Desk.scratch(".png");
    try {
      Display display = new Display(desk);
      Browser.Visit visit =
          order.isOfPage() ? new Browser(desk).capture(order, file) : Browser.Visit.NONE;
      Optional<Display.Area> window =
          order.target() == ShotRequest.Target.WINDOW ? display.activeWindow() : Optional.empty();
      if (!visit.captured()) {
        display.capture(window.orElse(null), file);
      }
      ShotRequest.Target shown =
          visit.captured() || window.isPresent() ? order.target() : ShotRequest.Target.SCREEN;
      Size size = sizeOf(file);
      Artifact artifact =
          artifacts.keep(
              caller,
              desk.sandbox().row(),
              "screenshot.png",
              "image/png",
              out -> desk.files().read(file, 0, MAX_PNG_BYTES, out));
      Optional<Picture> picture =
          pictureBytes == 0 ? Optional.empty() : picture(file, artifact, size, pictureBytes);
      String notice =
          Stream.of(
                  extras.problem(),
                  shortened(visit.problem()),
                  order.target() == ShotRequest.Target.WINDOW && window.isEmpty()
                      ? "No window is active."
                      : null,
                  shown == order.target() ? null : "This is the whole screen instead.",
                  shortened(visit.notice()),
                  extras.notice(),
                  pictureBytes == 0 ? null : scaling(size, picture))
              .filter(Objects::nonNull)
              .collect(Collectors.joining(" "));
      return new Screens.Taken(
          new Shot(
              extras.problem() == null && visit.problem() == null && shown == order.target(),
              notice.isEmpty() ? null : notice,
              shown,
              size.width(),
              size.height(),
              visit.captured()
                  ? visit.origin()
                  : window.map(Display.Area::origin).orElse(new Shot.Point(0, 0)),
              shortened(visit.title()),
              shortened(visit.url()),
              visit.errors() == null || !visit.captured()
                  ? null
                  : visit.errors().stream()
                      .limit(MAX_ERRORS)
                      .flatMap(error -> Stream.ofNullable(shortened(error)))
                      .toList(),
              extras.step().value(),
              artifact,
              extras.recording()),
          picture);
    } finally {
      desk.discard(file);
    }
  }

  private Optional<Picture> picture(String file, Artifact whole, Size size, int maxBytes) {
    Size scaled = size.within(MAX_SIDE);
    return (scaled.equals(size)
            ? artifacts.picture(caller, whole.id(), maxBytes)
            : Optional.<Picture>empty())
        .or(() ->
            Stream.of(3, 10, 31)
                .map(coarseness -> new Display(desk).shrink(file, scaled, coarseness))
                .filter(jpeg -> jpeg.length <= maxBytes)
                .findFirst()
                .flatMap(Picture::of));
  }

  private static @Nullable String scaling(Size size, Optional<Picture> picture) {
    if (picture.isEmpty()) {
      return "The picture is too detailed to show here; its url has it.";
    }
    Size scaled = size.within(MAX_SIDE);
    return scaled.equals(size)
        ? null
        : String.format(
            Locale.ROOT,
            "The image here is scaled to %s, so each of its pixels stands for %.2f. Its url has the"
                + " full size.",
            scaled,
            (double) size.width() / scaled.width());
  }

  private Size sizeOf(String png) {
    ByteArrayOutputStream header = new ByteArrayOutputStream();
    try {
      desk.files().read(png, 0, HEADER_BYTES, header);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    ByteBuffer fields = ByteBuffer.wrap(Arrays.copyOf(header.toByteArray(), HEADER_BYTES));
    return new Size(Math.max(1, fields.getInt(16)), Math.max(1, fields.getInt(20)));
  }

  private @Nullable String shortened(@Nullable String text) {
    return text == null ? null : Texts.abbreviate(mask.apply(text), 500);
  }
}
