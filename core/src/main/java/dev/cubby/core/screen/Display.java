package dev.cubby.core.screen;

import dev.cubby.sdk.Shot;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A sandbox's X display, which any use starts. Every picture is decoded there, never here. */
record Display(Desk desk) {
  static final List<String> FFMPEG = List.of("ffmpeg", "-nostdin", "-loglevel", "error", "-y");

  /**
   * Waits until programs have dealt with their input: until no other thread runs, or for 3 seconds.
   */
  static final List<String> SETTLE =
      List.of(
          "bash",
          "-c",
          """
          for ((quiet = 0, end = ${EPOCHREALTIME/./} + 3000000; quiet < 3 && ${EPOCHREALTIME/./} < end; )); do
            sleep 0.04
            [[ $(ps -L --deselect --sid $$ -o state=) == *[RD]* ]] && quiet=0 || quiet=$((quiet + 1))
          done
          """);

  private static final Pattern SIZE = Pattern.compile("(\\d{1,5}) (\\d{1,5})");
  private static final Pattern WINDOW =
      Pattern.compile(
          "(?s)Absolute upper-left X: +(-?\\d{1,5}).*?Y: +(-?\\d{1,5}).*?Width:"
              + " (\\d{1,5}).*?Height: (\\d{1,5})");

  /** A part of the screen. */
  record Area(Shot.Point origin, Size size) {}

  static List<String> ffmpeg(List<String> arguments) {
    return Stream.concat(FFMPEG.stream(), arguments.stream()).toList();
  }

  Size size() {
    Desk.Outcome answer =
        desk.run("start the screen", Desk.QUICK, List.of("xdotool", "getdisplaygeometry"));
    Matcher size = SIZE.matcher(answer.text());
    if (!size.matches()) {
      throw desk.failure("measure the screen", answer);
    }
    return new Size(Integer.parseInt(size.group(1)), Integer.parseInt(size.group(2)));
  }

  void resize(Size size) {
    String script =
        """
        xrandr --newmode "$1" 0 "$2" 0 0 0 "$3" 0 0 0 2>/dev/null
        xrandr --addmode VNC-0 "$1" && xrandr --output VNC-0 --mode "$1"
        """;
    desk.run(
        "resize the screen",
        Desk.QUICK,
        List.of(
            "sh",
            "-c",
            script,
            "sh",
            size.toString(),
            Integer.toString(size.width()),
            Integer.toString(size.height())));
    settle();
  }

  void settle() {
    var _ = desk.attempt(Desk.QUICK, SETTLE);
  }

  /** As much of the active window as is on the screen; empty if there is none. */
  Optional<Area> activeWindow() {
    Size screen = size();
    Matcher window =
        WINDOW.matcher(
            desk.attempt(
                    Desk.QUICK,
                    List.of("sh", "-c", "id=$(xdotool getactivewindow) && xwininfo -id \"$id\""))
                .text());
    if (!window.find()) {
      return Optional.empty();
    }
    int x = Integer.parseInt(window.group(1));
    int y = Integer.parseInt(window.group(2));
    int right = Math.min(screen.width(), x + Integer.parseInt(window.group(3)));
    int bottom = Math.min(screen.height(), y + Integer.parseInt(window.group(4)));
    Shot.Point origin = new Shot.Point(Math.max(0, x), Math.max(0, y));
    return Optional.of(new Area(origin, new Size(right - origin.x(), bottom - origin.y())))
        .filter(area -> area.size().width() > 0 && area.size().height() > 0);
  }

  /** Writes a PNG of an area, or of the whole screen. */
  void capture(@Nullable Area area, String file) {
    List<String> arguments = new ArrayList<>();
    if (area != null) {
      arguments.addAll(List.of("-video_size", area.size().toString()));
    }
    arguments.addAll(
        grab(area == null ? ":0" : ":0+%s,%s".formatted(area.origin().x(), area.origin().y())));
    arguments.addAll(List.of("-pix_fmt", "rgb24", "-update", "1", file));
    desk.run("take a picture of the screen", Desk.QUICK, ffmpeg(arguments));
  }

  /** A small JPEG of the screen. The same screen always gives the same bytes. */
  byte[] thumbnail() {
    return jpeg(grab(":0"), "320:200:force_original_aspect_ratio=decrease", 5);
  }

  /** A JPEG of a picture file. {@code coarseness} runs from 2 to 31. */
  byte[] shrink(String file, Size size, int coarseness) {
    return jpeg(List.of("-i", file), size.width() + ":" + size.height(), coarseness);
  }

  private byte[] jpeg(List<String> input, String scale, int coarseness) {
    List<String> output =
        List.of(
            "-vf",
            "scale=" + scale + ":flags=area",
            "-pix_fmt",
            "yuvj444p",
            "-q:v",
            Integer.toString(coarseness),
            "-threads",
            "1",
            "-f",
            "mjpeg",
            "-");
    return desk.run(
            "scale a picture",
            Desk.QUICK,
            ffmpeg(Stream.concat(input.stream(), output.stream()).toList()))
        .stdout();
  }

  /** Left to itself, ffmpeg would study several frames before it takes one. */
  private static List<String> grab(String place) {
    return List.of(
        "-probesize",
        "32",
        "-fpsprobesize",
        "0",
        "-f",
        "x11grab",
        "-draw_mouse",
        "0",
        "-i",
        place,
        "-frames:v",
        "1");
  }
}
