package dev.cubby.core.oauth;

import dev.cubby.core.call.Context;
import dev.cubby.core.oauth.GrantTable.Stored;
import dev.cubby.core.project.Caller;
import dev.cubby.core.project.Deed;
import dev.cubby.core.store.Sql;
import dev.cubby.core.text.Texts;
import dev.cubby.sdk.CubbyException;
import dev.cubby.sdk.Grant;
import dev.cubby.sdk.GrantList;
import dev.cubby.sdk.Scope;
import java.util.List;

/** Members see and revoke the apps that they approved; an admin, all of the project's. */
public final class Grants {
  private final Context context;

  Grants(Context context) {
    this.context = context;
  }

  public GrantList list(Caller caller) {
    return new GrantList(
        context.store().read(db -> visible(db, caller)).stream().map(Stored::view).toList());
  }

  public Grant revoke(Caller caller, String id) {
    return context
        .store()
        .write(db -> {
          Stored grant =
              visible(db, caller).stream()
                  .filter(each -> each.id().equals(id.strip()))
                  .findFirst()
                  .orElseThrow(() ->
                      CubbyException.notFound(
                          "There is no grant %s here.".formatted(Texts.abbreviate(id, 60)),
                          "List the grants to see their ids."));
          GrantTable.revoke(
              db,
              grant,
              Deed.of(
                  caller,
                  "grant.revoke",
                  grant.id(),
                  "%s, of %s".formatted(grant.view().app(), grant.view().member())),
              context.now());
          return grant.view();
        });
  }

  public void collect() {
    context
        .store()
        .change(db -> db.execute("DELETE FROM grants WHERE expires_at <= ?", context.now()));
  }

  private List<Stored> visible(Sql db, Caller caller) {
    return GrantTable.where(
            db, context.now(), "family_hash IS NOT NULL AND project_id = ?", caller.project())
        .stream()
        .filter(each ->
            caller.may(Scope.ADMIN)
                || each.membership().equals(caller.key())
                || each.id().equals(caller.key()))
        .toList();
  }
}
