package dev.cubby.core.project;

import dev.cubby.core.id.Ids;
import dev.cubby.core.id.ProcessId;
import dev.cubby.core.id.ProjectId;
import dev.cubby.core.id.SandboxId;
import dev.cubby.core.id.Secrets;
import dev.cubby.core.store.Sql;
import dev.cubby.sdk.Scope;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import java.util.Optional;

/**
 * The SQL of tokens with which one execution acts for its caller. One ends with its execution, and
 * with its lender's key.
 */
public final class LentTokens {
  static final String PREFIX = "cubby_lent_";

  /** More would let it make a key that lasts, or reach other projects. */
  private static final Scope MOST = Scope.WRITE;

  private LentTokens() {}

  /** To whom a token is lent, and by which key, membership or grant. */
  public record Loan(ProcessId execution, SandboxId sandbox, String key) {
    Caller borrower(Caller lender) {
      return new Caller(
          lender.project(),
          "agent of " + lender.name(),
          Collections.min(List.of(lender.scope(), MOST)),
          key,
          execution.value(),
          null);
    }
  }

  public static String random() {
    return PREFIX + Ids.randomText(40);
  }

  /** {@code sealed} is the secret as the vault masks it. */
  public static void issue(
      Sql db, ProjectId project, Loan loan, String secret, byte[] sealed, Instant expiresAt) {
    db.execute(
        "INSERT INTO lent_tokens VALUES (?, ?, ?, ?, ?, ?, ?)",
        Secrets.hash(secret),
        loan.execution(),
        project,
        loan.sandbox(),
        loan.key(),
        sealed,
        expiresAt);
  }

  public static void revoke(Sql db, ProcessId execution) {
    db.execute("DELETE FROM lent_tokens WHERE execution_id = ?", execution);
  }

  public static boolean isHeldIn(Sql db, SandboxId sandbox, Instant now) {
    return find(db, "sandbox_id", sandbox, now).isPresent();
  }

  static boolean isHeldBy(Sql db, String execution, Instant now) {
    return find(db, "execution_id", execution, now).isPresent();
  }

  static Optional<Loan> identify(Sql db, String secret, Instant now) {
    return find(db, "secret_hash", Secrets.hash(secret), now);
  }

  private static Optional<Loan> find(Sql db, String column, Object value, Instant now) {
    return db.select(
            "SELECT * FROM lent_tokens WHERE " + column + " = ? AND expires_at > ?", value, now)
        .first(row ->
            new Loan(
                new ProcessId(row.text("execution_id")),
                new SandboxId(row.text("sandbox_id")),
                row.text("key_id")));
  }
}
