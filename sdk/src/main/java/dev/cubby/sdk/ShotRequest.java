package dev.cubby.sdk;

import dev.cubby.sdk.internal.Doc;
import org.jspecify.annotations.Nullable;

/** Asks for a picture of a sandbox's screen or of a page. Every field may be left out. */
public record ShotRequest(
    @Doc(
            "screen: all of it. window: the active window. url: load url in the sandbox's browser,"
                + " where it stays open. tab: that browser's page as it is. Default: url if url is"
                + " given, tab with mobile, fullPage or waitFor, else screen.")
        @Nullable Target target,
    @Doc(
            "The page as the sandbox sees it, such as http://localhost:3000/ or"
                + " file:///workspace/a.html; or one of its own preview URLs. Default: its web"
                + " service.")
        @Nullable String url,
    @Doc(
            "Pixels, 200 to 3840. For a page: its viewport in this shot. For the screen: its size"
                + " from now on (at first 1280).")
        @Nullable Integer width,
    @Doc("Pixels, 200 to 2160, likewise (at first 800).") @Nullable Integer height,
    @Doc("Show the page as a phone does: 390 by 844, with touch.") @Nullable Boolean mobile,
    @Doc("The whole page, up to 16,000 pixels down.") @Nullable Boolean fullPage,
    @Doc(
            "A CSS selector, or text=Some words, to wait 10 s for. If it does not appear, the"
                + " picture is still taken.")
        @Nullable String waitFor,
    @Doc(
            "start records the screen, for at most 10 minutes and 64 MiB; stop ends that and gives"
                + " an mp4 as recording.")
        @Nullable Recording record) {

  /** What to take a picture of. */
  public enum Target {
    SCREEN,
    WINDOW,
    URL,
    TAB
  }

  /** What to do about a recording. */
  public enum Recording {
    START,
    STOP
  }

  public static Builder builder() {
    return new Builder();
  }

  /** Sets the fields of {@link ShotRequest} by name. */
  public static final class Builder {
    private @Nullable Target target;
    private @Nullable String url;
    private @Nullable Integer width;
    private @Nullable Integer height;
    private @Nullable Boolean mobile;
    private @Nullable Boolean fullPage;
    private @Nullable String waitFor;
    private @Nullable Recording record;

    private Builder() {}

    public Builder target(@Nullable Target target) {
      this.target = target;
      return this;
    }

    public Builder url(@Nullable String url) {
      this.url = url;
      return this;
    }

    public Builder size(@Nullable Integer width, @Nullable Integer height) {
      this.width = width;
      this.height = height;
      return this;
    }

    public Builder mobile(boolean mobile) {
      this.mobile = mobile;
      return this;
    }

    public Builder fullPage(boolean fullPage) {
      this.fullPage = fullPage;
      return this;
    }

    public Builder waitFor(@Nullable String selector) {
      this.waitFor = selector;
      return this;
    }

    public Builder record(@Nullable Recording record) {
      this.record = record;
      return this;
    }

    public ShotRequest build() {
      return new ShotRequest(target, url, width, height, mobile, fullPage, waitFor, record);
    }
  }
}
