package dev.cubby.server.oauth;

import com.nimbusds.oauth2.sdk.GrantType;
import com.nimbusds.oauth2.sdk.ResponseMode;
import com.nimbusds.oauth2.sdk.ResponseType;
import com.nimbusds.oauth2.sdk.as.AuthorizationServerMetadata;
import com.nimbusds.oauth2.sdk.auth.ClientAuthenticationMethod;
import com.nimbusds.oauth2.sdk.id.Issuer;
import com.nimbusds.oauth2.sdk.pkce.CodeChallengeMethod;
import dev.cubby.core.oauth.Scopes;
import dev.cubby.sdk.Scope;
import java.net.URI;
import java.util.List;
import java.util.Map;

/** The documents from which a client learns how to sign in. */
final class Discovery {
  static final String RESOURCE = "/.well-known/oauth-protected-resource";
  static final String SERVER = "/.well-known/oauth-authorization-server";
  static final String REGISTER = "/oauth/register";
  static final String TOKEN = "/oauth/token";
  static final String REVOKE = "/oauth/revoke";

  /** Clients ask for all that is listed, and no tool needs more than these. */
  static final List<String> USUAL_SCOPES = Scopes.upTo(Scope.WRITE);

  private Discovery() {}

  /** RFC 9728. */
  static Map<String, Object> resource(String url, URI issuer) {
    return Map.of(
        "resource",
        url,
        "resource_name",
        "Cubby",
        "authorization_servers",
        List.of(issuer.toString()),
        "scopes_supported",
        USUAL_SCOPES,
        "bearer_methods_supported",
        List.of("header"));
  }

  /** RFC 8414. The dashboard serves the authorization endpoint. */
  static Map<String, Object> server(URI issuer) {
    List<ClientAuthenticationMethod> methods =
        List.of(
            ClientAuthenticationMethod.NONE,
            ClientAuthenticationMethod.CLIENT_SECRET_POST,
            ClientAuthenticationMethod.CLIENT_SECRET_BASIC);
    AuthorizationServerMetadata metadata = new AuthorizationServerMetadata(new Issuer(issuer));
    metadata.setAuthorizationEndpointURI(URI.create(issuer + "/oauth/authorize"));
    metadata.setTokenEndpointURI(URI.create(issuer + TOKEN));
    metadata.setRegistrationEndpointURI(URI.create(issuer + REGISTER));
    metadata.setRevocationEndpointURI(URI.create(issuer + REVOKE));
    metadata.setScopes(com.nimbusds.oauth2.sdk.Scope.parse(USUAL_SCOPES));
    metadata.setResponseTypes(List.of(ResponseType.CODE));
    metadata.setResponseModes(List.of(ResponseMode.QUERY));
    metadata.setGrantTypes(List.of(GrantType.AUTHORIZATION_CODE, GrantType.REFRESH_TOKEN));
    metadata.setCodeChallengeMethods(List.of(CodeChallengeMethod.S256));
    metadata.setTokenEndpointAuthMethods(methods);
    metadata.setRevocationEndpointAuthMethods(methods);
    metadata.setSupportsAuthorizationResponseIssuerParam(true);
    metadata.setCustomParameter("client_id_metadata_document_supported", true);
    return metadata.toJSONObject();
  }
}
