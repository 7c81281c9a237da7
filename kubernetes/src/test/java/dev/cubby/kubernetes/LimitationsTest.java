package dev.cubby.kubernetes;

import static org.assertj.core.api.Assertions.assertThat;

import dev.cubby.sdk.internal.Json;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;

final class LimitationsTest {
  @Test
  void theDocsHaveEachInOneTable() throws IOException {
    List<String> listed =
        Pattern.compile("(?m)^\\| `([a-z_]+)` \\|")
            .matcher(Files.readString(Path.of("../docs/kubernetes.md")))
            .results()
            .map(row -> row.group(1))
            .toList();

    assertThat(listed).isEqualTo(Cluster.AT_WORST.stream().sorted().map(Json::name).toList());
  }
}
