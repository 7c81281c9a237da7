package dev.cubby.core.sourcemap;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.util.Objects.requireNonNullElse;

import dev.cubby.core.call.Context;
import dev.cubby.core.id.SandboxId;
import dev.cubby.core.log.Origin;
import dev.cubby.core.log.ScriptFrame;
import dev.cubby.core.log.StackResolver;
import dev.cubby.core.sandbox.Running;
import dev.cubby.core.sandbox.SandboxTable;
import dev.cubby.core.service.ServiceRow;
import dev.cubby.core.service.ServiceTable;
import dev.cubby.core.settings.Settings;
import dev.cubby.sdk.LogEntry;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Base64;
import java.util.Deque;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Resolves stacks with the maps that the sandbox has now: those of a page through its service, and
 * those of a command from its files.
 */
public final class SourceMaps implements StackResolver {
  private static final int MAX_SCRIPTS = 6;
  private static final int MAX_REFERENCE = 2000;

  /**
   * What is not translated by then stays as it came, so that a stalling app holds up no other's
   * stacks.
   */
  private static final Duration TURN = Duration.ofSeconds(5);

  /** Whoever sends entries in has no preview's key, and so gets to ask the app for nothing else. */
  private static final Pattern STATIC_SCRIPT = Pattern.compile("/[^?#]*\\.[mc]?js");

  private static final Duration TURN_WAIT = Duration.ofSeconds(20);
  private static final Duration REMEMBERED = Duration.ofSeconds(2);
  private static final int MAX_REMEMBERED = 100;
  private static final String COMMENT = "# sourceMappingURL=";
  private static final Pattern FILE = Pattern.compile("(?:file://)?(/.*\\.[mc]?js)");
  private static final Pattern ORIGIN = Pattern.compile("https?://[^/?#]+");

  /** Such as {@code webpack://app/./} or {@code turbopack:///[project]/}. */
  private static final Pattern SCHEME = Pattern.compile("^[a-z-]+://[^/]*/(?:\\[project]/|\\./)?");

  private final Context context;
  private final int maxBytes;

  /** Each turn may hold a script and its map several times over. */
  private final Semaphore turns = new Semaphore(2, true);

  /** An error in a loop comes many times a second. */
  private final Map<List<String>, Resolved> recent = new ConcurrentHashMap<>();

  private record Resolved(String stack, Instant at) {}

  /** A script's map, with the path that its sources are relative to. */
  private record Found(SourceMap map, String base) {}

  /** Where a frame's script is to be had. {@code served} tells a URL's path from a file's. */
  private record Script(
      String path, boolean served, Function<String, Optional<Scripts.Content>> reader) {}

  public SourceMaps(Context context) {
    this.context = context;
    this.maxBytes = (int) Math.min(context.settings().get(Settings.SERVER_HEAP) / 32, 64 << 20);
  }

