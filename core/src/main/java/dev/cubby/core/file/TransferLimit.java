package dev.cubby.core.file;

import dev.cubby.core.sandbox.SandboxRow;
import dev.cubby.core.settings.Setting;
import dev.cubby.core.settings.Settings;
import dev.cubby.core.text.Texts;
import dev.cubby.sdk.CubbyException;
import dev.cubby.sdk.ErrorCode;

/**
 * The most bytes that one transfer may move.
 *
 * @param what begins a sentence about it
 */
record TransferLimit(long bytes, String what, Setting<Long> setting) {
  static TransferLimit ofFile(Settings settings, SandboxRow sandbox) {
    return sandbox.rules().isBrowser()
        ? of(settings, "A file that enters or leaves a browser sandbox", Settings.BROWSER_FILE)
        : of(settings, "One transfer", Settings.TRANSFER);
  }

  static TransferLimit ofFolder(Settings settings, SandboxRow sandbox) {
    return sandbox.rules().isBrowser()
        ? of(settings, "A folder that enters or leaves a browser sandbox", Settings.BROWSER_FILES)
        : ofFile(settings, sandbox);
  }

  void require(String path, long count) {
    if (count > bytes) {
      throw new CubbyException(
          ErrorCode.TOO_LARGE,
          "%s is limited to %s, and %s is larger.".formatted(what, Texts.bytes(bytes), path),
          "Move it in parts, or ask the owner to raise %s.".formatted(setting.key()));
    }
  }

  private static TransferLimit of(Settings settings, String what, Setting<Long> setting) {
    return new TransferLimit(settings.get(setting), what, setting);
  }
}
