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
  int MAX_LENGTH = 640;
  Pattern FORM =
      Pattern.compile(
          "CUBBY1 (?<token>\\p{Graph}+) "
              + "(?:(?<dns>dns|ports)|tcp (?<host>[\\w.-]+) (?<port>\\d{1,5}) (?<process>\\S+))");

  String token();

  /** One DNS query follows. With {@code ports}, no rule redirects this guest's connections. */
  record Dns(String token, boolean ports) implements Greeting {}

  /**
   * A program connected to this address and port, or asked the guest's proxy for them. It gets one
   * byte: 0 to go on, 1 to reset.
   *
   * @param name in place of the address, if the proxy was asked for one
   */
  record Tcp(
      String token,
      @Nullable InetAddress address,
      @Nullable String name,
      int port,
      @Nullable ProcessId process)
      implements Greeting {}

  /** {@code onSilence} runs if the line has not all come yet. */
  static Greeting read(SocketChannel guest, Runnable onSilence) throws IOException {
    Matcher line = FORM.matcher(Wire.readLine(guest, MAX_LENGTH, onSilence));
    if (!line.matches()) {
      throw new ProtocolException("Not a greeting");
    }
    if (line.group("dns") != null) {
      return new Dns(line.group("token"), line.group("dns").equals("ports"));
    }
    int port = Integer.parseInt(line.group("port"));
    if (port < 1 || port > 65_535) {
      throw new ProtocolException("Not a port");
    }
    String process = line.group("process");
    String host = line.group("host");
    String name = Names.parse(host).orElse(null);
    if (name == null && !host.matches("\\d+(\\.\\d+){3}")) {
      throw new ProtocolException("Not a host");
    }
    try {
      return new Tcp(
          line.group("token"),
          name == null ? Inet4Address.ofLiteral(host) : null,
          name,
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
