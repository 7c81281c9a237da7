package dev.cubby.server.wire;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.cubby.sdk.BuildRequest;
import dev.cubby.sdk.CubbyException;
import dev.cubby.sdk.EditRequest;
import dev.cubby.sdk.ExecRequest;
import dev.cubby.sdk.RenewRequest;
import dev.cubby.sdk.TerminalSize;
import dev.cubby.sdk.internal.Json;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class ArgumentsTest {
  @Test
  void convertsEachValueByItsDeclaredType() {
    ExecRequest request =
        parse(
            """
            {"cmd": "ls", "timeoutSec": " 30 ", "background": "False", "readyPort": 80.0, "cwd": " ", "user": null,
             "env": "{\\"PORT\\": 3000, \\"GONE\\": null}", "argv": "", "terminal": "{\\"rows\\": \\"24\\", \\"columns\\": 80}"}
            """);
    assertThat(request)
        .isEqualTo(
            ExecRequest.shell("ls")
                .timeout(Duration.ofSeconds(30))
                .background(false)
                .readyPort(80)
                .env(Map.of("PORT", "3000"))
                .terminal(new TerminalSize(24, 80))
                .build());
  }

  @Test
  void oneStringIsAListOfOne() {
    assertThat(out("dist")).containsExactly("dist");
    assertThat(out("[id].js")).containsExactly("[id].js");
    assertThat(out("2025")).containsExactly("2025");
    assertThat(out(" [\"a\", \"b\"]")).containsExactly("a", "b");
    assertThat(out("[]")).isEmpty();
    assertThatThrownBy(() -> out("['a', 'b']")).hasMessageStartingWith("out cannot be");
  }

  @Test
  void dataIsNeverParsedOrDropped() {
    assertThat(parse("{\"stdin\": \"\\n\"}").stdin()).isEqualTo("\n");
    assertThat(
            Arguments.parse(
                EditRequest.class,
                "\uFEFF{\"path\": \"p\", \"old\": \"{\\\"a\\\": 1}\", \"new\": \"\"}"
                    .getBytes(UTF_8)))
        .isEqualTo(new EditRequest("p", "{\"a\": 1}", ""));
  }

  @Test
  void anUnknownNameIsRefusedWithTheNearest() {
    assertThatThrownBy(() -> parse("{\"timeout_sec\": 5}"))
        .isInstanceOfSatisfying(
            CubbyException.class, e -> assertThat(e.next()).isEqualTo("Did you mean timeoutSec?"));
  }

  @Test
  void aNameWithTheSameFirstWordIsSuggestedBeforeANearerOne() {
    Shape shape = Shape.of(RenewRequest.class).without("idleSeconds");
    assertThatThrownBy(() -> Arguments.read(shape, Json.MAPPER.readTree("{\"idleSeconds\": 5}")))
        .isInstanceOfSatisfying(
            CubbyException.class,
            e -> assertThat(e.next()).isEqualTo("Did you mean idleTimeoutMin?"));
  }

  @Test
  void aWrongValueIsNamed() {
    assertThatThrownBy(() -> parse("{\"cmd\": [\"ls\"]}")).hasMessage("cmd cannot be [\"ls\"].");
    assertThatThrownBy(() -> parse("{\"readyPort\": 1.5}")).hasMessage("readyPort cannot be 1.5.");
    assertThatThrownBy(() -> parse("{\"readyPort\": 99999999999}"))
        .hasMessageStartingWith("readyPort cannot be");
    assertThatThrownBy(() -> parse("{\"waitSec\": 1e999}"))
        .hasMessageStartingWith("waitSec cannot be");
    assertThatThrownBy(() -> parse("{\"terminal\": {\"rows\": 1}}"))
        .hasMessage("columns is missing.");
    assertThatThrownBy(() -> parse("{\"argv\": [" + "1,".repeat(100_000) + "1]}"))
        .hasMessageContaining("more than 20,000 tokens");
    assertThatThrownBy(() -> parse("[".repeat(100_000)))
        .hasMessageContaining("more than 500 levels");
    assertThatThrownBy(() -> parse("{")).hasMessageStartingWith("The request is not JSON");
  }

  private static List<String> out(String text) {
    return Arguments.parse(
            BuildRequest.class, Json.MAPPER.writeValueAsBytes(Map.of("cmd", "make", "out", text)))
        .out();
  }

  private static ExecRequest parse(String json) {
    return Arguments.parse(ExecRequest.class, json.getBytes(UTF_8));
  }
}
