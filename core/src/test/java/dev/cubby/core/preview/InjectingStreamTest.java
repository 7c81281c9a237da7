package dev.cubby.core.preview;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.SequenceInputStream;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class InjectingStreamTest {
  private static final String ORIGIN = "https://k.example";
  private static final String OWN = "https://k.example/__cubby/";

  /** Each page has § where the script belongs. */
  @ParameterizedTest
  @ValueSource(
      strings = {
        "<!DOCTYPE html>\r\n<HTML lang='a>b'>\n<HEAD class=x>§<title>é</title></head><body><head>",
        "\uFEFF<!doctype html>§<meta charset=utf-8><p>",
        "<!-- <head> --><!--><html>§<header>a</header>",
        "  §plain text <head>",
        "§<script>'<meta http-equiv=content-security-policy content=\"default-src a\">'</script>",
        "<html><head>§</head><meta http-equiv=content-security-policy content='default-src a'>",
        "<html><head>§<meta name=\"unfinished",
        ""
      })
  void theScriptGoesInOnceAndEveryOtherByteStaysHoweverThePageIsCut(String page)
      throws IOException {
    Random seeded = new Random(1);
    for (int round = 0; round < 50; round++) {
      assertThat(injected(page.replace("§", ""), seeded))
          .isEqualTo(page.replace("§", PageScript.TAG));
    }
  }

  @Test
  void aPolicyInTheHeadIsWidened() throws IOException {
    assertThat(
            injected(
                "<head><META content=\"script-src &#x27;none&#x27;\""
                    + " HTTP-EQUIV='Content-Security-Policy'>",
                new Random(1)))
        .endsWith(
            "<META content=\"script-src %s\" HTTP-EQUIV='Content-Security-Policy'>".formatted(OWN));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
          img-src 'none' | img-src 'none'
          default-src 'none' | default-src 'none'; script-src OWN; connect-src OWN wss://k.example/__cubby/
          Script-Src 'unsafe-inline'; | script-src 'unsafe-inline' OWN
          script-src 'nonce-a' 'strict-dynamic' | script-src 'nonce-a' 'strict-dynamic' 'HASH'
          script-src a; script-src-elem b, trusted-types c | script-src a; script-src-elem b OWN, trusted-types c cubby
          """)
  void aPolicyLetsInTheScriptAndNothingElse(String policy, String widened) {
    assertThat(Policies.admitScript(policy, ORIGIN))
        .isEqualTo(widened.replace("OWN", OWN).replace("HASH", PageScript.HASH));
  }

  private static String injected(String page, Random cuts) throws IOException {
    byte[] bytes = page.getBytes(UTF_8);
    List<InputStream> pieces = new ArrayList<>();
    for (int at = 0, length; at < bytes.length; at += length) {
      length = 1 + cuts.nextInt(cuts.nextBoolean() ? 3 : 60);
      pieces.add(new ByteArrayInputStream(bytes, at, length));
    }
    return new String(
        new InjectingStream(new SequenceInputStream(Collections.enumeration(pieces)), ORIGIN)
            .readAllBytes(),
        UTF_8);
  }
}
