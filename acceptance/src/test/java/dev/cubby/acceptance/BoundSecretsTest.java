package dev.cubby.acceptance;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.cubby.sdk.ExecRequest;
import dev.cubby.sdk.SandboxClient;
import dev.cubby.sdk.SecretRequest;
import dev.cubby.sdk.StartRequest;
import java.util.List;
import java.util.UUID;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** A secret that is bound to {@code bound.secure.test}, and to a name that no certificate has. */
abstract class BoundSecretsTest {
  private final String value = "real-" + UUID.randomUUID();
  private final TestInstallation cubby;
  private final Witness witness;
  private SandboxClient sandbox;
  private String placeholder;

  BoundSecretsTest(TestInstallation cubby, Witness witness) {
    this.cubby = cubby;
    this.witness = witness;
  }

  @BeforeEach
  void start() {
    bind(value);
    sandbox =
        cubby
            .client()
            .sandbox(
                cubby
                    .client()
                    .start(
                        StartRequest.builder()
                            .size(0.5)
                            .checkpoints(true)
                            .secrets(List.of("TOKEN"))
                            .env("PORT", Integer.toString(witness.port()))
                            .build())
                    .id());
    placeholder = run("printf %s \"$TOKEN\"");
    assertThat(placeholder).startsWith("cubby_placeholder_");
    var _ = witness.seen();
  }

  @AfterEach
  void stop() {
    sandbox.stop();
  }

  @Test
  @Tag("root")
  void curlGitNodeAndPythonSendTheValueWhichIsThenNowhereOnTheMachine() {
    String marker = "marker-" + UUID.randomUUID();
    String answers =
        run(
            """
            url=https://bound.secure.test:$PORT
            set -e -o pipefail
            {
              curl -fsS -H "Authorization: Bearer $TOKEN" $url/first $url/again
              head -c 3000000 /dev/zero | curl -fsS -u "curl:$TOKEN" -T - $url/upload
              git ls-remote "https://git:$TOKEN@bound.secure.test:$PORT/git/repository"
              node -e 'fetch(process.argv[1], {headers: {authorization: `Bearer ${process.env.TOKEN}`}})
                .then(async (reply) => process.stdout.write(await reply.text()))' $url
              python3 -c 'import os, sys, urllib.request as web
            asked = web.Request(sys.argv[1], b"body", {"Authorization": "Bearer " + os.environ["TOKEN"]})
            print(web.urlopen(asked).read().decode(), end="")' $url
            } | tee answers
            cat /proc/[0-9]*/environ > environments 2>/dev/null || true
            """);
    sandbox.files().write("marker", marker.getBytes(UTF_8));
    String snapshot = sandbox.save("bound").checkpoint();

    assertThat(witness.seen().stream().distinct())
        .containsExactly(value, "curl:" + value, "git:" + value);
    assertThat(answers.replace("*", ""))
        .isEqualTo(" sent 0\n sent 0\ncurl: sent 3000000\n sent 0\n sent 4\n");
    assertThat(sandbox.files().read("environments")).asString(UTF_8).contains(placeholder);
    assertThat(StoredText.find(cubby, value, marker))
        .anyMatch(line -> line.contains(snapshot))
        .allMatch(line -> line.endsWith(marker));
    assertThat(cubby.output()).doesNotContain(value);
  }

  @Test
  void theValueGoesOnlyWhereTheDialledNameSniAndHostAgree() {
    run(
        """
        ask() { curl -fsS -H "Authorization: Bearer $TOKEN" "$@" || exit; }
        bound=bound.secure.test:$PORT other=other.secure.test:$PORT
        ask https://$other
        ask https://$other -H "Host: $bound"
        ask https://$bound -H "Host: $other"
        ask https://$bound --connect-to ::$other
        ask https://$other --connect-to ::$bound -H "Host: $bound" --insecure
        ask https://$bound --next -H "Authorization: Bearer $TOKEN" -H "Host: $other" https://$bound
        """);

    assertThat(witness.seen())
        .containsExactly(
            placeholder, placeholder, placeholder, placeholder, placeholder, value, placeholder);
  }

  @Test
  void aClientIsToldThatItsConnectionEndsAfterABody() {
    assertThat(
            run(
                "curl -si -d x -H \"Authorization: Bearer $TOKEN\""
                    + " https://bound.secure.test:$PORT/silent"))
        .startsWith("HTTP/1.1 200 OK\nConnection: close\n");
  }

  @Test
  void onlyABoundHostsTlsIsEnded() {
    String issuer =
        "curl -s -o /dev/null -w '%%{certs}' https://%s.secure.test:$PORT | grep ^Issuer";

    assertThat(run(issuer.formatted("bound"))).contains("Cubby gateway");
    assertThat(run(issuer.formatted("other"))).contains("witness");
  }

  @Test
  void aServerThatCannotProveItsNameIsSentNothing() {
    assertThat(
            run("curl -s -H \"Authorization: Bearer $TOKEN\" https://not.this.secure.test:$PORT"))
        .contains("did not prove over TLS");
    assertThat(witness.seen()).isEmpty();
  }

  @Test
  void aNewValueAndADeletionHoldForThePlaceholderAtOnce() {
    String ask =
        "curl -fsS -H 'Authorization: Bearer %s' https://bound.secure.test:$PORT"
            .formatted(placeholder);
    bind("rotated-value");
    run(ask);
    cubby.client().secrets().delete("TOKEN");
    run(ask);

    assertThat(witness.seen()).containsExactly("rotated-value", placeholder);
  }

  private void bind(String text) {
    cubby
        .client()
        .secrets()
        .set(
            SecretRequest.of("TOKEN", text)
                .boundTo(
                    List.of(
                        "bound.secure.test:" + witness.port(),
                        "not.this.secure.test:" + witness.port())));
  }

  private String run(String cmd) {
    return SandboxFixture.succeeded(
            sandbox.exec(ExecRequest.shell(cmd).waitUpTo(SandboxFixture.PATIENCE).build()))
        .stdout();
  }
}
