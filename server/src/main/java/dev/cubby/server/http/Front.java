package dev.cubby.server.http;

import java.io.IOException;

/** One way of speaking to Cubby. It translates to core, and holds no rule of its own. */
public interface Front {
  /**
   * Answers the request, or returns false if its path is not this front's. What it throws becomes
   * the response.
   */
  boolean handle(Exchange exchange) throws IOException;

  /** Whether pages of other origins may make this request. */
  default boolean admitsAnyPage(Exchange exchange) {
    return false;
  }
}
