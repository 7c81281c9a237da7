package dev.cubby.acceptance;

import static org.assertj.core.api.Assertions.assertThat;

import com.sun.net.httpserver.HttpServer;
import dev.cubby.core.runtime.Limitation;
import dev.cubby.sdk.ExecRequest;
import dev.cubby.sdk.ExecResult;
import dev.cubby.sdk.Isolation;
import dev.cubby.sdk.ProcessInputRequest;
import dev.cubby.sdk.ProjectChange;
import dev.cubby.sdk.SandboxClient;
import dev.cubby.sdk.StartRequest;
import dev.cubby.sdk.Step;
import java.io.IOException;
import java.net.DatagramPacket;
import java.net.DatagramSocket;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;
import org.xbill.DNS.ARecord;
import org.xbill.DNS.DClass;
import org.xbill.DNS.Flags;
import org.xbill.DNS.Message;
import org.xbill.DNS.Name;
import org.xbill.DNS.Rcode;
import org.xbill.DNS.Section;
import org.xbill.DNS.Type;

/**
 * On a host whose only resolver is on loopback, as with systemd-resolved. That resolver is the
 * test's own, and every name that it knows leads to the test's own web server.
 */
@ExtendWith(SharedInstallation.class)
@Tag("root")
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
abstract class NetworkSuite {
  private final Isolation level;
  private final InetAddress resolverAddress;
  private final AtomicInteger requests = new AtomicInteger();
  private final Set<String> lookups = ConcurrentHashMap.newKeySet();

  private Witness witness;
  private DatagramSocket resolver;
  private HttpServer web;
  private int port;
  private TestInstallation cubby;
  private SandboxClient sandbox;

  /** Suites run side by side, so each has an address of its own. */
  NetworkSuite(String resolverAddress, Isolation level) {
    this.level = level;
    this.resolverAddress = InetAddress.ofLiteral(resolverAddress);
  }

  TestInstallation install(Map<String, String> settings, Consumer<ProcessBuilder> adjustment) {
    return TestInstallation.start(settings, adjustment);
  }

  /** The shared installation comes first because it builds the image, which needs real DNS. */
  @BeforeAll
  void up(TestInstallation shared, @TempDir Path scratch) throws IOException {
    assertThat(shared.isHealthy()).isTrue();
    resolver = new DatagramSocket(53, resolverAddress);
    Thread.startVirtualThread(this::answerQueries);
    web = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    web.createContext(
        "/",
        exchange -> {
          requests.incrementAndGet();
          exchange.sendResponseHeaders(204, -1);
          exchange.close();
        });
    web.createContext(
        "/held",
        exchange -> {
          exchange.sendResponseHeaders(200, 0);
          exchange.getResponseBody().flush();
        });
    web.start();
    port = web.getAddress().getPort();
    Path resolvConf =
        Files.writeString(
            scratch.resolve("resolv.conf"),
            "nameserver " + resolverAddress.getHostAddress() + "\n");
    Files.setPosixFilePermissions(resolvConf, PosixFilePermissions.fromString("rw-r--r--"));
    List<String> wrapper =
        List.of(
            "unshare",
            "--mount",
            "sh",
            "-ec",
            "mount --bind \"$0\" /etc/resolv.conf; exec \"$@\"",
            resolvConf.toString());
    Files.setPosixFilePermissions(scratch, PosixFilePermissions.fromString("rwxr-xr-x"));
    String trusted = Witness.certify(scratch).toString();
    cubby =
        install(
            Map.of(
                "egress.allow-private",
                "*.secure.test, *.allowed.test:" + port,
                "microvm.accelerator",
                "emulation"),
            up ->
                up.command(Stream.concat(wrapper.stream(), up.command().stream()).toList())
                    .environment()
                    .put("CURL_CA_BUNDLE", trusted));
    witness = Witness.start(cubby.client(), scratch);
    cubby.client().projects().change(new ProjectChange(null, null, level));
    sandbox = cubby.client().sandbox(cubby.client().start(StartRequest.builder().build()).id());
  }

