package dev.cubby.core.blob;

import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.cubby.core.id.BlobId;
import dev.cubby.core.settings.Settings;
import dev.cubby.sdk.CubbyException;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Against the S3 server of {@code scripts/cluster}. */
@Tag("cluster")
final class S3BlobsTest implements BlobsContract {
  @TempDir Path folder;

  @Override
  public Blobs blobs() throws IOException {
    return withKey(variable("TEST_S3_SECRET_KEY"));
  }

  @Test
  void aWrongKeyIsSaidToBeOne() {
    assertThatThrownBy(() -> withKey("wrong").write(BlobId.random(), out -> out.write(1)))
        .isInstanceOf(CubbyException.class)
        .hasMessageContainingAll("bucket", "403");
    assertThat(folder).isEmptyDirectory();
  }

  private Blobs withKey(String secret) throws IOException {
    return new S3Blobs(
        folder,
        new Settings(
            Map.of(
                "disk.reserve",
                "1 MiB",
                "blobs.bucket",
                "s3://" + variable("TEST_S3_BUCKET") + "/contract/",
                "blobs.endpoint",
                variable("TEST_S3_ENDPOINT"),
                "blobs.access-key",
                variable("TEST_S3_ACCESS_KEY"),
                "blobs.secret-key",
                secret)));
  }

  private static String variable(String name) {
    return requireNonNull(System.getenv(name), "Run this through scripts/test-cluster");
  }
}
