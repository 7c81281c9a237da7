package dev.cubby.core.log;

import org.jspecify.annotations.Nullable;

/** Translates stacks of generated JavaScript into the source that it was made from. */
public interface StackResolver {

  /**
   * Returns the stack with each frame that it can translate rewritten, and otherwise as it is. It
   * may take seconds.
   *
   * @param page the URL of the page that threw, if one did
   */
  String resolve(Origin origin, @Nullable String page, String stack);
}