  @AfterAll
  void down() {
    web.stop(0);
    resolver.close();
    cubby.close();
  }

  @Test
  void aNameFromTheHostsLoopbackResolverResolvesAndAnUnknownOneDoesNot() {
    assertThat(status("app.allowed.test")).isEqualTo("204");
    assertThat(sandbox.exec("curl -s http://unknown.invalid/").exitCode())
        .as("could not resolve")
        .isEqualTo(6);
  }

  @Test
  void aServerOnTheHostsLoopbackIsOutOfReachByEveryRoad() {
    int before = requests.get();
    assertThat(Stream.of("127.0.0.1", "localhost", "[::1]").map(this::status)).containsOnly("000");
    assertThat(Stream.of("host.cubby.internal", "forbidden.test").map(this::status))
        .containsOnly("403");
    assertThat(sandbox.exec("curl -s app.allowed.test:%d/healthz".formatted(cubby.port())).stdout())
        .contains("egress.allow-private");
    assertThat(requests).hasValue(before);
  }

  @Test
  void eachStepListsTheHostsThatItsOwnCommandContacted() {
    ExecResult waiting =
        sandbox.exec(
            ExecRequest.shell("read -r; curl -s early.allowed.test:" + port)
                .background(true)
                .build());
    ExecResult later =
        sandbox.exec(
            ExecRequest.shell(
                    "curl -s late.allowed.test:%d forbidden.test:%1$d; read -r".formatted(port))
                .readyLog("refused")
                .build());
    for (ExecResult command : List.of(waiting, later)) {
      sandbox.process(command.execId()).input(new ProcessInputRequest("\n", true));
      sandbox.process(command.execId()).await(SandboxFixture.PATIENCE);
    }
    if (Limitation.of(level).contains(Limitation.GUESSED_HOSTS)) {
      assertThat(Stream.concat(hosts(waiting).stream(), hosts(later).stream()))
          .map(Step.Host::host)
          .containsExactlyInAnyOrder("early.allowed.test", "forbidden.test", "late.allowed.test");
      return;
    }
    assertThat(hosts(waiting))
        .containsExactly(new Step.Host("early.allowed.test", port, true, null));
    assertThat(hosts(later))
        .usingRecursiveFieldByFieldElementComparatorIgnoringFields("reason")
        .containsExactly(
            new Step.Host("forbidden.test", port, false, null),
            new Step.Host("late.allowed.test", port, true, null));
  }

  @Nested
  class Rules extends EgressRulesTest {
    Rules() {
      super(cubby, port, lookups);
    }
  }

  @Nested
  class BoundSecrets extends BoundSecretsTest {
    BoundSecrets() {
      super(cubby, witness);
    }
  }

  private List<Step.Host> hosts(ExecResult result) {
    return sandbox.status().steps().stream()
        .filter(step -> step.id().equals(result.stepId()))
        .findFirst()
        .orElseThrow()
        .hosts();
  }

  private String status(String host) {
    return sandbox
        .exec("curl -s -o /dev/null -w '%%{http_code}' 'http://%s:%d/'".formatted(host, port))
        .stdout();
  }

  private void answerQueries() {
    try {
      while (true) {
        DatagramPacket packet = new DatagramPacket(new byte[1500], 1500);
        resolver.receive(packet);
        Message message = new Message(Arrays.copyOf(packet.getData(), packet.getLength()));
        Name name = message.getQuestion().getName();
        lookups.add(name.toString());
        message.getHeader().setFlag(Flags.QR);
        message.getHeader().setFlag(Flags.RA);
        if (!name.subdomain(Name.fromString("test."))) {
          message.getHeader().setRcode(Rcode.NXDOMAIN);
        } else if (message.getQuestion().getType() == Type.A) {
          message.addRecord(
              new ARecord(name, DClass.IN, 0, InetAddress.getLoopbackAddress()), Section.ANSWER);
        }
        packet.setData(message.toWire());
        resolver.send(packet);
      }
    } catch (IOException e) {
      assertThat(resolver.isClosed()).as("the resolver ended with %s", e).isTrue();
    }
  }
}
