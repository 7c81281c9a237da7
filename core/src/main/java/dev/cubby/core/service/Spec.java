package dev.cubby.core.service;

import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A checked service, as it is stored. With none of {@code fromBox}, {@code version} and {@code
 * externalUrl}, it leads to its own sandbox.
 *
 * @param targetPort the port in whichever sandbox answers
 * @param fromBox an id
 */
public record Spec(
    String name,
    int port,
    int targetPort,
    Look look,
    @Nullable Program program,
    @Nullable String fromBox,
    @Nullable Release version,
    @Nullable String externalUrl) {

  /** How it is previewed. */
  public record Look(boolean web, boolean inject, boolean keepHost) {
    static final Look NONE = new Look(false, true, false);
  }

  /** What Cubby runs for it. */
  public record Program(
      String cmd,
      @Nullable String cwd,
      Map<String, String> env,
      @Nullable String user,
      List<String> dependsOn) {}

  /** A version, pinned by its snapshot's id, since a name can be given again. */
  public record Release(String name, String snapshot) {}

  /** Equal for two specs only if they lead to the same server. */
  public String target() {
    return "%s %s %s %d".formatted(fromBox, version, externalUrl, targetPort);
  }

  boolean local() {
    return fromBox == null && version == null && externalUrl == null;
  }

  boolean supervised() {
    return program != null || version != null;
  }

  List<String> dependencies() {
    return program == null ? List.of() : program.dependsOn();
  }

  /** Whether what runs for {@code other} will do for this. */
  boolean runsAs(Spec other) {
    return withLook(Look.NONE, 1).equals(other.withLook(Look.NONE, 1));
  }

  Spec withLook(Look other, int otherPort) {
    return new Spec(name, otherPort, targetPort, other, program, fromBox, version, externalUrl);
  }
}
