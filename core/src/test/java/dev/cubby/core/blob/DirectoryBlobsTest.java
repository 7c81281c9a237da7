package dev.cubby.core.blob;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.cubby.core.id.BlobId;
import dev.cubby.core.settings.Settings;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

final class DirectoryBlobsTest implements BlobsContract {
  @TempDir Path folder;

  @Override
  public Blobs blobs() throws IOException {
    return new DirectoryBlobs(folder, new Settings(Map.of("disk.reserve", "1 MiB")));
  }

  @Test
  void refusesToWriteIntoTheReserve() throws IOException {
    Blobs blobs = new DirectoryBlobs(folder, new Settings(Map.of("disk.reserve", "1000 TiB")));

    assertThatThrownBy(() -> blobs.write(BlobId.random(), out -> out.write(1)))
        .hasMessageContaining("nearly out of disk space");
    assertThat(folder.resolve("drafts")).isEmptyDirectory();
  }
}
