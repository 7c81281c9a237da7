package dev.cubby.core.preview;

import dev.cubby.core.service.PreviewUrls;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** The key in the URL of a preview that has a port to itself. The app never sees it. */
public final class Entry {
  private static final String NAME = PreviewUrls.KEY_PARAMETER + "=";
  private static final Pattern KEY = Pattern.compile("([?&])" + NAME + "([^&#]*)(&?)");

  private Entry() {}

  public static @Nullable String keyIn(String target) {
    Matcher key = KEY.matcher(target);
    return key.find() ? key.group(2) : null;
  }

  public static String withoutKey(String url) {
    return url.contains(NAME)
        ? KEY.matcher(url).replaceFirst(key -> key.group(3).isEmpty() ? "" : "$1")
        : url;
  }
}
