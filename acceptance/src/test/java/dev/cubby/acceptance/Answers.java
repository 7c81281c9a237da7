package dev.cubby.acceptance;

import static org.assertj.core.api.Assertions.assertThat;

import dev.cubby.sdk.ErrorCode;
import dev.cubby.sdk.internal.Json;
import java.net.http.HttpResponse;
import java.util.regex.Pattern;
import tools.jackson.databind.JsonNode;

/** Reads and checks what a {@link PlainProject} is answered. */
final class Answers {
  private Answers() {}

  static HttpResponse<String> succeeded(HttpResponse<String> response) {
    assertThat(response.statusCode()).as("%s: %s", response, response.body()).isBetween(200, 299);
    return response;
  }

  static JsonNode json(HttpResponse<String> response) {
    return Json.MAPPER.readTree(response.body());
  }

  static void assertProblem(ErrorCode code, String limit, HttpResponse<String> response) {
    JsonNode problem = Json.MAPPER.readTree(response.body());
    assertThat(problem.path("code").asString()).as(response.body()).isEqualTo(Json.name(code));
    assertThat(problem.get("next").asString()).isNotBlank();
    assertThat(response.body()).matches(body -> names(body, limit), "names " + limit);
  }

  /** For the protocols that have errors of their own form. */
  static void assertSays(int status, String limit, HttpResponse<String> response) {
    assertThat(response.statusCode()).as(response.body()).isEqualTo(status);
    assertThat(response.body()).matches(body -> names(body, limit), "names " + limit);
  }

  /** Whether the text has the limit, with or without commas, and not as part of a longer word. */
  static boolean names(String text, String limit) {
    String comma = "(?<=\\d),(?=\\d)";
    return Pattern.compile("\\b" + Pattern.quote(limit.replaceAll(comma, "")) + "\\b")
        .matcher(text.replaceAll(comma, ""))
        .find();
  }
}
