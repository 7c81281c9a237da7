package dev.cubby.core;

import static org.assertj.core.api.Assertions.assertThat;

import dev.cubby.core.member.Credential;
import dev.cubby.core.member.Members;
import dev.cubby.core.member.SignIns;
import dev.cubby.core.project.Caller;
import dev.cubby.core.service.PreviewUrls;
import dev.cubby.core.store.Row;
import dev.cubby.core.store.TestDatabase;
import dev.cubby.sdk.ErrorCode;
import dev.cubby.sdk.InvitationRequest;
import dev.cubby.sdk.MemberChange;
import dev.cubby.sdk.Project;
import dev.cubby.sdk.ProjectChange;
import dev.cubby.sdk.ProjectRequest;
import dev.cubby.sdk.Scope;
import dev.cubby.sdk.ServiceRequest;
import dev.cubby.sdk.StartRequest;
import java.net.URI;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;

@ParameterizedClass
@EnumSource(TestDatabase.class)
class MembersTest extends CoreFixture {
  private static final String PASSWORD = " pässword ";
  private static final String HERE = "192.0.2.1";

  @Test
  void aLinkWorksOnceAndOnlyHashesAreStored() {
    String replaced = invite(owner, Scope.OWNER);
    String link = invite(owner, Scope.OWNER);
    assertThat(refusal(() -> join(replaced, "first")).code()).isEqualTo(ErrorCode.ENDED);
    assertThat(refusal(() -> join(link, "<b>")).code()).isEqualTo(ErrorCode.INVALID);
    Credential session = join(link, " First  Owner ");
    assertThat(refusal(() -> join(link, "second")).code()).isEqualTo(ErrorCode.ENDED);

    assertThat(signIns().signIn("first owner", " pa\u0308ssword ", HERE).view().name())
        .isEqualTo("First Owner");
    assertThat(refusal(() -> signIns().signIn("first owner", PASSWORD.strip(), HERE)))
        .isEqualTo(refusal(() -> signIns().signIn("nobody\0", PASSWORD, HERE)));
    List<String> stored =
        store.read(db ->
            db.select(
                    "SELECT password_hash FROM members UNION ALL SELECT secret_hash FROM sessions")
                .list(Row::asText));
    assertThat(stored)
        .anyMatch(text -> text.startsWith("$argon2id$v=19$m=19456,t=3,p=1$"))
        .noneMatch(text -> text.contains(session.cookie()) || text.contains(session.proof()));

    core.projects().create(owner, new ProjectRequest(" Second "));
    assertThat(signIns().caller(session, "SECOND").scope()).isEqualTo(Scope.OWNER);
    pass(Duration.ofDays(30));
    assertThat(refusal(() -> signIns().caller(session, "default")).code())
        .isEqualTo(ErrorCode.UNAUTHENTICATED);
  }

  @Test
  void guessesAreLimitedByNameAndByAddressAlsoAcrossARestart() {
    restart("first", Map.of("session.attempts", "1"));
    join(invite(owner, Scope.READ), "target");
    assertThat(guess("target", HERE)).isEqualTo(ErrorCode.UNAUTHENTICATED);
    restart("first", Map.of("session.attempts", "1"));
    assertThat(refusal(() -> signIns().signIn("TARGET", PASSWORD, "192.0.2.2")).message())
        .contains("for this name");
    // An invitation is no way around it.
    assertThat(refusal(() -> join(invite(owner, Scope.READ), "target")).code())
        .isEqualTo(ErrorCode.NO_CAPACITY);

    assertThat(Stream.of("a", "b", "c", "d", "e").map(name -> guess(name, HERE)))
        .endsWith(ErrorCode.UNAUTHENTICATED, ErrorCode.NO_CAPACITY);
    pass(Duration.ofMinutes(10));
    assertThat(signIns().signIn("target", PASSWORD, HERE).view().owner()).isFalse();
  }

  @Test
  void anAdminGivesNoMoreThanTheyHaveAndTheirLinksEndWithThem() {
    Credential boss = join(invite(owner, Scope.OWNER), "boss");
    Credential session = join(invite(owner, Scope.ADMIN), "admin");
    Caller admin = signIns().caller(session, null);
    Members members = core.people().members();
    assertThat(
            Stream.<ThrowingCallable>of(
                    () -> invite(admin, Scope.OWNER),
                    () ->
                        core.people()
                            .invitations()
                            .create(admin, new InvitationRequest(Scope.READ, "boss")),
                    () -> members.remove(admin, "boss"),
                    () -> core.projects().create(admin, new ProjectRequest("mine")),
                    () -> members.change(admin, "admin", new MemberChange(Scope.OWNER)))
                .map(call -> refusal(call).code()))
        .containsExactly(
            ErrorCode.FORBIDDEN,
            ErrorCode.FORBIDDEN,
            ErrorCode.FORBIDDEN,
            ErrorCode.FORBIDDEN,
            ErrorCode.INVALID);

    core.projects().create(owner, new ProjectRequest("other"));
    assertThat(refusal(() -> signIns().caller(session, "other")).code())
        .isEqualTo(ErrorCode.NOT_FOUND);
    core.people()
        .invitations()
        .accept(invite(signIns().caller(boss, "other"), Scope.READ), session);
    assertThat(signIns().caller(session, "other").scope()).isEqualTo(Scope.READ);

    String link = invite(admin, Scope.WRITE);
    members.change(owner, "ADMIN", new MemberChange(Scope.WRITE));
    assertThat(refusal(() -> join(link, "late")).code()).isEqualTo(ErrorCode.ENDED);
    members.remove(owner, "admin");
    assertThat(core.keys().holder(admin.key())).isEmpty();
    assertThat(signIns().describe(session, null).projects())
        .extracting(Project::name)
        .containsExactly("other");
  }

  @Test
  void aPassOpensOnePreviewUntilItsSessionEnds() {
    Credential session = join(invite(owner, Scope.READ), "member");
    List<String> keys =
        Stream.generate(() ->
                start(
                    StartRequest.builder()
                        .service(ServiceRequest.named("web").port(80).web(true).build())))
            .limit(2)
            .map(sandbox -> URI.create(sandbox.webUrl()).getHost().replace(".localhost", ""))
            .toList();
    assertThat(admits(keys.getFirst(), null)).isTrue();
    core.projects().change(owner, new ProjectChange(true, null, null));
    String pass = core.passes().issue(session, keys.getFirst(), "/").replaceAll(".*pass=|&.*", "");

    assertThat(
            List.of(
                admits(keys.getFirst(), null),
                admits(keys.getFirst(), pass),
                admits(keys.getLast(), pass)))
        .containsExactly(false, true, false);
    signIns().signOut(session);
    assertThat(admits(keys.getFirst(), pass)).isFalse();
  }

  private boolean admits(String key, String pass) {
    return core.previews()
        .admits(
            core.previews().byName(new PreviewUrls.Named(key, null), "http://x.localhost", pass));
  }

  private SignIns signIns() {
    return core.people().signIns();
  }

  private String invite(Caller by, Scope scope) {
    return URI.create(
            core.people().invitations().create(by, new InvitationRequest(scope, null)).url())
        .getFragment();
  }

  private Credential join(String link, String name) {
    return core.people().invitations().accept(link, name, PASSWORD, HERE).credential();
  }

  private ErrorCode guess(String name, String address) {
    return refusal(() -> signIns().signIn(name, "wrong", address)).code();
  }
}
