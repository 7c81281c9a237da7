package dev.cubby.core.settings;

/**
 * What guards secrets. It lies outside the store, so a copy of the database alone reveals none.
 *
 * @param sealingKey encrypts them
 * @param authority signs the gateway's certificates for hosts that they are bound to
 */
public record Keyring(String sealingKey, TlsIdentity authority) {
  @Override
  public String toString() {
    return "a keyring";
  }
}
