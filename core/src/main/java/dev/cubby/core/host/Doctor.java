package dev.cubby.core.host;

import dev.cubby.core.project.Caller;
import dev.cubby.sdk.Health;
import dev.cubby.sdk.HostReport;
import dev.cubby.sdk.Scope;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;

/** Gives callers the checks that {@code cubby doctor} makes. */
public final class Doctor {
  private final Supplier<List<HostReport.Check>> examiner;
  private final Supplier<Health> health;

  public Doctor(Supplier<List<HostReport.Check>> examiner, Supplier<Health> health) {
    this.examiner = examiner;
    this.health = health;
  }

  public HostReport examine(Caller caller) {
    List<HostReport.Check> machine = examiner.get();
    List<HostReport.Check> checks = new ArrayList<>(List.of(own()));
    if (caller.may(Scope.OWNER)) {
      checks.addAll(machine);
    } else if (machine.stream().anyMatch(Doctor::failed)) {
      checks.add(
          new HostReport.Check(
              "machine",
              HostReport.Level.FAILED,
              "A check of the server's machine failed.",
              "Ask the owner to run: cubby doctor"));
    }
    return new HostReport(checks.stream().noneMatch(Doctor::failed), checks);
  }

  static boolean failed(HostReport.Check check) {
    return check.level() == HostReport.Level.FAILED;
  }

  private HostReport.Check own() {
    Health now = health.get();
    if (now.problem() != null) {
      return new HostReport.Check(
          "sandboxes", HostReport.Level.FAILED, now.problem().message(), now.problem().next());
    }
    return now.notice() == null
        ? new HostReport.Check("sandboxes", HostReport.Level.OK, "They can start.", null)
        : new HostReport.Check("sandboxes", HostReport.Level.WARNING, now.notice(), null);
  }
}
