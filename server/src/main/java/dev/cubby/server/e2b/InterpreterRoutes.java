package dev.cubby.server.e2b;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.annotation.JsonProperty;
import dev.cubby.core.e2b.Access;
import dev.cubby.core.e2b.Account;
import dev.cubby.core.interpreter.CellEvent;
import dev.cubby.core.interpreter.Cells;
import dev.cubby.core.interpreter.CodeContexts;
import dev.cubby.sdk.Cell;
import dev.cubby.sdk.CodeContext;
import dev.cubby.sdk.CubbyException;
import dev.cubby.sdk.ErrorCode;
import dev.cubby.sdk.OutputStreamName;
import dev.cubby.sdk.internal.Json;
import java.io.IOException;
import java.io.OutputStream;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** What {@code @e2b/code-interpreter} calls. */
final class InterpreterRoutes {
  /** E2B's names for the formats of a result. It has the others under {@code extra}. */
  private static final Map<String, String> FORMATS =
      Map.ofEntries(
          Map.entry("text/plain", "text"),
          Map.entry("text/html", "html"),
          Map.entry("text/markdown", "markdown"),
          Map.entry("text/latex", "latex"),
          Map.entry("image/svg+xml", "svg"),
          Map.entry("image/png", "png"),
          Map.entry("image/jpeg", "jpeg"),
          Map.entry("application/pdf", "pdf"),
          Map.entry("application/json", "json"),
          Map.entry("application/javascript", "javascript"),
          Map.entry("application/vnd.cubby.table+json", "data"),
          Map.entry("application/vnd.cubby.chart+json", "chart"));

  private static final Pattern QUOTED = Pattern.compile("(?s)(['\"])(.*)\\1");

  private final Cells cells;
  private final CodeContexts contexts;

  private record Execute(
      @Nullable String code,
      @JsonProperty("context_id") @Nullable String context,
      @Nullable String language,
      @JsonProperty("env_vars") @Nullable Map<String, String> env) {}

  private record Create(@Nullable String language, @Nullable String cwd) {}

  private record View(String id, String language, String cwd) {
    static View of(CodeContext context) {
      return new View(context.name(), context.language(), context.cwd());
    }
  }

  private InterpreterRoutes(Cells cells) {
    this.cells = cells;
    this.contexts = cells.contexts();
  }

  static List<Route<SandboxCall>> of(Cells cells) {
    return new InterpreterRoutes(cells).all();
  }

  private List<Route<SandboxCall>> all() {
    return List.of(
        Route.of("GET /health", "health", SandboxCall::answerHealth),
        Route.of("POST /execute", "execute", this::execute),
        Route.of(
            "POST /contexts",
            "createContext",
            call -> {
              Access access = call.accessByEitherToken();
              Create body = call.body(Create.class);
              call.reply(
                  200,
                  View.of(
                      contexts.create(
                          access.caller(),
                          access.reference(),
                          wish(call.account(), null, body.language(), body.cwd()))));
            }),
        Route.of("GET /contexts", "contexts", this::list),
        Route.of(
            "POST /contexts/{id}/restart",
            "restartContext",
            call -> {
              Access access = call.accessByEitherToken();
              contexts.restart(access.caller(), access.reference(), call.path("id"));
              call.reply(204);
            }),
        Route.of(
            "DELETE /contexts/{id}",
            "removeContext",
            call -> {
              Access access = call.accessByEitherToken();
              contexts.delete(access.caller(), access.reference(), call.path("id"), false);
              call.reply(204);
            }));
  }

  /** On E2B, these two are there from the start. */
  private void list(SandboxCall call) {
    Access access = call.accessByEitherToken();
    Account account = call.account();
    List.of("python", "javascript")
        .forEach(language ->
            contexts.declare(
                access.caller(), access.reference(), wish(account, null, language, null)));
    call.reply(
        200,
        contexts.list(access.caller(), access.reference()).contexts().stream()
            .map(View::of)
            .toList());
  }

  /** As on E2B, a caller that gives up interrupts its cell, which frees the context. */
  private void execute(SandboxCall call) throws IOException {
    Access access = call.access();
    Execute body = call.body(Execute.class);
    if (body.context() != null) {
      var _ = contexts.describe(access.caller(), access.reference(), body.context());
    }
    try (Cells.Feed feed =
        cells.begin(
            access.caller(),
            access.reference(),
            wish(call.account(), body.context(), body.language(), null),
            requireNonNullElse(body.code(), ""),
            requireNonNullElse(body.env(), Map.of()))) {
      call.exchange.stream("application/x-ndjson", out -> relay(call, feed, out));
    }
  }

  private static void relay(SandboxCall call, Cells.Feed feed, OutputStream out)
      throws IOException {
    Map<String, Object> keepalive = Map.of("type", "keepalive");
    try {
      send(out, keepalive); // The SDKs' timeout for a cell counts from the headers.
      call.whileOpen(() -> {
        Optional<CellEvent> event = feed.next(Duration.ofMillis(500));
        send(out, event.map(InterpreterRoutes::message).orElse(keepalive));
        return !(event.orElse(null) instanceof CellEvent.End);
      });
    } catch (IOException callerLeft) {
      if (call.isRunning()) { // It would wake one that has been paused.
        feed.interrupt();
      }
      throw callerLeft;
    } catch (CubbyException e) {
      if (e.code() == ErrorCode.ENDED) {
        throw e;
      }
      send(
          out,
          message(
              new CellEvent.Failure(
                  new Cell.Failure("KernelError", e.problem().message() + " " + e.next(), ""))));
    }
  }

  private static Map<String, Object> message(CellEvent event) {
    return switch (event) {
      case CellEvent.Output(OutputStreamName stream, String text) ->
          Map.of(
              "type",
              Json.name(stream),
              "text",
              text,
              "timestamp",
              ChronoUnit.NANOS.between(Instant.EPOCH, Instant.now()));
      case CellEvent.Notice(String text) ->
          message(new CellEvent.Output(OutputStreamName.STDERR, text + "\n"));
      case CellEvent.Failure(Cell.Failure error) ->
          Map.of(
              "type",
              "error",
              "name",
              error.name(),
              "value",
              error.message(),
              "traceback",
              error.traceback());
      case CellEvent.Display display -> result(display);
      case CellEvent.End(Integer count) ->
          count == null
              ? Map.of("type", "end_of_execution")
              : Map.of("type", "number_of_executions", "execution_count", count);
    };
  }

  private static Map<String, Object> result(CellEvent.Display display) {
    Map<String, Object> result =
        new HashMap<>(Map.of("type", "result", "is_main_result", display.main()));
    Map<String, Object> extra = new HashMap<>();
    display
        .formats()
        .forEach((type, value) ->
            (FORMATS.containsKey(type) ? result : extra)
                .put(FORMATS.getOrDefault(type, type), value));
    if (!extra.isEmpty()) {
      result.put("extra", extra);
    }
    // E2B shows a string without its quotes.
    Optional.ofNullable(display.text("text/plain"))
        .map(QUOTED::matcher)
        .filter(Matcher::matches)
        .ifPresent(text -> result.put("text", text.group(2)));
    return result;
  }

  private static void send(OutputStream out, Map<String, Object> message) throws IOException {
    out.write((Json.MAPPER.writeValueAsString(message) + "\n").getBytes(UTF_8));
  }

  private static CodeContexts.Wish wish(
      Account account, @Nullable String name, @Nullable String language, @Nullable String cwd) {
    return new CodeContexts.Wish(name, language, account.name(), account.resolve(cwd));
  }
}
