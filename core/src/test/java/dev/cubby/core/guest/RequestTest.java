package dev.cubby.core.guest;

import static dev.cubby.sdk.ErrorCode.CONFLICT;
import static org.assertj.core.api.Assertions.assertThat;

import dev.cubby.core.guest.Failures.Subject;
import java.io.IOException;
import java.net.UnixDomainSocketAddress;
import java.nio.ByteBuffer;
import java.nio.channels.Channels;
import java.nio.channels.SocketChannel;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import org.junit.jupiter.api.Test;

/** The real guest against a server that is newer, broken, slow or busy. */
class RequestTest extends SandboxTestBase {
  @Test
  void anotherVersionIsRefusedInWords() throws IOException {
    try (SocketChannel channel = connect()) {
      channel.write(ByteBuffer.wrap(new byte[] {Protocol.VERSION + 1}));
      byte[] answer = Channels.newInputStream(channel).readAllBytes();
      assertThat(answer).startsWith(Protocol.REFUSED).asString().contains("protocol version");
    }
  }

  @Test
  void unknownAndCutOffRequestsAreRefused() {
    var opener = new Connection.Opener(sandbox.address(), LONG);
    for (int type : new int[] {63, Protocol.SPAWN, Protocol.ATTACH, Protocol.DIAL, Protocol.STAT}) {
      try (Connection connection = opener.open(new Message(type).u8(1), Subject.NONE)) {
        assertRefused(CONFLICT, "cannot do that", connection::receive);
      }
    }
  }

  @Test
  void aRequestThatStallsHoldsUpNoOther() throws IOException {
    try (SocketChannel channel = connect()) {
      channel.write(ByteBuffer.wrap(new byte[] {Protocol.VERSION, Protocol.SPAWN, 0, 0}));
      assertThat(sandbox.output("echo hi")).isEqualTo("hi\n");
    }
  }

  @Test
  void theLongestTimeoutHoldsUpNoOther() {
    Message spawn =
        new Message(Protocol.SPAWN)
            .text("", "id")
            .text("", "user")
            .text("", "/")
            .texts("", List.of("sleep"))
            .texts("", List.of("infinity"))
            .texts("", List.of())
            .flag(false)
            .u32(0)
            .u32(0)
            .flag(false)
            .i64(Long.MAX_VALUE)
            .i64(Long.MAX_VALUE)
            .i64(Long.MAX_VALUE);
    var opener = new Connection.Opener(sandbox.address(), LONG);
    try (Connection connection = opener.open(spawn, Subject.NONE)) {
      connection.receive().expect(Protocol.OK);
      assertThat(sandbox.run(Script.of("sleep infinity").limitedTo(SHORT)).exit().timedOut())
          .isTrue();
    }
  }

  @Test
  void manyThreadsGetTheirOwnAnswers() throws Exception {
    List<Callable<String>> calls = new ArrayList<>();
    List<String> expected = new ArrayList<>();
    for (int i = 0; i < 80; i++) {
      String script = "echo " + i;
      calls.add(() -> sandbox.output(script));
      expected.add(i + "\n");
    }
    try (var threads = Executors.newVirtualThreadPerTaskExecutor()) {
      assertThat(threads.invokeAll(calls)).map(Future::get).isEqualTo(expected);
    }
  }

  private SocketChannel connect() throws IOException {
    return SocketChannel.open(UnixDomainSocketAddress.of(sandbox.address().socket()));
  }
}
