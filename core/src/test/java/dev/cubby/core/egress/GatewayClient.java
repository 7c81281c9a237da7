package dev.cubby.core.egress;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.cubby.core.id.ProcessId;
import dev.cubby.core.id.SandboxId;
import java.io.IOException;
import java.net.UnixDomainSocketAddress;
import java.nio.ByteBuffer;
import java.nio.channels.Channels;
import java.nio.channels.SocketChannel;
import java.nio.file.Path;
import java.util.Optional;
import org.xbill.DNS.ARecord;
import org.xbill.DNS.DClass;
import org.xbill.DNS.Message;
import org.xbill.DNS.Name;
import org.xbill.DNS.Section;
import org.xbill.DNS.Type;

/** Speaks to a gateway as one sandbox's guest does. */
record GatewayClient(Path socket, SandboxId sandbox, ProcessId process) {
  GatewayClient(Path socket) {
    this(socket, SandboxId.random(), ProcessId.random());
  }

  SocketChannel send(String text) throws IOException {
    SocketChannel channel = SocketChannel.open(UnixDomainSocketAddress.of(socket));
    Wire.write(channel, text);
    return channel;
  }

  /** Empty if the gateway tells the guest to reset the connection. */
  Optional<SocketChannel> connect(String address, int port) throws IOException {
    SocketChannel channel =
        send("CUBBY1 %s tcp %s %d %s\n".formatted(sandbox, address, port, process));
    if (Wire.read(channel, 1).get() == 0) {
      return Optional.of(channel);
    }
    channel.close();
    return Optional.empty();
  }

  /** All that comes back for an HTTP request. */
  String get(String address, int port) throws IOException {
    try (SocketChannel channel = connect(address, port).orElseThrow()) {
      Wire.write(channel, "GET / HTTP/1.1\r\n\r\n");
      channel.shutdownOutput();
      return rest(channel);
    }
  }

  Message query(String name, int type) throws IOException {
    try (SocketChannel channel = send("CUBBY1 %s dns\n".formatted(sandbox))) {
      return query(channel, name, type);
    }
  }

  static Message query(SocketChannel channel, String name, int type) throws IOException {
    Message query =
        Message.newQuery(
            org.xbill.DNS.Record.newRecord(Name.fromString(name, Name.root), type, DClass.IN));
    byte[] bytes = query.toWire();
    Wire.write(
        channel,
        ByteBuffer.allocate(2 + bytes.length).putChar((char) bytes.length).put(bytes).flip());
    Message reply = new Message(Wire.read(channel, Wire.read(channel, 2).getChar()));
    assertThat(reply.getHeader().getID()).isEqualTo(query.getHeader().getID());
    assertThat(reply.getQuestion().toString()).isEqualTo(query.getQuestion().toString());
    return reply;
  }

  String lookUp(String name) throws IOException {
    ARecord answer = (ARecord) query(name, Type.A).getSection(Section.ANSWER).getFirst();
    return answer.getAddress().getHostAddress();
  }

  static String rest(SocketChannel channel) throws IOException {
    return new String(Channels.newInputStream(channel).readAllBytes(), UTF_8);
  }
}
