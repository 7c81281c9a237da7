package dev.cubby.core.egress;

import dev.cubby.core.id.Ids;
import dev.cubby.core.id.ProcessId;
import java.io.IOException;
import java.net.Inet4Address;
import java.net.InetAddress;
import java.net.ProtocolException;
import java.nio.ByteBuffer;
import java.nio.channels.SocketChannel;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** The line with which a guest opens each connection to the gateway. */
sealed interface Greeting {
  int MAX_LENGTH = 512;
  Pattern FORM =
      Pattern.compile(
          "CUBBY1 (?<token>\\p{Graph}+) "
              + "(?:dns|tcp (?<address>\\d+(?:\\.\\d+){3}) (?<port>\\d{1,5}) (?<process>\\S+))");

  String token();

  /** One DNS query follows. */
  record Dns(String token) implements Greeting {}

  /** A program connected to this address and port. It gets one byte: 0 to go on, 1 to reset. */
  record Tcp(String token, InetAddress address, int port, @Nullable ProcessId process)
      implements Greeting {}

  static Greeting read(SocketChannel guest) throws IOException {
    Matcher line = FORM.matcher(Wire.readLine(guest, MAX_LENGTH));
    if (!line.matches()) {
      throw new ProtocolException("Not a greeting");
    }
    if (line.group("address") == null) {
      return new Dns(line.group("token"));
    }
    int port = Integer.parseInt(line.group("port"));
    if (port < 1 || port > 65_535) {
      throw new ProtocolException("Not a port");
    }
    String process = line.group("process");
    try {
      return new Tcp(
          line.group("token"),
          Inet4Address.ofLiteral(line.group("address")),
          port,
          Ids.isValid(ProcessId.PREFIX, process) ? new ProcessId(process) : null);
    } catch (IllegalArgumentException e) {
      throw new ProtocolException("Not an address");
    }
  }

  static void answer(SocketChannel guest, boolean goOn) throws IOException {
    Wire.write(guest, ByteBuffer.wrap(new byte[] {(byte) (goOn ? 0 : 1)}));
  }
}
