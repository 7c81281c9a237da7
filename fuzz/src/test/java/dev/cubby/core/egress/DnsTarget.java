package dev.cubby.core.egress;

import static org.assertj.core.api.Assertions.assertThat;

import dev.cubby.core.id.ProcessId;
import dev.cubby.core.id.SandboxId;
import dev.cubby.fuzz.Bytes;
import dev.cubby.fuzz.Talker;
import dev.cubby.fuzz.Target;
import dev.cubby.sdk.Egress;
import dev.cubby.sdk.EgressRules;
import dev.cubby.sdk.Step;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.SocketChannel;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;
import javax.net.ssl.SSLContext;
import org.xbill.DNS.DClass;
import org.xbill.DNS.Flags;
import org.xbill.DNS.Message;
import org.xbill.DNS.Name;
import org.xbill.DNS.OPTRecord;
import org.xbill.DNS.Section;
import org.xbill.DNS.Type;

/**
 * A query to the gateway's DNS, after a byte that says whether it is a pod's. It ends the
 * connection or gets a reply with its id that fits the guest's buffer, and only host names are
 * stored. There is no resolver: services have the only names, and the rules refuse all others.
 */
public final class DnsTarget implements Target {
  private static final SandboxId SANDBOX = SandboxId.random();
  private static final int GUEST_BUFFER_BYTES = 4096;

  private final Talker guest = new Talker();
  private final Surroundings surroundings = new Surroundings();
  private final NameService names = new NameService(surroundings, surroundings, surroundings, null);

  public DnsTarget() throws IOException {}

  @Override
  public List<byte[]> seeds() throws IOException {
    List<byte[]> seeds = new ArrayList<>();
    for (String name : List.of("service.", "direct.", "Other.Test.")) {
      for (int type : List.of(Type.A, Type.AAAA, Type.TXT)) {
        Message query = new Message(7);
        query.addRecord(
            org.xbill.DNS.Record.newRecord(Name.fromString(name), type, DClass.IN),
            Section.QUESTION);
        query.addRecord(new OPTRecord(1232, 0, 0), Section.ADDITIONAL);
        seeds.add(Bytes.join(new byte[] {(byte) type}, query.toWire()));
      }
    }
    return seeds;
  }

  @Override
  public boolean run(byte[] input) throws Exception {
    boolean inPod = input[0] % 2 != 0;
    int length = input.length - 1;
    byte[] query =
        ByteBuffer.allocate(2 + length).putChar((char) length).put(input, 1, length).array();
    try (SocketChannel channel = guest.saying(query)) {
      names.answerOne(SANDBOX, channel, inPod);
    } catch (IOException _) {
      assertThat(guest.heard()).isEmpty();
      return false;
    }
    ByteBuffer answer = ByteBuffer.wrap(guest.heard());
    assertThat((int) answer.getChar())
        .isEqualTo(answer.remaining())
        .isLessThanOrEqualTo(GUEST_BUFFER_BYTES);
    Message reply = new Message(inPod ? answer.position(2 + 5 + 4 * answer.get(2)) : answer);
    assertThat(reply.getHeader().getID()).isEqualTo(ByteBuffer.wrap(query).getChar(2));
    assertThat(reply.getHeader().getFlag(Flags.QR)).isTrue();
    return true;
  }

  private static final class Surroundings implements EgressLedger, Switchboard, Customs {
    private final EgressRules none =
        Fence.check(new EgressRules(EgressRules.Mode.NONE, null, null));

    @Override
    public OptionalInt numberFor(SandboxId sandbox, String name) {
      checkName(name);
      return OptionalInt.of(name.length());
    }

    @Override
    public void contacted(SandboxId sandbox, ProcessId process, Step.Host host) {
      checkName(host.host());
    }

    private static void checkName(String name) {
      assertThat(name).matches("[a-z0-9_.-]{1,253}").doesNotContain("..");
    }

    @Override
    public Optional<Line> line(SandboxId sandbox, String name) {
      return name.startsWith("s") || name.startsWith("d")
          ? Optional.of(new Inside(80, name.startsWith("d"), name))
          : Optional.empty();
    }

    @Override
    public List<Address> endpoints(SandboxId sandbox) {
      return List.of();
    }

    @Override
    public Fence fence(SandboxId sandbox) {
      return new Fence(new Egress(none, none));
    }

    @Override
    public Optional<SandboxId> identify(String token) {
      throw notForLookups();
    }

    @Override
    public Optional<String> nameOf(SandboxId sandbox, int number) {
      throw notForLookups();
    }

    @Override
    public Call dial(SandboxId sandbox, String name) {
      throw notForLookups();
    }

    @Override
    public SSLContext tls() {
      throw notForLookups();
    }

    @Override
    public List<Binding> bindings(SandboxId sandbox) {
      throw notForLookups();
    }

    @Override
    public SSLContext posingAs(String name) {
      throw notForLookups();
    }

    private static AssertionError notForLookups() {
      return new AssertionError("A lookup has no need of this.");
    }
  }
}
