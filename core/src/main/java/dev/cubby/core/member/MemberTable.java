package dev.cubby.core.member;

import dev.cubby.core.id.Ids;
import dev.cubby.core.id.ProjectId;
import dev.cubby.core.project.Caller;
import dev.cubby.core.project.ProjectTable;
import dev.cubby.core.store.Row;
import dev.cubby.core.store.Sql;
import dev.cubby.sdk.Member;
import dev.cubby.sdk.Project;
import dev.cubby.sdk.Scope;
import java.time.Instant;
import java.util.List;
import java.util.Optional;

/** The SQL of members, and of what they are members of. */
final class MemberTable {
  private MemberTable() {}

  static Optional<Account> find(Sql db, String nameOrId) {
    return db.select("SELECT * FROM members WHERE ? IN (id, folded_name)", Account.fold(nameOrId))
        .first(MemberTable::account);
  }

  /** Empty if the name is taken. */
  static Optional<Account> add(Sql db, String name, String passwordHash, Instant now) {
    return db.select(
            "INSERT INTO members VALUES (?, ?, ?, ?, FALSE, ?) ON CONFLICT DO NOTHING RETURNING *",
            Ids.random("mem"),
            name,
            Account.fold(name),
            passwordHash,
            now)
        .first(MemberTable::account);
  }

  /** Also signs the member out everywhere. */
  static void setPassword(Sql db, Account account, String passwordHash) {
    db.execute("UPDATE members SET password_hash = ? WHERE id = ?", passwordHash, account.id());
    db.execute("DELETE FROM sessions WHERE member_id = ?", account.id());
    db.execute("DELETE FROM invitations WHERE member_id = ?", account.id());
    Attempts.forgive(db, Account.fold(account.name()));
  }

  static boolean hasOwner(Sql db) {
    return db.select("SELECT EXISTS (SELECT 1 FROM members WHERE is_owner)").one(Row::asFlag);
  }

  /** A project's own members, and every owner. */
  static List<Member> of(Sql db, ProjectId project) {
    return db.select(
            """
            SELECT m.*, s.scope FROM members m LEFT JOIN memberships s ON s.member_id = m.id AND s.project_id = ?
            WHERE is_owner OR s.id IS NOT NULL ORDER BY folded_name
            """,
            project)
        .list(row ->
            account(row).as(row.flag("is_owner") ? Scope.OWNER : Scope.valueOf(row.text("scope"))));
  }

  static List<Project> projects(Sql db, Account account) {
    return account.owner()
        ? ProjectTable.all(db)
        : db.select(
                "SELECT p.*, scope FROM projects p JOIN memberships ON project_id = p.id WHERE"
                    + " member_id = ? ORDER BY name",
                account.id())
            .list(row -> ProjectTable.view(row, Scope.valueOf(row.text("scope"))));
  }

  /** An owner has no row for a project until they first act in it. */
  static Optional<Caller> caller(Sql db, Account account, ProjectId project) {
    return db.select(
            "SELECT * FROM memberships WHERE member_id = ? AND project_id = ?",
            account.id(),
            project)
        .first(row ->
            new Caller(
                project, account.name(), Scope.valueOf(row.text("scope")), row.text("id"), null));
  }

  /** The scope owner holds in every project. */
  static void grant(Sql db, String member, ProjectId project, Scope scope) {
    db.execute(
        "INSERT INTO memberships VALUES (?, ?, ?, ?) ON CONFLICT (member_id, project_id) DO UPDATE"
            + " SET scope = excluded.scope",
        Ids.random(Caller.MEMBERSHIP_PREFIX),
        project,
        member,
        scope);
    if (scope == Scope.OWNER) {
      db.execute("UPDATE members SET is_owner = TRUE WHERE id = ?", member);
      db.execute("UPDATE memberships SET scope = 'OWNER' WHERE member_id = ?", member);
    }
  }

  /** An owner leaves altogether, and so does anyone who leaves their last project. */
  static void remove(Sql db, String member, ProjectId project) {
    db.execute("DELETE FROM memberships WHERE member_id = ? AND project_id = ?", member, project);
    db.execute(
        "DELETE FROM members WHERE id = ? AND (is_owner OR NOT EXISTS (SELECT 1 FROM memberships"
            + " WHERE member_id = ?))",
        member,
        member);
  }

  static Account account(Row row) {
    return new Account(
        row.text("id"),
        row.text("name"),
        row.text("password_hash"),
        row.flag("is_owner"),
        row.instant("created_at"));
  }
}
