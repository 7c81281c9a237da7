package dev.cubby.core.egress;

import dev.cubby.core.id.SandboxId;
import dev.cubby.sdk.Step;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ProtocolException;
import java.nio.ByteBuffer;
import java.nio.channels.SocketChannel;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.concurrent.TimeoutException;
import org.xbill.DNS.AAAARecord;
import org.xbill.DNS.ARecord;
import org.xbill.DNS.DClass;
import org.xbill.DNS.Flags;
import org.xbill.DNS.Header;
import org.xbill.DNS.Message;
import org.xbill.DNS.Opcode;
import org.xbill.DNS.Rcode;
import org.xbill.DNS.Section;
import org.xbill.DNS.Type;

/**
 * The sandboxes' DNS. It answers each name that exists with a synthetic IPv4 address, by which the
 * gateway later knows the name behind a connection.
 */
final class NameService {
  private static final Duration IDLE_TIMEOUT = Duration.ofSeconds(10);
  private static final int MAX_QUERY_BYTES = 4096;
  private static final int TTL_SECONDS = 300;

  /** Well within the time for which a guest listens after a lookup. */
  private static final int LOOPBACK_TTL_SECONDS = 30;

  private static final int HTTPS_PORT = 443;
  private static final int MAX_PORTS = 32;

  private final EgressLedger ledger;
  private final Switchboard switchboard;
  private final Customs customs;
  private final Router router;

  NameService(EgressLedger ledger, Switchboard switchboard, Customs customs, Router router) {
    this.customs = customs;
    this.ledger = ledger;
    this.switchboard = switchboard;
    this.router = router;
  }

  /** Answers queries until the guest closes or falls silent, which ends it with an exception. */
  @SuppressWarnings("ThreadPriorityCheck")
  void answerAll(SandboxId sandbox, SocketChannel guest) throws IOException, InterruptedException {
    while (guest.isOpen()) {
      answerOne(sandbox, guest, false);
      Thread.yield(); // With queries waiting nothing blocks, so it would keep its carrier thread.
    }
  }

  /**
   * Reads one query and writes its reply, each after its length in two bytes.
   *
   * @param withPorts whether the guest is to listen for the name itself, and is first told where
   */
  void answerOne(SandboxId sandbox, SocketChannel guest, boolean withPorts)
      throws IOException, InterruptedException {
    Message query;
    try (Deadline _ = new Deadline(IDLE_TIMEOUT, guest)) {
      int length = Wire.read(guest, 2).getChar();
      if (length > MAX_QUERY_BYTES) {
        throw new ProtocolException("A query of " + length + " bytes");
      }
      query = parse(Wire.read(guest, length).array());
    }
    Message message = reply(sandbox, query, withPorts);
    byte[] ports = withPorts ? ports(sandbox, message) : new byte[0];
    byte[] reply = message.toWire();
    int length = ports.length + reply.length;
    try (Deadline _ = new Deadline(IDLE_TIMEOUT, guest)) {
      Wire.write(
          guest,
          ByteBuffer.allocate(2 + length).putChar((char) length).put(ports).put(reply).flip());
    }
  }

  /** A count of ports, the name's address, and those ports. */
  private byte[] ports(SandboxId sandbox, Message reply) {
    if (!(reply.getSection(Section.ANSWER).stream().findFirst().orElse(null)
            instanceof ARecord answer)
        || SyntheticAddresses.numberOf(answer.getAddress()).isEmpty()) {
      return new byte[5];
    }
    String name = Names.parse(answer.getName().toString()).orElseThrow();
    List<Integer> granted =
        switchboard.endpoints(sandbox).stream()
            .filter(endpoint -> endpoint.host().equals(name))
            .map(Address::port)
            .limit(MAX_PORTS)
            .toList();
    List<Integer> ports =
        switchboard
            .line(sandbox, name)
            .map(line -> List.of(line.port()))
            .orElse(granted.isEmpty() ? List.of(HTTPS_PORT) : granted);
    ByteBuffer bytes = ByteBuffer.allocate(5 + 4 * ports.size());
    bytes.put((byte) ports.size()).put(answer.getAddress().getAddress());
    ports.forEach(bytes::putInt);
    return bytes.array();
  }

  private static Message parse(byte[] query) throws IOException {
    try {
      return new Message(query);
    } catch (IllegalArgumentException e) {
      throw new IOException("Not a DNS message", e);
    }
  }

  private Message reply(SandboxId sandbox, Message query, boolean onLoopback)
      throws InterruptedException {
    Message reply = new Message(query.getHeader().getID());
    Header header = reply.getHeader();
    header.setFlag(Flags.QR);
    header.setFlag(Flags.RA);
    if (query.getHeader().getFlag(Flags.RD)) {
      header.setFlag(Flags.RD);
    }
    if (query.getHeader().getOpcode() != Opcode.QUERY) {
      header.setRcode(Rcode.NOTIMP);
    } else if (query.getSection(Section.QUESTION).size() != 1) {
      header.setRcode(Rcode.FORMERR);
    } else {
      reply.addRecord(query.getQuestion(), Section.QUESTION);
      header.setRcode(answer(sandbox, reply, onLoopback));
    }
    return reply;
  }

  /** Adds the answer to the reply's question, if it has one, and returns the response code. */
  private int answer(SandboxId sandbox, Message reply, boolean onLoopback)
      throws InterruptedException {
    var question = reply.getQuestion();
    if (question.getDClass() != DClass.IN
        || (question.getType() != Type.A && question.getType() != Type.AAAA)) {
      return Rcode.NOERROR;
    }
    Optional<String> name = Names.parse(question.getName().toString());
    Switchboard.Line line = name.flatMap(known -> switchboard.line(sandbox, known)).orElse(null);
    // Such connections stay inside, and so outlast a restart of the server.
    if (line instanceof Switchboard.Inside inside && inside.direct()) {
      reply.addRecord(
          question.getType() == Type.A
              ? new ARecord(question.getName(), DClass.IN, 0, InetAddress.ofLiteral("127.0.0.1"))
              : new AAAARecord(question.getName(), DClass.IN, 0, InetAddress.ofLiteral("::1")),
          Section.ANSWER);
      return Rcode.NOERROR;
    }
    try {
      if (name.isEmpty() || (line == null && !exists(sandbox, name.get()))) {
        return Rcode.NXDOMAIN;
      }
    } catch (TimeoutException e) {
      return Rcode.SERVFAIL;
    }
    if (question.getType() == Type.A) {
      OptionalInt number = ledger.numberFor(sandbox, name.get());
      if (number.isEmpty()) {
        return Rcode.REFUSED;
      }
      InetAddress address = SyntheticAddresses.of(number.getAsInt(), onLoopback);
      reply.addRecord(
          new ARecord(
              question.getName(),
              DClass.IN,
              onLoopback ? LOOPBACK_TTL_SECONDS : TTL_SECONDS,
              address),
          Section.ANSWER);
    }
    return Rcode.NOERROR;
  }

  /** A name that the rules refuse never reaches a resolver, since a lookup can carry data out. */
  private boolean exists(SandboxId sandbox, String name)
      throws TimeoutException, InterruptedException {
    Optional<String> refusal = customs.fence(sandbox).whyNotLookedUp(name);
    refusal.ifPresent(
        reason -> ledger.contacted(sandbox, null, new Step.Host(name, 0, false, reason)));
    return refusal.isEmpty() && router.exists(sandbox, name);
  }
}
