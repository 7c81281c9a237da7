package dev.cubby.sdk;

/** A sandbox that ends, with its files, when this is closed. */
public final class OwnedSandbox extends SandboxClient implements AutoCloseable {
  private final String id;

  OwnedSandbox(Transport transport, String id) {
    super(transport, id);
    this.id = id;
  }

  public String id() {
    return id;
  }

  @Override
  public void close() {
    stop();
  }
}
