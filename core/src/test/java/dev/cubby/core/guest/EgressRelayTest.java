package dev.cubby.core.guest;

import static dev.cubby.core.guest.TestSandbox.TOKEN;
import static dev.cubby.core.guest.TestSandbox.eventually;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.channels.Channels;
import java.nio.channels.SocketChannel;
import java.nio.file.Files;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** The guest's half of egress, against a gateway that echoes and refuses port 25. */
class EgressRelayTest extends SandboxTestBase {
  private static final String DIAL =
      "sub dial { IO::Socket::IP->new(PeerHost => $_[1] // '198.18.0.7', PeerPort => $_[0]) }"
          + " sub fate { my $s = shift; $s && sysread($s, my $byte, 1) ? 'open' : \"$!\" }";
  private static final String ASK =
      "$s = IO::Socket::IP->new(PeerHost => '198.18.0.1', PeerPort => 53, Proto => 'udp');"
          + " $s->send(\"id\\1\\0........question\"); $s->recv($_, 999);";

  private final List<String> greetings = new CopyOnWriteArrayList<>();

  @Override
  TestSandbox.Option[] options() {
    return new TestSandbox.Option[] {TestSandbox.Option.REDIRECT};
  }

  @Test
  void aConnectionNamesItsDestinationAndKeepsAHalfClose() throws IOException {
    try (Peer _ = gateway()) {
      Run run =
          sandbox.run(
              Script.perl(
                  DIAL
                      + "$s = dial(443); if (!fork) { print $s 'x' x 9e6; shutdown $s, 1; exit }"
                      + " local $/; print length <$s>"));
      assertThat(run.stdout()).isEqualTo("9000000");
      assertThat(greetings).containsExactly("CUBBY1 " + TOKEN + " tcp 198.18.0.7 443 " + run.id());
    }
  }

  @Test
  void amongSeveralCommandsTheOwnerIsFoundByItsSocket() throws IOException {
    try (Peer _ = gateway()) {
      String script = DIAL + "$s = dial(80, <STDIN>); print $s 'x'; print fate($s)";
      Run asUser = sandbox.spawn(Script.perl(script).withStdin());
      Run asRoot = sandbox.spawn(Script.perl(script).withStdin().as("root"));
      sandbox.spawn(Script.of("sleep 600")).detach();
      guest.write(asUser.id(), "198.18.0.7".getBytes(UTF_8), true, LONG);
      asUser.finish();
      // Java, for one, reaches IPv4 addresses through IPv6 sockets.
      guest.write(asRoot.id(), "::ffff:198.18.0.7".getBytes(UTF_8), true, LONG);
      asRoot.finish();
      assertThat(greetings)
          .map(line -> line.substring(line.lastIndexOf(' ') + 1))
          .containsExactly(asUser.id().value(), asRoot.id().value());
    }
  }

  @Test
  void aRefusalAMissingGatewayAndADirectCallAllReset() throws IOException {
    String reset = "Connection reset by peer";
    assertThat(sandbox.output(Script.perl(DIAL + "print fate(dial(80))"))).isEqualTo(reset);
    try (Peer _ = gateway()) {
      assertThat(sandbox.output(Script.perl(DIAL + "print fate(dial(1, '127.0.0.1'))")))
          .isEqualTo(reset);
      assertThat(greetings).isEmpty();
      assertThat(sandbox.output(Script.perl(DIAL + "print fate(dial(25))"))).isEqualTo(reset);
    }
  }

  @Test
  void connectionsAreBoundedAndLeaveNothingOpen() throws IOException {
    long before = guestDescriptors();
    String many =
        "$SIG{PIPE} = 'IGNORE'; @s = map { scalar dial(80) } 1..1030; $_ && syswrite $_, 'x' for"
            + " @s; print scalar grep { fate($_) eq 'open' } @s";
    try (Peer _ = gateway()) {
      Script script = Script.of("ulimit -n 2000; exec perl -MIO::Socket::IP -e \"$P\"");
      assertThat(sandbox.output(script.with("P", DIAL + many))).isEqualTo("1024");
      eventually(() -> guestDescriptors() <= before);
    }
  }

  @Test
  void aDnsQueryGetsTheGatewaysAnswer() throws IOException {
    try (Peer _ = gateway()) {
      assertThat(sandbox.output(Script.perl(ASK + "print"))).isEqualTo("ID\1\0........QUESTION");
      assertThat(greetings).containsExactly("CUBBY1 " + TOKEN + " dns");
    }
  }

  @Test
  void withNoGatewayADnsQueryFailsAtOnce() {
    assertThat(sandbox.output(Script.perl(ASK + "print join ' ', unpack 'a2 H4 x8 a*'")))
        .isEqualTo("id 8102 question");
  }

  private Peer gateway() throws IOException {
    return new Peer(sandbox.gatewaySocket(), this::serve);
  }

  private void serve(SocketChannel connection) throws IOException {
    var in = new DataInputStream(Channels.newInputStream(connection));
    var out = new DataOutputStream(Channels.newOutputStream(connection));
    String greeting = readLine(in);
    greetings.add(greeting);
    if (greeting.endsWith(" dns")) {
      String query = new String(in.readNBytes(in.readUnsignedShort()), UTF_8);
      out.writeShort(query.length());
      out.writeBytes(query.toUpperCase(Locale.ROOT));
    } else if (greeting.contains(" 25 ")) {
      out.write(1);
    } else {
      out.write(0);
      in.transferTo(out);
    }
  }

  private static String readLine(InputStream in) throws IOException {
    StringBuilder line = new StringBuilder();
    for (int next = in.read(); next >= 0 && next != '\n'; next = in.read()) {
      line.append((char) next);
    }
    return line.toString();
  }

  private long guestDescriptors() throws IOException {
    try (Stream<?> descriptors = Files.list(sandbox.proc().resolve("fd"))) {
      return descriptors.count();
    }
  }
}
