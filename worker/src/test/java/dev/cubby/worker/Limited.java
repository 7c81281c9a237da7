package dev.cubby.worker;

import dev.cubby.core.runtime.Limitation;

/** A machine under test, which may declare that it does less. The contracts hold it to that too. */
public interface Limited {
  default boolean has(Limitation limitation) {
    return false;
  }
}
