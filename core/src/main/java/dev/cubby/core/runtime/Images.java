package dev.cubby.core.runtime;

import java.util.List;

/** The images that sandboxes can start from. Fails like {@link SandboxRuntime}. */
public interface Images {
  /** The image that each name now stands for. */
  List<Image> list();
}
