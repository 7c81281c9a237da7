package dev.cubby.core.egress;

import static dev.cubby.core.egress.IsolatedNetwork.OWN;
import static dev.cubby.core.egress.IsolatedNetwork.PUBLIC;
import static dev.cubby.core.egress.IsolatedNetwork.WEB_PORT;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.xbill.DNS.Rcode;
import org.xbill.DNS.Type;

/** The gateway with the machine's real resolver, inside an {@link IsolatedNetwork}. */
@Timeout(60)
class IsolatedGatewayTest {
  @TempDir static Path folder;
  private static Process network;

  private final GatewayClient direct = new GatewayClient(folder.resolve("direct"));
  private final GatewayClient proxied = new GatewayClient(folder.resolve("proxied"));

  @BeforeAll
  static void start() throws IOException {
    network = IsolatedNetwork.start(folder);
  }

  @AfterAll
  static void stop() throws IOException, InterruptedException {
    network.getOutputStream().close();
    assertThat(network.waitFor()).isZero();
  }

  @Test
  void reachesPublicNamesThroughALoopbackResolverAndTheHostsFile() throws IOException {
    assertThat(get(direct, "public.test")).isEqualTo(PUBLIC);
    assertThat(get(direct, "in-hosts-file.test")).isEqualTo("11.0.0.9");
    assertThat(direct.get(PUBLIC, WEB_PORT)).isEqualTo(PUBLIC);
  }

  @ParameterizedTest
  @CsvSource({"missing.test", "127.0.0.1", "a\\032b.test"})
  void aNameThatDoesNotExistFailsAtTheLookup(String name) throws IOException {
    assertThat(direct.query(name, Type.A).getRcode()).isEqualTo(Rcode.NXDOMAIN);
  }

  @ParameterizedTest
  @CsvSource({
    "private.test, 10.0.0.5, a private address",
    "metadata.test, 169.254.169.254, metadata address",
    "own.test, " + OWN + ", the machine that runs this sandbox"
  })
  void refusesWhatIsNotPublicByNameAndByAddress(String name, String address, String reason)
      throws IOException {
    for (GatewayClient guest : List.of(direct, proxied)) {
      assertThat(get(guest, name)).startsWith("HTTP/1.1 403").contains(name, reason);
      assertThat(guest.get(address, WEB_PORT)).startsWith("HTTP/1.1 403").contains(reason);
      assertThat(guest.connect(address, 443)).isEmpty();
    }
  }

  @Test
  void reachesAPrivateMirrorOnlyByItsNameAndPort() throws IOException {
    assertThat(get(direct, "mirror.test")).isEqualTo("10.0.0.6");
    assertThat(direct.get("10.0.0.6", WEB_PORT)).startsWith("HTTP/1.1 403");
    assertThat(direct.get(direct.lookUp("mirror.test"), 8081)).startsWith("HTTP/1.1 403");
  }

  @Test
  void dialsOnlyThePublicAddressOfANameThatHasBoth() throws IOException {
    assertThat(get(direct, "mixed.test")).isEqualTo(PUBLIC);
  }

  @Test
  void aNameThatChangesItsAddressIsJudgedOnTheOneDialled() throws IOException {
    String address = direct.lookUp("rebinding.test");

    assertThat(direct.get(address, WEB_PORT)).contains("403", "a loopback address");
    assertThat(direct.get(address, WEB_PORT)).isEqualTo(PUBLIC);
  }

  @Test
  void oneSandboxsSyntheticAddressMeansNothingInAnother() throws IOException {
    String address = direct.lookUp("public.test");

    assertThat(new GatewayClient(direct.socket()).get(address, WEB_PORT))
        .contains("403", "no name has that address");
  }

  @Test
  void sendsPublicAndUnknownNamesThroughTheProxyAndMirrorsPastIt() throws IOException {
    assertThat(get(proxied, "public.test")).isEqualTo("CONNECT public.test:8080 HTTP/1.1");
    assertThat(get(proxied, "missing.test")).isEqualTo("CONNECT missing.test:8080 HTTP/1.1");
    assertThat(get(proxied, "mirror.test")).isEqualTo("10.0.0.6");
  }

  @Test
  void keepsNamesThatMayBePrivateFromTheProxy() throws IOException {
    assertThat(get(proxied, "mixed.test")).startsWith("HTTP/1.1 403");
    assertThat(proxied.query("intranet", Type.A).getRcode()).isEqualTo(Rcode.NXDOMAIN);
    assertThat(proxied.query("db.internal", Type.A).getRcode()).isEqualTo(Rcode.NXDOMAIN);
  }

  @Test
  void resetsAConnectionThatTheProxyRefuses() throws IOException {
    assertThat(proxied.connect(proxied.lookUp("blocked.test"), WEB_PORT)).isEmpty();
  }

  private static String get(GatewayClient guest, String name) throws IOException {
    return guest.get(guest.lookUp(name), WEB_PORT);
  }
}
