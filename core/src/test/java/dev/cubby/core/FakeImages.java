package dev.cubby.core;

import dev.cubby.core.id.ImageDigest;
import dev.cubby.core.runtime.Image;
import dev.cubby.core.runtime.Images;
import java.io.InputStream;
import java.util.List;
import java.util.Map;

/** The images of a {@link FakeMachine}. */
final class FakeImages implements Images {
  @Override
  public List<Image> list() {
    return List.of(FakeMachine.SLIM);
  }

  @Override
  public ImageDigest derive(ImageDigest base, Map<String, String> env, InputStream layer) {
    throw new UnsupportedOperationException("Only real machines unpack layers");
  }
}
