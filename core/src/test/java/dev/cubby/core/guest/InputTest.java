package dev.cubby.core.guest;

import static dev.cubby.sdk.ErrorCode.CONFLICT;
import static dev.cubby.sdk.ErrorCode.NO_CAPACITY;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.cubby.core.id.ProcessId;
import dev.cubby.sdk.TerminalSize;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class InputTest extends SandboxTestBase {
  private static final byte[] MEGABYTE = new byte[1_000_000];

  @Test
  void inputEndsAtOnceByDefault() {
    assertThat(sandbox.output("cat; echo done")).isEqualTo("done\n");
    assertThat(sandbox.output(Script.of("cat; echo done").onTerminal())).isEqualTo("done\r\n");
  }

  @Test
  void allInputArrivesAndThenItsEnd() {
    Run run = sandbox.spawn(Script.of("wc -c < /dev/stdin; sleep 600").withStdin());
    assertThat(guest.write(run.id(), MEGABYTE, false, LONG)).isTrue();
    assertThat(guest.write(run.id(), new byte[0], true, LONG)).isTrue();
    assertThat(run.awaitOutput("\n").detach().stdout()).isEqualTo("1000000\n");
    assertThat(guest.write(run.id(), MEGABYTE, false, LONG)).isFalse();
  }

  @Test
  void aCommandMayIgnoreItsInput() {
    Run given = sandbox.spawn(Script.of("true").withStdin());
    assertThat(guest.write(given.id(), MEGABYTE, true, LONG)).isFalse();
    assertThat(given.finish().exit().code()).isZero();

    assertThat(sandbox.run(Script.of("true").withStdin()).exit().code()).isZero();
  }

  @Test
  void writingToACommandThatDoesNotReadRunsOutOfPatience() {
    Run run = sandbox.spawn(Script.of("sleep 600").withStdin()).detach();
    assertRefused(CONFLICT, "not reading", () -> guest.write(run.id(), MEGABYTE, false, SHORT));
  }

  @Test
  void aCommandThatIsGoneIsNoError() {
    ProcessId gone = ProcessId.random();
    guest.resize(gone, new TerminalSize(1, 1));
    guest.stop(gone, SHORT);
    assertThat(guest.write(gone, MEGABYTE, true, LONG)).isFalse();
  }

  @Test
  void aTerminalBelongsToItsUserAndCanBeResized() {
    Run run =
        sandbox.spawn(
            Script.of("stty size > /dev/tty; read -r; stty size > /dev/stderr; echo own > $(tty)")
                .onTerminal()
                .withStdin());
    run.awaitOutput("24 80\r\n");
    guest.resize(run.id(), new TerminalSize(50, 132));
    type(run, "\r", false);
    assertThat(run.finish().stdout()).isEqualTo("24 80\r\n\r\n50 132\r\nown\r\n");
    assertThat(run.stderr()).isEmpty();
  }

  @Test
  void closingATerminalEndsTheInputEvenInTheMiddleOfALine() {
    Run run = sandbox.spawn(Script.of("echo =$(wc -c)").onTerminal().withStdin());
    type(run, "abc", true);
    assertThat(run.finish().stdout()).isEqualTo("abc=3\r\n");
  }

  @Test
  void controlCInterrupts() {
    Run run = sandbox.spawn(Script.perl("print 'ready'; sleep 600").onTerminal().withStdin());
    type(run.awaitOutput("ready"), "\3", false);
    assertThat(run.finish().exit().code()).isEqualTo(130);
  }

  @Test
  void aTerminalDeliversAllOfItsOutputAndOutlivesItsDescriptors() {
    String script = "seq 20000; exec </dev/null >/dev/null 2>&1; sleep 0.2";
    assertThat(sandbox.output(Script.of(script).onTerminal())).endsWith("\r\n20000\r\n");
  }

  @Test
  void whatIsTypedForAWaitingProgramReachesNoOtherCommand() {
    Run pager = sandbox.spawn(Script.of("read -r key; echo got $key").onTerminal().withStdin());
    assertThat(sandbox.output("echo after")).isEqualTo("after\n");
    type(pager, "q\n", false);
    assertThat(pager.finish().stdout()).isEqualTo("q\r\ngot q\r\n");
  }

  @Test
  void terminalsAreBounded() {
    Script shell = new Script(List.of("cat")).onTerminal().withStdin();
    List<Run> runs = Stream.generate(() -> sandbox.spawn(shell)).limit(32).toList();
    assertRefused(NO_CAPACITY, "too many terminals", () -> sandbox.spawn(shell));
    for (Run run : runs) {
      type(run, "", true);
      run.finish();
    }
    assertThat(sandbox.output(Script.of("echo room").onTerminal())).isEqualTo("room\r\n");
  }

  private void type(Run run, String keys, boolean close) {
    assertThat(guest.write(run.id(), keys.getBytes(UTF_8), close, LONG)).isTrue();
  }
}
