package dev.cubby.core.service;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.cubby.core.call.Variables;
import dev.cubby.core.egress.Loopback;
import dev.cubby.core.id.ProjectId;
import dev.cubby.core.process.ServiceCommands;
import dev.cubby.core.sandbox.SandboxRow;
import dev.cubby.core.sandbox.SandboxTable;
import dev.cubby.core.settings.Settings;
import dev.cubby.core.store.Sql;
import dev.cubby.core.text.Texts;
import dev.cubby.sdk.CubbyException;
import dev.cubby.sdk.ErrorCode;
import dev.cubby.sdk.ServiceRequest;
import java.net.URI;
import java.net.URISyntaxException;
import java.util.ArrayDeque;
import java.util.Collection;
import java.util.Deque;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Turns what callers ask of services into specs. */
final class Specs {
  private static final Pattern NAME =
      Pattern.compile("(?=.{1,63}$)(?:[a-z0-9][a-z0-9_-]*\\.)*[a-z][a-z0-9_-]*");

  /** A sandbox's hosts file has the first ones, and so they would never be looked up. */
  private static final Pattern RESERVED =
      Pattern.compile("sandbox|ip6-localhost|ip6-loopback|(.*\\.)?(localhost|cubby\\.internal)");

  /** The guest has this one, for outbound connections. */
  static final int EGRESS_PORT = 1;

  static final Pattern LOOPBACK = Pattern.compile("localhost|127\\.0\\.0\\.1|\\[::1]");

  private static final int MAX_URL = 2000;

  private Specs() {}

  static String name(String typed) {
    String name = typed.strip().toLowerCase(Locale.ROOT);
    if (!NAME.matcher(name).matches() || RESERVED.matcher(name).matches()) {
      throw CubbyException.invalid(
          "\"%s\" cannot name a service.".formatted(Texts.abbreviate(typed, 70)),
          "Use a host name of up to 63 characters, such as web or api-v2. localhost and sandbox are"
              + " taken.");
    }
    return name;
  }

  /** What a request makes of a service: {@code old} gives all that it leaves out. */
  static Spec merge(Sql db, ProjectId project, @Nullable Spec old, ServiceRequest request) {
    String name = name(request.name());
    Integer asked = port("port", request.port());
    Integer port = asked != null || old == null ? asked : Integer.valueOf(old.port());
    Spec.Look was = old == null ? Spec.Look.NONE : old.look();
    Spec.Look look =
        new Spec.Look(
            requireNonNullElse(request.web(), was.web()),
            requireNonNullElse(request.inject(), was.inject()),
            requireNonNullElse(request.keepHost(), was.keepHost()));
    Spec spec =
        switch (kind(request, old)) {
          case LOCAL -> local(name, port, look, old != null && old.local() ? old : null, request);
          case LINK -> link(db, project, name, port, look, old, request);
          case VERSION -> version(db, project, name, port, look, requireNonNull(request.version()));
          case EXTERNAL -> external(name, port, look, requireNonNull(request.externalUrl()));
          case SAME -> requireNonNull(old).withLook(look, requireNonNull(port));
        };
    if (spec.externalUrl() == null || !spec.look().web()) {
      return spec;
    }
    if (Objects.equals(request.web(), true)) {
      throw CubbyException.invalid(
          "A service with an externalUrl has no preview.",
          "Leave out web, and open that URL itself.");
    }
    return spec.withLook(Spec.Look.NONE, spec.port());
  }

  /** Throws unless a sandbox can have all these together. */
  static void checkTogether(Settings settings, Collection<Spec> specs) {
    int limit = settings.get(Settings.SERVICES);
    if (specs.size() > limit) {
      throw new CubbyException(
          ErrorCode.TOO_LARGE,
          "A sandbox has at most %d services.".formatted(limit),
          "Remove one, or use several sandboxes. The owner can raise service.max-count.");
    }
    Map<String, Spec> byName = new HashMap<>();
    Map<Integer, String> listeners = new HashMap<>();
    for (Spec spec : specs) {
      if (byName.put(spec.name(), spec) != null) {
        throw CubbyException.invalid(
            "Two services are named %s.".formatted(spec.name()), "Give each its own name.");
      }
      String other = spec.program() == null ? null : listeners.put(spec.targetPort(), spec.name());
      if (other != null) {
        throw CubbyException.invalid(
            "The commands of %s and %s would both listen on port %d."
                .formatted(other, spec.name(), spec.targetPort()),
            "Give one of them another targetPort; its port can stay.");
      }
    }
    specs.forEach(spec -> {
      if (needed(byName, spec).contains(spec.name())) {
        throw CubbyException.invalid(
            "%s would wait for itself through dependsOn.".formatted(spec.name()),
            "Break the circle.");
      }
    });
  }

