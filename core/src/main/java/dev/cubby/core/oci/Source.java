package dev.cubby.core.oci;

import java.io.IOException;
import java.io.InputStream;

/** Where an image's parts come from. What it gives has the descriptor's size and digest. */
public interface Source {
  /** A fault is thrown before the last byte can be read. */
  InputStream blob(Descriptor blob) throws IOException;

  default InputStream manifest(Descriptor manifest) throws IOException {
    return blob(manifest);
  }
}
