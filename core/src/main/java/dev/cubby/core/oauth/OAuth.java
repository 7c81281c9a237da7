package dev.cubby.core.oauth;

import dev.cubby.core.call.Context;
import dev.cubby.core.egress.Outbound;
import dev.cubby.core.http.Authorities;
import dev.cubby.core.member.SignIns;

/** The services of the authorization server. */
public record OAuth(
    Resources resources, Clients clients, Consents consents, Tokens tokens, Grants grants) {

  public static OAuth of(
      Context context, SignIns signIns, Outbound outbound, Authorities authorities) {
    Resources resources = new Resources(context.settings());
    Clients clients = new Clients(context, new ClientDocuments(context, outbound, authorities));
    return new OAuth(
        resources,
        clients,
        new Consents(context, signIns, clients, resources),
        new Tokens(context, clients, resources),
        new Grants(context));
  }
}
