package dev.cubby.core.egress;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.cubby.sdk.Egress;
import dev.cubby.sdk.EgressRules;
import java.net.InetAddress;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Decisions only: nothing is looked up or dialled. */
class FenceTest {
  private static final EgressRules PROJECT =
      new EgressRules(
          null,
          List.of(" GitHub.com ", "*.npmjs.org:443", "203.0.113.0/24"),
          List.of("old.npmjs.org", "github.com:22", "203.0.113.9"));

  private static Fence fence(EgressRules project, EgressRules sandbox) {
    return new Fence(new Egress(Fence.check(project), Fence.check(sandbox)));
  }

  @ParameterizedTest
  @CsvSource({
    "github.com, 443, ",
    "a.b.npmjs.org, 443, ",
    "203.0.113.7, 5432, ",
    "github.com, 22, deny github.com:22",
    "old.npmjs.org, 443, deny old.npmjs.org",
    "203.0.113.9, 80, deny 203.0.113.9",
    "a.npmjs.org, 80, not on the project's egress allowlist",
    "npmjs.org, 443, not on the project's",
    "api.github.com, 443, not on the project's",
    "evilgithub.com, 443, not on the project's"
  })
  void aSandboxThatAllowsEverythingGetsOnlyWhatItsProjectDoes(
      String host, int port, String reason) {
    for (EgressRules own : List.of(EgressRules.OPEN, EgressRules.allowing(host))) {
      Optional<String> refusal = fence(PROJECT, own).whyNot(new Destination(host, port), List.of());
      if (reason == null) {
        assertThat(refusal).isEmpty();
      } else {
        assertThat(refusal).get().asString().contains(reason);
      }
    }
  }

  @Test
  void aSandboxNarrowsItsProjectsRules() {
    assertThat(
            fence(PROJECT, EgressRules.NONE).whyNot(new Destination("github.com", 443), List.of()))
        .get()
        .asString()
        .contains("the sandbox's egress mode is none");
  }

  @Test
  void anAllowlistThatCameOutEmptyAllowsNothing() {
    assertThat(
            fence(new EgressRules(null, List.of(), null), EgressRules.OPEN)
                .whyNotLookedUp("a.test"))
        .isPresent();
  }

  @Test
  void aRangeDeniesTheNamesThatLeadIntoItAndAllowsNone() {
    Destination named = new Destination("a.test", 443);
    List<InetAddress> behind = List.of(InetAddress.ofLiteral("203.0.113.7"));

    assertThat(fence(EgressRules.denying("203.0.113.0/24"), EgressRules.OPEN).whyNot(named, behind))
        .isPresent();
    assertThat(fence(PROJECT, EgressRules.OPEN).whyNot(named, behind)).isPresent();
  }

  @Test
  void aNameIsLookedUpOnlyIfSomePortOfItCanBeReached() {
    Fence fence = fence(PROJECT, EgressRules.OPEN);

    assertThat(
            Stream.of("github.com", "a.npmjs.org", "old.npmjs.org", "data.evil.test")
                .filter(name -> fence.whyNotLookedUp(name).isEmpty()))
        .containsExactly("github.com", "a.npmjs.org");
  }

  @ParameterizedTest
  @ValueSource(strings = {"https://github.com/", "*", "a.test:99999", "10.0.0.0/33", "", "a b"})
  void namesAnEntryThatItCannotRead(String entry) {
    assertThatThrownBy(() -> Fence.check(EgressRules.denying(entry)))
        .hasMessageContaining("deny cannot hold \"" + entry);
  }
}
