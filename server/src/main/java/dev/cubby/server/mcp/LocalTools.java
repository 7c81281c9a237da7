package dev.cubby.server.mcp;

import dev.cubby.sdk.CubbyException;
import dev.cubby.sdk.Scope;
import dev.cubby.sdk.internal.LocalCalls;
import dev.cubby.server.wire.Shape;
import java.util.List;
import java.util.Set;

/** The tools that need the person's computer. The stdio adapter answers their calls itself. */
final class LocalTools {
  private LocalTools() {}

  static Tool sync() {
    return new Tool(
        LocalCalls.SYNC,
        "Send local files",
        """
        Make a folder in a sandbox match a folder on the person's computer, uncommitted work \
        included. Only what differs travels, so call it again after each local edit. In a git \
        repository it sends tracked and unignored files; elsewhere all but dependency and build \
        folders. skipped lists the rest, such as .env: use sandbox_secrets for those.
        Afterwards git diff in dest shows what has changed there since, and git status new files.
        A file that was edited in the sandbox is replaced, after a checkpoint; sandbox_pull first to keep it.
        """,
        Set.of(Tool.Hint.DESTRUCTIVE, Tool.Hint.IDEMPOTENT),
        Scope.WRITE,
        Shape.of(LocalCalls.Sync.class),
        List.of(LocalCalls.Synced.class),
        (_, _) -> {
          throw elsewhere(
              "Use git clone in the sandbox, sandbox_files, or a sandbox_upload link, to which curl"
                  + " -T sends an archive.");
        });
  }

  static Tool pull() {
    return new Tool(
        LocalCalls.PULL,
        "Fetch changed files",
        """
        Copy what has changed in a sandbox's folder or file to the person's computer. It changes \
        their real files, so use it only where they want that. It skips ignored files, deletes \
        nothing, and writes nothing outside localPath or in .git. If a file was also changed locally \
        since the sync, it writes nothing at all and names that file. At most 1 GB a call.
        """,
        Set.of(Tool.Hint.DESTRUCTIVE, Tool.Hint.IDEMPOTENT),
        Scope.WRITE,
        Shape.of(LocalCalls.Pull.class),
        List.of(LocalCalls.Pulled.class),
        (_, _) -> {
          throw elsewhere("Hand over a patch (git diff), or a download link from sandbox_get.");
        });
  }

  private static CubbyException elsewhere(String next) {
    return CubbyException.invalid(
        "Over HTTP, Cubby cannot reach the person's files. This tool needs the stdio adapter, cubby"
            + " mcp.",
        next);
  }
}
