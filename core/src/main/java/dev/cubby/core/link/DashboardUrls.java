package dev.cubby.core.link;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.cubby.core.id.ProcessId;
import dev.cubby.core.id.SandboxId;
import dev.cubby.core.settings.Settings;
import java.net.URLEncoder;

/** The dashboard's pages that Cubby links to. The dashboard finds the project from the id. */
public final class DashboardUrls {
  private DashboardUrls() {}

  public static String sandbox(Settings settings, SandboxId id) {
    return PublicUrl.forPeople(settings) + "/sandboxes/" + id;
  }

  public static String execution(Settings settings, SandboxId sandbox, ProcessId id) {
    return sandbox(settings, sandbox) + "/executions?execution=" + id;
  }

  public static String takeover(Settings settings, String id) {
    return PublicUrl.forPeople(settings) + "/takeovers/" + id;
  }

  public static String inbox(Settings settings) {
    return PublicUrl.forPeople(settings) + "/inbox";
  }

  public static String review(Settings settings, String token) {
    return PublicUrl.forPeople(settings) + "/review/" + token;
  }

  public static String report(Settings settings, String id) {
    return PublicUrl.forPeople(settings) + "/reports/" + id;
  }

  /** The secret is in the fragment, which no proxy logs. */
  public static String join(Settings settings, String secret) {
    return PublicUrl.forPeople(settings) + "/join#" + secret;
  }

  /** Where a member gets a pass to a preview, and is then sent on to {@code target} in it. */
  public static String enter(Settings settings, String previewKey, String target) {
    return "%s/enter?preview=%s&to=%s"
        .formatted(PublicUrl.forPeople(settings), previewKey, URLEncoder.encode(target, UTF_8));
  }
}
