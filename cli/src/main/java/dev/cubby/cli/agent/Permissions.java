package dev.cubby.cli.agent;

import dev.cubby.core.text.Texts;
import dev.cubby.sdk.CubbyException;
import java.util.Arrays;

/** What an agent may do on this computer. Nobody is there to ask, so all else is refused. */
public enum Permissions {
  /** Read files, and sync its folder into a sandbox. */
  READ,
  /** Also edit its folder, and pull into it. */
  EDIT,
  /** All that the account can. */
  FULL;

  public static Permissions parse(String typed) {
    return Arrays.stream(values())
        .filter(each -> each.name().equalsIgnoreCase(typed.strip()))
        .findFirst()
        .orElseThrow(() ->
            CubbyException.invalid(
                "There is no profile \"%s\".".formatted(Texts.abbreviate(typed, 40)),
                "Pass read, edit or full."));
  }
}
