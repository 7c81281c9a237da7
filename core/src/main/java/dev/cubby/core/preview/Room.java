package dev.cubby.core.preview;

import dev.cubby.core.id.SandboxId;
import dev.cubby.core.settings.Settings;
import dev.cubby.sdk.CubbyException;
import dev.cubby.sdk.ErrorCode;
import java.util.HashMap;
import java.util.Map;

/** Bounds what previews hold open: for each sandbox, and for all by the server's heap. */
final class Room {
  /** Buffers, and the largest heads and messages that are let in. */
  private static final int BYTES_EACH = 512 << 10;

  private final int perSandbox;
  private final Map<SandboxId, Integer> taken = new HashMap<>();
  private int free;

  Room(Settings settings) {
    free = (int) Math.min(settings.get(Settings.SERVER_HEAP) / BYTES_EACH, 100_000);
    perSandbox = Math.min(settings.get(Settings.PREVIEW_CONNECTIONS), free / 2);
  }

  /** Throws {@code NO_CAPACITY} if there is none. */
  synchronized void take(SandboxId sandbox) {
    if (free == 0 || taken.getOrDefault(sandbox, 0) >= perSandbox) {
      throw new CubbyException(
          ErrorCode.NO_CAPACITY,
          "Too many requests to this preview are open at once.",
          "Retry in a moment. The owner can raise preview.connections and server.heap.");
    }
    free--;
    taken.merge(sandbox, 1, Integer::sum);
  }

  synchronized void giveBack(SandboxId sandbox) {
    free++;
    taken.computeIfPresent(sandbox, (_, count) -> count == 1 ? null : count - 1);
  }
}