  @Override
  public String resolve(Origin origin, @Nullable String page, String stack) {
    SandboxId sandbox = origin.sandbox();
    if (sandbox == null || stack.lines().noneMatch(line -> ScriptFrame.in(line).isPresent())) {
      return stack;
    }
    Instant now = context.now();
    recent.values().removeIf(old -> old.at().plus(REMEMBERED).isBefore(now));
    List<String> key = List.of(sandbox.value(), String.valueOf(origin.service()), stack);
    Resolved known = recent.get(key);
    if (known != null) {
      return known.stack();
    }
    try {
      if (!turns.tryAcquire(TURN_WAIT.toSeconds(), TimeUnit.SECONDS)) {
        return stack;
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      return stack;
    }
    try {
      String resolved = translate(stack, name -> script(sandbox, origin, page, name));
      if (recent.size() < MAX_REMEMBERED) {
        recent.put(key, new Resolved(resolved, context.now()));
      }
      return resolved;
    } finally {
      turns.release();
    }
  }

  /** Goes script by script, so that only one map is in memory. */
  private static String translate(String stack, Function<String, Optional<Script>> scripts) {
    List<String> lines = new ArrayList<>(stack.lines().toList());
    Map<String, Map<Integer, ScriptFrame>> frames = new LinkedHashMap<>();
    for (int at = 0; at < lines.size(); at++) {
      int index = at;
      ScriptFrame.in(lines.get(at))
          .ifPresent(frame ->
              frames.computeIfAbsent(frame.script(), _ -> new HashMap<>()).put(index, frame));
    }
    long deadline = System.nanoTime() + TURN.toNanos();
    BooleanSupplier inTime = () -> System.nanoTime() - deadline < 0;
    int read = 0;
    for (Map.Entry<String, Map<Integer, ScriptFrame>> each : frames.entrySet()) {
      Script script = scripts.apply(each.getKey()).orElse(null);
      if (script != null) {
        Optional<Found> found =
            read++ < MAX_SCRIPTS && inTime.getAsBoolean() ? mapOf(script) : Optional.empty();
        each.getValue()
            .forEach((index, frame) ->
                lines.set(
                    index,
                    translate(frame, script, found.filter(_ -> inTime.getAsBoolean())).toString()));
      }
    }
    return String.join("\n", lines);
  }

  private static ScriptFrame translate(ScriptFrame frame, Script script, Optional<Found> found) {
    return found
        .flatMap(with ->
            with.map()
                .find(frame.line() - 1, frame.column() - 1)
                .map(place ->
                    frame.movedTo(
                        shown(place.source(), with.base(), script),
                        place.line() + 1,
                        place.column() + 1)))
        .orElseGet(
            () -> frame.movedTo(shown("", script.path(), script), frame.line(), frame.column()));
  }

  private Optional<Script> script(
      SandboxId sandbox, Origin origin, @Nullable String page, String name) {
    String service = origin.service();
    Matcher file = FILE.matcher(name);
    if (file.matches()) {
      return scriptsOf(sandbox).map(scripts -> new Script(file.group(1), false, scripts::file));
    }
    Matcher own = ORIGIN.matcher(requireNonNullElse(page, ""));
    if (service == null
        || !own.lookingAt()
        || !name.startsWith(own.group() + "/")
        || !name.matches("\\p{Graph}+")) {
      return Optional.empty();
    }
    String path = name.substring(own.end());
    return context
        .store()
        .read(db -> ServiceTable.find(db, sandbox, service))
        .filter(row ->
            origin.source() == LogEntry.Source.PAGE
                || (row.spec().look().web() && STATIC_SCRIPT.matcher(path).matches()))
        .flatMap(ServiceRow::place)
        .flatMap(place ->
            scriptsOf(place.sandbox())
                .map(scripts ->
                    new Script(path, true, target -> scripts.served(place.port(), target))));
  }

  private Optional<Scripts> scriptsOf(SandboxId sandbox) {
    return context
        .store()
        .read(db -> SandboxTable.find(db, sandbox))
        .flatMap(found -> Running.of(context, found))
        .map(running -> new Scripts(running, maxBytes));
  }

  private static Optional<Found> mapOf(Script script) {
    String reference = script.reader().apply(script.path()).map(SourceMaps::reference).orElse("");
    if (reference.startsWith("data:")) {
      try {
        byte[] json = Base64.getDecoder().decode(reference.substring(reference.indexOf(',') + 1));
        return SourceMap.parse(json).map(map -> new Found(map, script.path()));
      } catch (IllegalArgumentException notBase64) {
        return Optional.empty();
      }
    }
    if (reference.length() > MAX_REFERENCE) {
      return Optional.empty();
    }
    // A build may write a map and leave it unmentioned.
    String path =
        reference.isEmpty()
            ? withoutQuery(script.path()) + ".map"
            : beside(script.path(), ORIGIN.matcher(reference).replaceFirst(""));
    return script
        .reader()
        .apply(path)
        .flatMap(content -> SourceMap.parse(content.bytes()))
        .map(map -> new Found(map, path));
  }

  /** What a script says of its map; empty if nothing. */
  private static String reference(Scripts.Content script) {
    String text =
        script.mapHeader() != null
            ? COMMENT + script.mapHeader()
            : new String(script.bytes(), ISO_8859_1);
    int start = text.lastIndexOf(COMMENT);
    if (start < 0) {
      return "";
    }
    start += COMMENT.length();
    int end = start;
    while (end < text.length() && text.charAt(end) > ' ' && text.charAt(end) < 127) {
      end++;
    }
    return text.substring(start, end);
  }

  /** A source as its author knows it: relative to the site's root, or as a file's whole path. */
  private static String shown(String name, String base, Script script) {
    Matcher scheme = SCHEME.matcher(name);
    if (name.startsWith("file://")) {
      return name.substring("file://".length());
    }
    if (scheme.find()) {
      return name.substring(scheme.end());
    }
    String path = withoutQuery(name.isEmpty() ? base : beside(base, name));
    return script.served() && !name.startsWith("/") && path.length() > 1 ? path.substring(1) : path;
  }

  /** Resolves a reference as a browser would: what would climb above the root stays at it. */
  private static String beside(String base, String reference) {
    String path = withoutQuery(base);
    Deque<String> parts = new ArrayDeque<>();
    for (String part :
        (reference.startsWith("/")
                ? reference
                : path.substring(0, path.lastIndexOf('/') + 1) + reference)
            .split("/", -1)) {
      if (part.equals("..")) {
        parts.pollLast();
      } else if (!part.isEmpty() && !part.equals(".")) {
        parts.addLast(part);
      }
    }
    return "/" + String.join("/", parts);
  }

  private static String withoutQuery(String path) {
    return path.replaceFirst("[?#].*", "");
  }
}
