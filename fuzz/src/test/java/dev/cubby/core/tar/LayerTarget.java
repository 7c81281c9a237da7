package dev.cubby.core.tar;

import static java.io.OutputStream.nullOutputStream;
import static org.assertj.core.api.Assertions.assertThat;

import com.github.luben.zstd.Zstd;
import dev.cubby.fuzz.Target;
import dev.cubby.fuzz.Tars;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;

/**
 * A layer's bytes, plain or compressed. A failure is the layer's, and each entry's runs lie in
 * order inside its size and are exactly the content that comes.
 */
public final class LayerTarget implements Target {
  @Override
  public List<byte[]> seeds() throws IOException {
    List<byte[]> seeds = new ArrayList<>(Tars.seeds());
    seeds.add(Zstd.compress(seeds.getFirst()));
    return seeds;
  }

  @Override
  public boolean run(byte[] input) throws IOException {
    var given = new ByteArrayInputStream(Tars.sealed(input));
    try (var layer = new LayerStream(given, new Allowance(1 << 20, () -> {}), nullOutputStream())) {
      TarReader tar = new TarReader(layer);
      for (TarEntry entry; (entry = tar.next()) != null; ) {
        long end = 0;
        for (TarEntry.Run run : entry.runs()) {
          assertThat(run.offset()).isBetween(end, run.end());
          end = run.end();
        }
        assertThat(end).isBetween(0L, entry.size());
        assertThat(tar.content().transferTo(nullOutputStream())).isEqualTo(entry.storedBytes());
      }
      layer.drain();
      return true;
    } catch (LayerException _) {
      return false;
    }
  }
}
