package dev.cubby.core.preview;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.util.Objects.requireNonNullElse;

import dev.cubby.core.call.BulkStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.Locale;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * A page with Cubby's script before its first own element. It holds back no more than one
 * unfinished tag, so a streamed page still streams. Bytes are read as Latin-1, which leaves any
 * encoding intact that agrees with ASCII.
 */
final class InjectingStream extends BulkStream {
  /** Past this much, a head is passed on as it is. */
  private static final int MAX_HEAD = 256 << 10;

  private static final int MAX_TAG = 16 << 10;
  private static final String UTF_8_MARK = "ï»¿";
  private static final Pattern TAG =
      Pattern.compile("<([!?/]?[a-zA-Z0-9-]*+)(?:[^>\"']++|\"[^\"]*+\"|'[^']*+')*+>");
  private static final Pattern POLICY_META =
      Pattern.compile(
          "http-equiv\\s*=\\s*[\"']?content-security-policy[\"'\\s>/]", Pattern.CASE_INSENSITIVE);
  private static final Pattern CONTENT =
      Pattern.compile("(\\scontent\\s*=\\s*)(?:\"([^\"]*)\"|'([^']*)')", Pattern.CASE_INSENSITIVE);
  private static final Set<String> BEFORE_SCRIPT = Set.of("!doctype", "?xml", "html");
  private static final Set<String> RAW_TEXT =
      Set.of("script", "style", "title", "noscript", "template");
  private static final Set<String> IN_HEAD = Set.of("head", "meta", "link", "base");

  private final InputStream page;
  private final String origin;
  private final byte[] piece = new byte[8 << 10];
  private final StringBuilder done = new StringBuilder();
  private String open = "";
  private @Nullable String skippingTo;
  private long seen;
  private int policies;
  private boolean injected;
  private boolean pastHead;

  InjectingStream(InputStream page, String origin) {
    this.page = page;
    this.origin = origin;
  }

  @Override
  public int read(byte[] target, int offset, int length) throws IOException {
    while (done.isEmpty() && !pastHead) {
      readMore();
    }
    if (done.isEmpty()) {
      return page.read(target, offset, length);
    }
    int count = Math.min(length, done.length());
    for (int at = 0; at < count; at++) {
      target[offset + at] = (byte) done.charAt(at);
    }
    done.delete(0, count);
    return count;
  }

  private void readMore() throws IOException {
    int count = page.read(piece);
    if (count >= 0) {
      open += new String(piece, 0, count, ISO_8859_1);
      seen += count;
      boolean more = true;
      while (more && !pastHead && !open.isEmpty()) {
        more = skippingTo != null ? skip(skippingTo) : open.charAt(0) == '<' ? tag() : text();
      }
    }
    if (pastHead || count < 0 || seen > MAX_HEAD || open.length() > MAX_TAG) {
      pastHead = true;
      pass(open.length());
    }
  }

  /**
   * This and the next two deal with the start of {@code open}, and return false if they need more
   * of it.
   */
  private boolean skip(String end) {
    int at = open.toLowerCase(Locale.ROOT).indexOf(end);
    if (at < 0) {
      pass(Math.max(0, open.length() - end.length()));
      return false;
    }
    pass(at + end.length());
    skippingTo = end.startsWith("</") ? ">" : null;
    return true;
  }

  private boolean text() {
    char first = open.charAt(0);
    if (first == 0 || first == 0xFE || first == 0xFF) { // UTF-16.
      pastHead = true;
    } else if (UTF_8_MARK.startsWith(open) && open.length() < UTF_8_MARK.length()) {
      return false;
    } else if (open.startsWith(UTF_8_MARK)) {
      pass(UTF_8_MARK.length());
    } else if (first <= ' ') {
      pass(1);
    } else {
      inject();
      pastHead = true;
    }
    return true;
  }

  private boolean tag() {
    if (open.startsWith("<!--")) {
      pass("<!".length());
      skippingTo = "-->";
      return true;
    }
    Matcher tag = TAG.matcher(open);
    if (!tag.lookingAt()) {
      return false;
    }
    String name = tag.group(1).toLowerCase(Locale.ROOT);
    if (!name.equals("head") && !BEFORE_SCRIPT.contains(name)) {
      inject();
    }
    done.append(
        name.equals("meta") && POLICY_META.matcher(tag.group()).find() && policies++ < Policies.MOST
            ? amended(tag.group())
            : tag.group());
    open = open.substring(tag.end());
    if (name.equals("head")) {
      inject();
    }
    skippingTo = RAW_TEXT.contains(name) ? "</" + name : null;
    pastHead = skippingTo == null && !IN_HEAD.contains(name) && !BEFORE_SCRIPT.contains(name);
    return true;
  }

  private String amended(String meta) {
    return CONTENT
        .matcher(meta)
        .replaceFirst(content -> {
          String policy =
              requireNonNullElse(content.group(2), content.group(3))
                  .replaceAll("&(?:#39|#x27|apos);", "'")
                  .replace("&amp;", "&");
          return "$1"
              + Matcher.quoteReplacement(
                  '"'
                      + Policies.admitScript(policy, origin)
                          .replace("&", "&amp;")
                          .replace("\"", "&quot;")
                      + '"');
        });
  }

  private void inject() {
    if (!injected) {
      done.append(PageScript.TAG);
    }
    injected = true;
  }

  private void pass(int length) {
    done.append(open, 0, length);
    open = open.substring(length);
  }
}
