package dev.cubby.server.e2b;

import static java.util.Objects.requireNonNullElse;

import dev.cubby.sdk.CubbyException;
import dev.cubby.sdk.internal.Json;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.Map;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** The Connect protocol, in JSON: https://connectrpc.com/docs/protocol */
final class Rpc {
  /**
   * How often a stream with nothing to say shows that it lives, and learns whether its caller does.
   */
  static final Duration HEARTBEAT = Duration.ofSeconds(2);

  private static final String STREAM_TYPE = "application/connect+json";
  private static final int ENVELOPE_BYTES = 5;
  private static final int END_OF_STREAM = 2;

  private Rpc() {}

  /** Returns the one response. */
  interface Unary<T> {
    Object answer(SandboxCall call, T request) throws IOException;
  }

  /** Sends responses until it returns. What it throws ends the stream with that error. */
  interface Streaming<T> {
    void answer(SandboxCall call, T request, Responses responses) throws IOException;
  }

  /** Takes a stream of requests, and has nothing to answer. */
  interface Receiving<T> {
    void receive(SandboxCall call, Requests<T> requests) throws IOException;
  }

  /** Throws once the caller has gone. */
  interface Responses {
    void send(Object message) throws IOException;
  }

  /** Gives null after the last. */
  interface Requests<T> {
    @Nullable T next() throws IOException;
  }

  private interface Conversation {
    void hold(Responses responses) throws IOException;
  }

  /** {@code method} is such as {@code process.Process/List}. The token is checked first. */
  static <T> Route<SandboxCall> unary(String method, Class<T> type, Unary<T> handler) {
    return route(
        method,
        call -> {
          try {
            requireType(call, "application/json");
            var _ = call.access();
            call.reply(200, handler.answer(call, call.body(type)));
          } catch (RuntimeException e) {
            Refusal.ofSandbox(e).sendAsRpc(call.exchange);
          }
        });
  }

  static <T> Route<SandboxCall> streaming(String method, Class<T> type, Streaming<T> handler) {
    return route(
        method,
        call ->
            stream(
                call,
                responses -> {
                  InputStream body = call.exchange.input();
                  T request = read(call, body, type);
                  if (request == null || body.read() >= 0) {
                    throw CubbyException.invalid(
                        "The call needs exactly one message.", "Send one.");
                  }
                  handler.answer(call, request, responses);
                }));
  }

  static <T> Route<SandboxCall> receiving(String method, Class<T> type, Receiving<T> handler) {
    return route(
        method,
        call ->
            stream(
                call,
                responses -> {
                  InputStream body = call.exchange.input();
                  handler.receive(call, () -> read(call, body, type));
                  responses.send(Map.of());
                }));
  }

  /** How long the caller allows; null for ever. */
  static @Nullable Duration timeout(SandboxCall call) {
    String millis = call.exchange.header("Connect-Timeout-Ms");
    if (millis != null && !millis.matches("\\d{1,10}")) {
      throw CubbyException.invalid("Connect-Timeout-Ms is no number.", "Pass up to 10 digits.");
    }
    return millis == null || Long.parseLong(millis) == 0
        ? null
        : Duration.ofMillis(Long.parseLong(millis));
  }

  static Refusal deadlineExceeded() {
    return new Refusal(504, "deadline_exceeded", "The call's timeout is over");
  }

  private static Route<SandboxCall> route(String method, Route.Action<SandboxCall> action) {
    return Route.of("POST /" + Pattern.quote(method), method.replace('/', '.'), action);
  }

  /** A stream's status is 200 whatever happens, and its last message says how it went. */
  private static void stream(SandboxCall call, Conversation conversation) throws IOException {
    requireType(call, STREAM_TYPE);
    call.exchange.stream(
        STREAM_TYPE,
        out -> {
          Map<String, Object> end = Map.of();
          try {
            var _ = call.access();
            conversation.hold(message -> write(out, 0, message));
          } catch (RuntimeException e) {
            Refusal refusal = Refusal.ofSandbox(e);
            if (refusal.isGone() && !call.exchange.response().isCommitted()) {
              throw refusal;
            }
            end = Map.of("error", refusal.asRpcError());
          }
          write(out, END_OF_STREAM, end);
        });
  }

  private static <T> @Nullable T read(SandboxCall call, InputStream body, Class<T> type)
      throws IOException {
    ByteBuffer envelope = ByteBuffer.wrap(body.readNBytes(ENVELOPE_BYTES));
    if (!envelope.hasRemaining()) {
      return null;
    }
    if (envelope.remaining() < ENVELOPE_BYTES || envelope.get() != 0) {
      throw CubbyException.invalid(
          "A message is cut short or compressed.", "Send each whole, in a plain envelope.");
    }
    long length = Integer.toUnsignedLong(envelope.getInt());
    return Call.parse(call.exchange.part(body, length, call.core.settings()), type);
  }

  private static void write(OutputStream out, int flags, Object message) throws IOException {
    byte[] json = Json.MAPPER.writeValueAsBytes(message);
    byte[] whole = new byte[ENVELOPE_BYTES + json.length];
    ByteBuffer.wrap(whole).put((byte) flags).putInt(json.length).put(json);
    out.write(whole);
  }

  private static void requireType(SandboxCall call, String type) {
    if (!requireNonNullElse(call.exchange.header("Content-Type"), "").startsWith(type)) {
      throw new Refusal(
          415, "unimplemented", "Cubby speaks Connect only in JSON. Send %s.".formatted(type));
    }
  }
}
