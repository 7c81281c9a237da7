package dev.cubby.worker;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import dev.cubby.core.runtime.SandboxRuntime;
import dev.cubby.sdk.Isolation;
import java.io.BufferedReader;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.StandardProtocolFamily;
import java.net.UnixDomainSocketAddress;
import java.nio.ByteBuffer;
import java.nio.channels.Channels;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.concurrent.FutureTask;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** The addresses here are reserved for tests, and a sandbox's namespace has no link out. */
class NetworkTest {
  @RegisterExtension final TestMachine machine = new TestMachine("auto", isolation());
  private SandboxRuntime runtime;
  Shell shell;

  Isolation isolation() {
    return Isolation.CONTAINER;
  }

  @BeforeEach
  void startSandbox() throws IOException {
    runtime = machine.startWorker().runtime();
    shell = new Shell(runtime.start(machine.spec()));
  }

  @Test
  void tcpReachesTheGatewayWithItsDestination() throws Exception {
    assertThat(greetingAfter("read -r word < /dev/tcp/198.18.0.7/443; test $word = hello"))
        .startsWith("CUBBY1 %s tcp 198.18.0.7 443 ".formatted(shell.address().token()));
  }

  @Test
  void lookupsReachTheGateway() throws Exception {
    assertThat(greetingAfter("timeout 60 getent hosts name.test. >/dev/null 2>&1 &"))
        .isEqualTo("CUBBY1 %s dns".formatted(shell.address().token()));
  }

  @Test
  void otherTrafficFailsAtOnce() {
    assertThat(shell.attempt("echo x > /dev/udp/198.18.0.7/443").output())
        .contains("Operation not permitted");
    assertThat(shell.attempt(": < /dev/tcp/2001:db8::1/443").output())
        .containsAnyOf("unreachable", "Cannot assign", "not supported");
  }

  @Test
  void itsOwnAddressesAndNamesLeadToItself() {
    assertThat(
            shell.python(
                """
                import socket, subprocess
                server = socket.create_server(('0.0.0.0', 8000))
                own = subprocess.check_output(['hostname', '-I'], text=True).split()
                for name in ['localhost', socket.gethostname(), *own]:
                    socket.create_connection((name, 8000))
                    print(name, server.accept()[0].getsockname()[0])
                """))
        .isEqualTo("localhost 127.0.0.1\ncubby 127.0.1.1\n192.0.0.2 192.0.0.2");
  }

  @Test
  void loopbackIsNeitherTheHostsNorAnotherSandboxs() throws IOException {
    try (ServerSocket host = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      new Shell(runtime.start(machine.spec()))
          .python(
              """
              import os, signal, socket
              server = socket.create_server(('0.0.0.0', %d))
              if os.fork() == 0: signal.pause()
              """
                  .formatted(host.getLocalPort()));
      assertThat(shell.attempt(": < /dev/tcp/127.0.0.1/" + host.getLocalPort()).output())
          .contains("Connection refused");
    }
  }

  /** Plays the gateway for one connection, and returns its first line. */
  String greetingAfter(String script) throws Exception {
    Path socket = machine.installation().gatewaySocket();
    try (ServerSocketChannel gateway = ServerSocketChannel.open(StandardProtocolFamily.UNIX)) {
      gateway.bind(UnixDomainSocketAddress.of(socket));
      Files.setPosixFilePermissions(socket, PosixFilePermissions.fromString("rw-rw-rw-"));
      FutureTask<String> greeting =
          new FutureTask<>(() -> {
            try (SocketChannel guest = gateway.accept()) {
              String line = new BufferedReader(Channels.newReader(guest, ISO_8859_1)).readLine();
              guest.write(ByteBuffer.wrap("\0hello\n".getBytes(ISO_8859_1)));
              return line;
            }
          });
      Thread.startVirtualThread(greeting);
      shell.run(script);
      return greeting.get();
    } finally {
      Files.delete(socket);
    }
  }
}