  /** All that a service depends on, directly or not. */
  static Set<String> needed(Map<String, Spec> byName, Spec spec) {
    Set<String> needed = new HashSet<>();
    Deque<Spec> open = new ArrayDeque<>(List.of(spec));
    for (Spec next; (next = open.poll()) != null; ) {
      for (String name : next.dependencies()) {
        Spec dependency = byName.get(name);
        if (dependency == null) {
          throw CubbyException.invalid(
              "%s depends on %s, and the sandbox would have no such service."
                  .formatted(next.name(), name),
              "Declare that one first, or take it out of dependsOn.");
        }
        if (needed.add(name)) {
          open.add(dependency);
        }
      }
    }
    return needed;
  }

  private enum Kind {
    LOCAL,
    LINK,
    VERSION,
    EXTERNAL,
    SAME
  }

  private static Kind kind(ServiceRequest request, @Nullable Spec old) {
    Map<Kind, String> asked = new EnumMap<>(Kind.class);
    if (request.cmd() != null || request.targetPort() != null || adjustsCommand(request)) {
      asked.put(
          Kind.LOCAL,
          request.cmd() != null
              ? "cmd"
              : request.targetPort() != null ? "targetPort" : "cwd, env, user or dependsOn");
    }
    if (request.fromBox() != null || request.fromPort() != null) {
      asked.put(Kind.LINK, "fromBox");
    }
    if (request.version() != null) {
      asked.put(Kind.VERSION, "version");
    }
    if (request.externalUrl() != null) {
      asked.put(Kind.EXTERNAL, "externalUrl");
    }
    if (asked.size() > 1) {
      throw CubbyException.invalid(
          "A service leads to one place, and this one has %s."
              .formatted(String.join(" and ", asked.values())),
          "Pass cmd or targetPort for a server in this sandbox; or fromBox, with fromPort; or"
              + " version; or externalUrl.");
    }
    return asked.keySet().stream()
        .findFirst()
        .orElse(old == null || old.local() ? Kind.LOCAL : Kind.SAME);
  }

  /** Some clients fill every parameter, so an empty one asks for nothing by itself. */
  private static boolean adjustsCommand(ServiceRequest request) {
    return request.cwd() != null
        || request.user() != null
        || (request.env() != null && !request.env().isEmpty())
        || (request.dependsOn() != null && !request.dependsOn().isEmpty());
  }

  private static Spec local(
      String name,
      @Nullable Integer port,
      Spec.Look look,
      @Nullable Spec old,
      ServiceRequest request) {
    Integer target = port("targetPort", request.targetPort());
    if (target == null && old != null && old.targetPort() != old.port()) {
      target = old.targetPort();
    }
    Integer any = port == null ? target : port;
    if (any == null) {
      throw CubbyException.invalid(
          "The service %s needs a port.".formatted(name),
          "Pass the port on which its server listens, such as 3000.");
    }
    return new Spec(
        name,
        any,
        requireNonNullElse(target, any),
        look,
        program(old == null ? null : old.program(), request),
        null,
        null,
        null);
  }

  private static Spec.@Nullable Program program(
      Spec.@Nullable Program old, ServiceRequest request) {
    String cmd = request.cmd() != null || old == null ? request.cmd() : old.cmd();
    if (cmd == null) {
      if (adjustsCommand(request)) {
        throw CubbyException.invalid(
            "cwd, env, user and dependsOn are about cmd, and this service has none.",
            "Pass cmd too, or leave them out.");
      }
      return null;
    }
    ServiceCommands.check(cmd);
    Spec.Program was =
        requireNonNullElse(old, new Spec.Program(cmd, null, Map.of(), null, List.of()));
    return new Spec.Program(
        cmd.strip(),
        request.cwd() == null ? was.cwd() : Texts.label("cwd", request.cwd(), 1000),
        request.env() == null ? was.env() : Variables.check(request.env()),
        request.user() == null ? was.user() : Texts.label("user", request.user(), 100),
        request.dependsOn() == null
            ? was.dependsOn()
            : request.dependsOn().stream()
                .flatMap(Pattern.compile(",")::splitAsStream)
                .map(Specs::name)
                .distinct()
                .toList());
  }

