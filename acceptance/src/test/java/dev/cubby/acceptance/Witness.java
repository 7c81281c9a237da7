package dev.cubby.acceptance;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.cubby.sdk.CubbyClient;
import dev.cubby.sdk.EgressRules;
import dev.cubby.sdk.ExecRequest;
import dev.cubby.sdk.SandboxClient;
import dev.cubby.sdk.StartRequest;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HexFormat;
import java.util.List;

/**
 * A TLS host for every name under {@code secure.test}. It runs in a sandbox, so its network
 * namespace is its own, with no way out.
 */
record Witness(SandboxClient sandbox, int port) {
  /** Returns the certificate, which an installation must trust. */
  static Path certify(Path folder) {
    Outcome.of(
            new ProcessBuilder(
                    "sh",
                    "-ec",
                    """
                    openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 2 \\
                      -subj /CN=witness -addext 'subjectAltName=DNS:*.secure.test' \\
                      -keyout key.pem -out certificate.pem
                    """)
                .directory(folder.toFile()))
        .succeeded();
    return folder.resolve("certificate.pem");
  }

  static Witness start(CubbyClient cubby, Path folder) throws IOException {
    SandboxClient sandbox =
        cubby.sandbox(
            cubby.start(StartRequest.builder().size(0.5).egress(EgressRules.NONE).build()).id());
    for (Path file :
        List.of(
            folder.resolve("key.pem"),
            folder.resolve("certificate.pem"),
            Launcher.CHECKOUT.resolve("acceptance/apps/witness.mjs"))) {
      sandbox.files().write(file.getFileName().toString(), Files.readAllBytes(file));
    }
    assertThat(
            sandbox
                .exec(ExecRequest.shell("node witness.mjs").readyLog("listening").build())
                .ready())
        .isTrue();
    return new Witness(sandbox, sandbox.ports().expose(8443).hostPort());
  }

  /** The credentials that it has been sent since the last call. */
  List<String> seen() {
    return new String(
            HexFormat.of().parseHex(sandbox.exec("curl -sk https://localhost:8443/seen").stdout()),
            UTF_8)
        .lines()
        .toList();
  }
}
