package dev.cubby.cli.adapter;

import dev.cubby.cli.local.LocalFailures;
import dev.cubby.cli.local.TypedPaths;
import dev.cubby.sdk.CubbyException;
import dev.cubby.sdk.ErrorCode;
import dev.cubby.sdk.internal.LocalCalls;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * How far the agent reaches into this computer's files.
 *
 * @param within null for as far as the account does
 * @param tools those of the local tools that it has
 */
public record LocalAccess(@Nullable Path within, Set<String> tools) {
  boolean withholds(String tool) {
    return (tool.equals(LocalCalls.SYNC) || tool.equals(LocalCalls.PULL)) && !tools.contains(tool);
  }

  void require(String tool, String localPath) {
    if (withholds(tool)) {
      throw new CubbyException(
          ErrorCode.FORBIDDEN,
          "This adapter was started without " + tool + ".",
          "Hand over a patch or a download link instead.");
    }
    try {
      if (within != null && !TypedPaths.real(localPath).startsWith(within.toRealPath())) {
        throw new CubbyException(
            ErrorCode.FORBIDDEN,
            "This adapter reaches only into " + within + ".",
            "Pass a localPath in that folder.");
      }
    } catch (IOException e) {
      throw LocalFailures.of("follow localPath", e);
    }
  }
}
