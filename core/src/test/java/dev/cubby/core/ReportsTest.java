package dev.cubby.core;

import static org.assertj.core.api.Assertions.assertThat;

import dev.cubby.core.handover.Reports;
import dev.cubby.core.project.Caller;
import dev.cubby.core.store.TestDatabase;
import dev.cubby.sdk.Acknowledgement;
import dev.cubby.sdk.ClaimRequest;
import dev.cubby.sdk.ErrorCode;
import dev.cubby.sdk.Report;
import dev.cubby.sdk.ReportClaim;
import dev.cubby.sdk.Review;
import dev.cubby.sdk.Scope;
import java.time.Duration;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;

@ParameterizedClass
@EnumSource(TestDatabase.class)
class ReportsTest extends HandoverFixture {
  @Test
  void aReportOutlivesItsSandboxAndIsGivenOutUntilItIsAcknowledged() {
    Review review = ask("Try it");
    sandboxes.stop(owner, sandbox.id(), false);
    answer(review, "Too late to try");
    pass(Duration.ofDays(8));
    reconciler.forgetHistory();
    restart("second", Map.of());
    Reports reports = core.handovers().reports();
    Caller stranger = caller(Scope.ADMIN, "other");
    ClaimRequest any = new ClaimRequest(null, null, null, null);

    assertThat(reports.claim(stranger, any).report()).isNull();
    assertThat(reports.claim(owner, new ClaimRequest("another", null, null, null)).report())
        .isNull();
    assertThat(
            refusal(() -> reports.claim(owner, new ClaimRequest(null, "mistyped", null, null)))
                .code())
        .isEqualTo(ErrorCode.NOT_FOUND);
    ReportClaim lapsed = reports.claim(owner, new ClaimRequest("talk", sandbox.id(), 60.0, null));
    String id = lapsed.report().reportId();
    assertThat(reports.screenshot(owner, id, "1").bytes()).isEqualTo(GIF);
    assertThat(refusal(() -> reports.screenshot(stranger, id, "1")).code())
        .isEqualTo(ErrorCode.NOT_FOUND);
    assertThat(reports.claim(owner, any).report()).isNull();

    pass(Duration.ofMinutes(1));
    Acknowledgement latest = new Acknowledgement(reports.claim(owner, any).claim());
    assertThat(
            refusal(() -> reports.acknowledge(owner, id, new Acknowledgement(lapsed.claim())))
                .code())
        .isEqualTo(ErrorCode.CONFLICT);
    Report done = reports.acknowledge(owner, id, latest);
    pass(Duration.ofHours(1));
    assertThat(reports.acknowledge(owner, id, latest)).isEqualTo(done);
    assertThat(reports.claim(owner, any).report()).isNull();

    pass(Duration.ofDays(90));
    core.handovers().reviews().collect();
    assertThat(reports.list(owner, null).reports()).isEmpty();
  }
}