  private static Spec link(
      Sql db,
      ProjectId project,
      String name,
      @Nullable Integer port,
      Spec.Look look,
      @Nullable Spec old,
      ServiceRequest request) {
    String reference = request.fromBox() != null || old == null ? request.fromBox() : old.fromBox();
    if (reference == null) {
      throw CubbyException.invalid("fromPort is a port of fromBox.", "Pass fromBox too.");
    }
    SandboxRow server = SandboxTable.require(db, project, reference);
    server.requireUnfinished();
    Optional<Spec> namesake =
        ServiceTable.find(db, server.id(), name).map(ServiceRow::spec).filter(Spec::local);
    Integer target =
        Optional.ofNullable(port("fromPort", request.fromPort()))
            .or(() -> namesake.map(Spec::targetPort))
            .orElse(port);
    if (target == null) {
      throw CubbyException.invalid(
          "Sandbox %s has no service %s, so the link needs a port.".formatted(server.id(), name),
          "Pass port, or fromPort.");
    }
    int own =
        requireNonNullElse(
            port, request.fromPort() == null ? namesake.map(Spec::port).orElse(target) : target);
    return new Spec(name, own, target, look, null, server.id().value(), null, null);
  }

  private static Spec version(
      Sql db,
      ProjectId project,
      String name,
      @Nullable Integer port,
      Spec.Look look,
      String typed) {
    VersionTable.Published published = VersionTable.require(db, project, name, typed);
    Spec theirs = published.recipe().main();
    Spec.Release release =
        new Spec.Release(published.version().snapshot(), published.snapshot().value());
    return new Spec(
        name,
        requireNonNullElse(port, theirs.port()),
        theirs.targetPort(),
        look,
        null,
        null,
        release,
        null);
  }

  private static Spec external(String name, @Nullable Integer port, Spec.Look look, String typed) {
    URI url = externalUrl(requireNonNullElse(Texts.label("externalUrl", typed, MAX_URL), ""));
    if (LOOPBACK.matcher(url.getHost()).matches()) {
      throw CubbyException.invalid(
          "In externalUrl, %s could mean the sandbox or the server's machine."
              .formatted(url.getHost()),
          "Pass targetPort for a server in the sandbox, or write %s for that machine."
              .formatted(Loopback.NAME));
    }
    int own = requireNonNullElse(port, url.getScheme().equals("tcp") ? url.getPort() : 80);
    return new Spec(name, own, own, look, null, null, null, url.toString());
  }

  private static URI externalUrl(String typed) {
    try {
      URI url = new URI(typed);
      String scheme = String.valueOf(url.getScheme()).toLowerCase(Locale.ROOT);
      String path = requireNonNullElse(url.getRawPath(), "").replaceFirst("/+$", "");
      boolean known =
          scheme.matches("https?")
              || (scheme.equals("tcp") && url.getPort() > EGRESS_PORT && path.isEmpty());
      if (known
          && url.getHost() != null
          && url.getPort() <= 65_535
          && url.getRawUserInfo() == null
          && url.getRawQuery() == null
          && url.getRawFragment() == null) {
        return URI.create(
            new URI(scheme + "://" + url.getRawAuthority().toLowerCase(Locale.ROOT) + path)
                .toASCIIString());
      }
    } catch (URISyntaxException _) {
      // Refused below, like any other.
    }
    // It is not quoted, since it may hold a password.
    throw CubbyException.invalid(
        "externalUrl is not a URL that a service can lead to.",
        "Write https://host/path, http://host:port or tcp://host:port, with no user, password or"
            + " query.");
  }

  private static @Nullable Integer port(String field, @Nullable Integer port) {
    if (port != null && (port <= EGRESS_PORT || port > 65_535 || port == 53)) {
      throw CubbyException.invalid(
          "%s cannot be %d.".formatted(field, port),
          "Pass a number from 2 to 65535, other than 53.");
    }
    return port;
  }
}
