package dev.cubby.worker.layer;

import static java.io.OutputStream.nullOutputStream;

import dev.cubby.core.tar.Allowance;
import dev.cubby.core.tar.LayerException;
import dev.cubby.fuzz.Bytes;
import dev.cubby.fuzz.Target;
import dev.cubby.fuzz.Yard;
import dev.cubby.worker.linux.FileErrors;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.util.List;

/**
 * Layers that root unpacks, one over the other, from outlines with {@code |} between them. Nothing
 * outside the root changes, a failure is the layer's, and the result can be packed again.
 */
public final class UnpackedLayerTarget implements Target {
  private final Layers layers = new Layers(1_000_000);
  private final Yard yard = new Yard();

  public UnpackedLayerTarget() throws IOException {}

  @Override
  public List<byte[]> seeds() {
    return Bytes.each(
        "5\ta\n0\ta/f\ttext\n1\th\ta/f\n2\tl\ta\n0\tl/g\n6\tp\n3\tc",
        "0\ta/b/f\n0\tc/f\n|0\ta/.wh.b\n0\tc/g\n0\tc/.wh..wh..opq",
        "0\tout/file\n2\tl\t../out\n0\tl/file\tx\n1\th\tl/file\n|0\tl/.wh.file",
        "0\t@/file\n2\tl\t@\n5\tl/d\n2\tm\t@/file\n1\th\tm\n0\tm\tx\n|0\tl/.wh..wh..opq\n5\tl",
        "0\tf\t\tsecurity.capability\t\1\0\0\2" + "\0".repeat(16));
  }

  @Override
  public boolean run(byte[] input) throws IOException {
    try {
      Allowance allowance = new Allowance(1 << 20, () -> {});
      for (String outline : Bytes.text(input).split("\\|", 3)) {
        layers.apply(
            new ByteArrayInputStream(yard.archive(Bytes.of(outline))), yard.root(), allowance);
      }
      layers.pack(yard.root(), nullOutputStream());
      return true;
    } catch (LayerException _) {
      return false;
    } catch (IOException e) {
      // Before Linux 6.6, a file system in memory has no attributes in user.
      if (FileErrors.isUnsupported(e) && Bytes.text(input).contains("\tuser.")) {
        return false;
      }
      throw e;
    } finally {
      yard.checkAndClear();
    }
  }
}
