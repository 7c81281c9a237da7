package dev.cubby.server.link;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;

class FormFileTest {
  private static final String HEAD =
      """
      --BOUND\r
      Content-Disposition: form-data; name="note"\r
      \r
      hi\r
      --BOUND\r
      Content-Disposition: form-data; name="file"; filename="a"\r
      \r
      """;
  private static final List<String> LOOKALIKES =
      List.of("\r", "\n", "\r\n", "\r\n-", "\r\n--BOUNx", "\n--Bx", "x--BOUNDx", "x");

  @Test
  void contentThatResemblesTheBoundaryArrivesUnchangedWhereverAPieceEnds() throws IOException {
    Random random = new Random(1);
    for (int round = 0; round < 1000; round++) {
      StringBuilder content = new StringBuilder();
      content.repeat('x', round % 2 == 0 ? 0 : (64 << 10) - HEAD.length() - random.nextInt(40));
      random
          .ints(random.nextInt(8), 0, LOOKALIKES.size())
          .forEach(at -> content.append(LOOKALIKES.get(at)));
      byte[] form = (HEAD + content + "\r\n--BOUND--\r\n").getBytes(UTF_8);

      FormFile file =
          new FormFile("multipart/form-data; boundary=BOUND", new ByteArrayInputStream(form));

      assertThat(file.name()).isEqualTo("a");
      assertThat(shown(new String(file.readAllBytes(), UTF_8)))
          .as("round %d", round)
          .isEqualTo(shown(content.toString()));
    }
  }

  private static String shown(String text) {
    return text.length()
        + " "
        + text.substring(Math.max(0, text.length() - 80)).replace("\r", "\\r").replace("\n", "\\n");
  }
}
