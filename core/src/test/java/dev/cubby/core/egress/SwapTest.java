package dev.cubby.core.egress;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.cubby.core.http.Fields;
import dev.cubby.core.http.RequestHead;
import java.net.ProtocolException;
import java.util.Base64;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class SwapTest {
  private static final Destination DIALLED = new Destination("api.test", 443);
  private static final Binding BINDING = new Binding("HOLDER", "the-value", List.of("api.test"));

  /** Its parts are the method and target, then the headers. */
  private static RequestHead request(String text) {
    List<String> lines = List.of(text.split("\\|"));
    Fields fields = new Fields();
    lines.stream()
        .skip(1)
        .map(line -> line.split(": ", 2))
        .forEach(pair -> fields.add(pair[0], pair[1]));
    String[] first = lines.getFirst().split(" ", 2);
    return new RequestHead(first[0], first[1], fields);
  }

  private static String basic(String login) {
    return "Basic " + Base64.getEncoder().encodeToString(login.getBytes(UTF_8));
  }

  @Test
  void putsTheValueInHeadersAndBasicLoginsButNotInTheTarget() {
    RequestHead request =
        request(
            "GET /?k=HOLDER|Host: API.test:443|X-Api-Key: a HOLDER|Authorization: "
                + basic("me:HOLDER"));

    Swap.apply(request, DIALLED, List.of(BINDING));

    assertThat(request.fields().first("X-Api-Key")).isEqualTo("a the-value");
    assertThat(request.fields().first("Authorization")).isEqualTo(basic("me:the-value"));
    assertThat(request.target()).isEqualTo("/?k=HOLDER");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "GET /|Host: other.test|Key: HOLDER",
        "GET /|Host: api.test:8443|Key: HOLDER",
        "GET /|Host: api.test|Host: other.test|Key: HOLDER",
        "GET /|Key: HOLDER",
        "GET https://other.test/|Host: api.test|Key: HOLDER",
        "TRACE /|Host: api.test|Key: HOLDER",
        "GET /|Host: api.test|User-Agent: HOLDER|Origin: HOLDER|X-Request-Id: HOLDER"
      })
  void leavesThePlaceholderWhereTheValueCouldGoElsewhereOrComeBack(String text) {
    RequestHead request = request(text);

    assertThat(Swap.apply(request, DIALLED, List.of(BINDING))).isEmpty();
    assertThat(request.fields()).noneMatch(field -> field.value().contains(BINDING.value()));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "POST /|Content-Length: 1|Transfer-Encoding: chunked",
        "POST /|Content-Length : 1",
        "GET /|A: b\rC: d"
      })
  void refusesARequestThatCouldBeReadInTwoWays(String text) {
    assertThatThrownBy(() -> Swap.requirePlain(request(text)))
        .isInstanceOf(ProtocolException.class);
  }

  @Test
  void aHostWithoutAPortMeansHttpsAlone() {
    assertThat(BINDING.isFor(DIALLED)).isTrue();
    assertThat(BINDING.isFor(new Destination("api.test", 80))).isFalse();
    assertThat(BINDING.isFor(new Destination("a.api.test", 443))).isFalse();
  }
}
