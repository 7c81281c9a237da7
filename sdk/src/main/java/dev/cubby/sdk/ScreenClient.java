package dev.cubby.sdk;

import java.io.InputStream;
import java.util.List;
import java.util.Map;

/** The calls on one sandbox's screen and browser, which start on first use. */
public final class ScreenClient {
  private final Transport transport;
  private final Route sandbox;

  ScreenClient(Transport transport, Route sandbox) {
    this.transport = transport;
    this.sandbox = sandbox;
  }

  /** A picture of the whole screen. {@link ArtifactClient#open} reads its bytes. */
  public Shot shot() {
    return shot(ShotRequest.builder().build());
  }

  public Shot shot(ShotRequest request) {
    return transport.post(sandbox.slash("screen/shots"), request, Shot.class);
  }

  /** Does the actions in order, and then takes a picture of the screen. */
  public Shot input(Action... actions) {
    return transport.post(
        sandbox.slash("screen/input"), new ScreenInputRequest(List.of(actions)), Shot.class);
  }

  /**
   * A small JPEG of the screen after a step that has {@link Step#thumbnail}. The caller closes it.
   */
  public InputStream thumbnail(String stepId) {
    return transport.download(sandbox.slash("steps").id("step", stepId).slash("thumbnail"));
  }

  /** Leave for one CDP connection. Ask just before you connect, and again for each connection. */
  public CdpToken cdp() {
    return transport.post(sandbox.slash("cdp"), Map.of(), CdpToken.class);
  }
}
