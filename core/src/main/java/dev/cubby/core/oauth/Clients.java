package dev.cubby.core.oauth;

import com.nimbusds.oauth2.sdk.AbstractOptionallyIdentifiedRequest;
import com.nimbusds.oauth2.sdk.GrantType;
import com.nimbusds.oauth2.sdk.OAuth2Error;
import com.nimbusds.oauth2.sdk.ParseException;
import com.nimbusds.oauth2.sdk.ResponseType;
import com.nimbusds.oauth2.sdk.auth.ClientAuthentication;
import com.nimbusds.oauth2.sdk.auth.ClientAuthenticationMethod;
import com.nimbusds.oauth2.sdk.auth.PlainClientSecret;
import com.nimbusds.oauth2.sdk.client.ClientInformation;
import com.nimbusds.oauth2.sdk.client.ClientMetadata;
import com.nimbusds.oauth2.sdk.id.ClientID;
import com.nimbusds.oauth2.sdk.util.JSONObjectUtils;
import dev.cubby.core.call.Context;
import dev.cubby.core.id.Ids;
import dev.cubby.core.id.Secrets;
import dev.cubby.core.store.Row;
import dev.cubby.core.store.Sql;
import dev.cubby.core.store.Store;
import dev.cubby.sdk.internal.Json;
import java.time.Instant;
import java.util.Date;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** The apps that have registered (RFC 7591), or that describe themselves at a URL. */
public final class Clients {
  private static final int MAX_UNAPPROVED = 5000;
  private static final int MAX_PER_MINUTE = 120;

  private final Context context;
  private final Store store;
  private final ClientDocuments documents;

  Clients(Context context, ClientDocuments documents) {
    this.context = context;
    this.store = context.store();
    this.documents = documents;
  }

  /** Anyone may, so those that no member has approved make way for newer ones. */
  public ClientInformation register(String json) throws ParseException {
    ClientMetadata asked = Client.metadata(JSONObjectUtils.parse(json));
    Client client = Client.of(Ids.random("cli"), asked);
    ClientAuthenticationMethod method = asked.getTokenEndpointAuthMethod();
    boolean confidential =
        ClientAuthenticationMethod.CLIENT_SECRET_POST.equals(method)
            || ClientAuthenticationMethod.CLIENT_SECRET_BASIC.equals(method);
    String secret = confidential ? Ids.randomText(40) : null;
    Instant now = context.now();
    store.change(db -> {
      if (db.select(
                  "SELECT COUNT(*) FROM oauth_clients WHERE NOT approved AND created_at > ?",
                  now.minusSeconds(60))
              .one(Row::asInteger)
          >= MAX_PER_MINUTE) {
        throw new Refused(
            OAuth2Error.TEMPORARILY_UNAVAILABLE.setHTTPStatusCode(429),
            "At most %d clients can register in a minute. Try again shortly."
                .formatted(MAX_PER_MINUTE));
      }
      db.execute(
          """
          DELETE FROM oauth_clients WHERE NOT approved AND created_at <= (SELECT created_at
            FROM oauth_clients WHERE NOT approved ORDER BY created_at DESC LIMIT 1 OFFSET ?)
          """,
          MAX_UNAPPROVED - 1);
      db.execute(
          "INSERT INTO oauth_clients VALUES (?, ?, ?, ?, FALSE, ?)",
          client.id(),
          client.name(),
          Json.MAPPER.writeValueAsString(client.redirectUris()),
          secret == null ? null : Secrets.hash(secret),
          now);
    });
    ClientMetadata agreed = new ClientMetadata();
    agreed.setName(client.name());
    agreed.setRedirectionURIs(asked.getRedirectionURIs());
    agreed.setGrantTypes(Set.of(GrantType.AUTHORIZATION_CODE, GrantType.REFRESH_TOKEN));
    agreed.setResponseTypes(Set.of(ResponseType.CODE));
    agreed.setTokenEndpointAuthMethod(confidential ? method : ClientAuthenticationMethod.NONE);
    return new ClientInformation(
        new ClientID(client.id()),
        Date.from(now),
        agreed,
        secret == null ? null : new com.nimbusds.oauth2.sdk.auth.Secret(secret));
  }

  Client find(String id) {
    if (ClientDocuments.isUrl(id)) {
      return documents.fetch(id);
    }
    return Optional.of(id)
        .filter(Ids::isId)
        .flatMap(_ ->
            store.read(db ->
                db.select("SELECT * FROM oauth_clients WHERE id = ?", id)
                    .first(row ->
                        new Client(
                            id,
                            row.text("name"),
                            List.of(row.json("redirect_uris", String[].class))))))
        .orElseThrow(Clients::unknown);
  }

  /** The id of the client behind a request for tokens, once it has shown any secret that it has. */
  String authenticate(AbstractOptionallyIdentifiedRequest request) {
    ClientAuthentication proof = request.getClientAuthentication();
    ClientID named = proof == null ? request.getClientID() : proof.getClientID();
    if (named == null) {
      throw new Refused(OAuth2Error.INVALID_CLIENT, "The request has no client_id.");
    }
    String id = named.getValue();
    String shown =
        proof instanceof PlainClientSecret plain
            ? Secrets.hash(plain.getClientSecret().getValue())
            : "";
    boolean proven =
        ClientDocuments.isUrl(id)
            || (Ids.isId(id)
                && store.read(db ->
                    db.select(
                            "SELECT EXISTS (SELECT 1 FROM oauth_clients WHERE id = ? AND"
                                + " COALESCE(secret_hash = ?, TRUE))",
                            id,
                            shown)
                        .one(Row::asFlag)));
    if (!proven) {
      throw unknown();
    }
    return id;
  }

  static void markApproved(Sql db, String id) {
    db.execute("UPDATE oauth_clients SET approved = TRUE WHERE id = ?", id);
  }

  private static Refused unknown() {
    return new Refused(
        OAuth2Error.INVALID_CLIENT,
        "This server does not know the app, or its secret is wrong. Remove the connection in the"
            + " app, and add it again.");
  }
}
