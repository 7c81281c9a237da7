package dev.cubby.core.oauth;

import com.nimbusds.oauth2.sdk.ErrorObject;

/** A refusal in OAuth's own terms, for a client rather than a person. */
public final class Refused extends RuntimeException {
  private static final long serialVersionUID = 1;

  private final ErrorObject error;

  Refused(ErrorObject kind, String description) {
    super(description);
    this.error = kind.setDescription(ErrorObject.removeIllegalChars(description));
  }

  public ErrorObject error() {
    return error;
  }
}
