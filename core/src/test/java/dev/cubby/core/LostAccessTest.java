package dev.cubby.core;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.cubby.core.member.Credential;
import dev.cubby.core.member.Invitations;
import dev.cubby.core.member.Members;
import dev.cubby.core.member.SignIns;
import dev.cubby.core.process.Attachment;
import dev.cubby.core.process.OutputSink;
import dev.cubby.core.project.Caller;
import dev.cubby.core.store.TestDatabase;
import dev.cubby.sdk.ApiKey;
import dev.cubby.sdk.ErrorCode;
import dev.cubby.sdk.ExecRequest;
import dev.cubby.sdk.InvitationRequest;
import dev.cubby.sdk.KeyRequest;
import dev.cubby.sdk.MemberChange;
import dev.cubby.sdk.Scope;
import java.net.URI;
import java.time.Duration;
import java.util.stream.Stream;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;

/** What becomes of open connections when their caller would not be let in again. */
@ParameterizedClass
@EnumSource(TestDatabase.class)
class LostAccessTest extends GuestFixture {
  private static final byte[] LINE = "typed\n".getBytes(UTF_8);

  @Test
  void aTerminalEndsWithItsSessionPasswordScopeMembershipOrKey() {
    SignIns signIns = core.people().signIns();
    Members members = core.people().members();
    Invitations invitations = core.people().invitations();
    Attachment bystander = attach(member("bystander"));

    Credential session = join("leaver", Scope.WRITE);
    assertEnds(signIns.caller(session, null), () -> signIns.signOut(session));
    assertEnds(
        member("forgetful"),
        () -> {
          String link = invitations.create(owner, new InvitationRequest(null, "forgetful")).url();
          invitations.accept(
              URI.create(link).getFragment(), "forgetful", "another password", "192.0.2.1");
        });
    assertEnds(
        member("demoted"), () -> members.change(owner, "demoted", new MemberChange(Scope.READ)));
    assertEnds(member("removed"), () -> members.remove(owner, "removed"));
    ApiKey key = core.keys().create(owner, new KeyRequest("x", Scope.WRITE, null));
    assertEnds(holderOf(key.secret()), () -> core.keys().revoke(owner, key.id()));

    bystander.write(LINE, true);
    assertThat(bystander.await(Duration.ofMinutes(1)).exitCode()).isZero();
  }

  private void assertEnds(Caller caller, Runnable loss) {
    Attachment terminal = attach(caller);
    terminal.write(LINE, false);

    loss.run();
    core.processes().attachments().sweep();

    assertThat(
            Stream.<ThrowingCallable>of(
                    () -> terminal.write(LINE, false),
                    () -> terminal.await(Duration.ZERO),
                    () -> attach(caller))
                .map(call -> refusal(call).code()))
        .containsOnly(ErrorCode.FORBIDDEN);
    assertThat(core.processes().await(owner, id, terminal.id().value(), 45.0, null).stillRunning())
        .isFalse();
  }

  private Caller member(String name) {
    return core.people().signIns().caller(join(name, Scope.WRITE), null);
  }

  private Attachment attach(Caller caller) {
    return core.processes()
        .attachments()
        .open(caller, id, ExecRequest.shell("cat").keepStdinOpen(true).build(), OutputSink.NONE);
  }
}
