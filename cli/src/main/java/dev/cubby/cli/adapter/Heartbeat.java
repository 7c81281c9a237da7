package dev.cubby.cli.adapter;

import dev.cubby.sdk.CubbyException;
import dev.cubby.sdk.internal.LocalCalls;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** Tells the server that the conversation goes on, and the client when its tools have changed. */
final class Heartbeat {
  private static final Duration EVERY = Duration.ofSeconds(10);
  private static final Duration FAREWELL = Duration.ofSeconds(2);
  private static final String SUBSCRIPTION = "io.modelcontextprotocol/subscriptionId";

  private final Link link;
  private final Wire wire;
  private final Set<JsonNode> subscriptions = ConcurrentHashMap.newKeySet();
  private final Thread beating = Thread.ofVirtual().unstarted(this::keepBeating);
  private volatile boolean handshaken;
  private @Nullable List<String> listed;

  Heartbeat(Link link, Wire wire) {
    this.link = link;
    this.wire = wire;
  }

  void start() {
    beating.start();
  }

  /** Clients that begin with initialize hear of changes without asking. */
  void announceToAll() {
    handshaken = true;
  }

  /** Answers subscriptions/listen, whose response never comes. */
  void subscribe(JsonNode request) {
    boolean wanted = request.at("/params/notifications/toolsListChanged").asBoolean(false);
    ObjectNode acknowledgement =
        notification("notifications/subscriptions/acknowledged", request.get("id"));
    ObjectNode granted = acknowledgement.withObject("/params/notifications");
    if (wanted) {
      granted.put("toolsListChanged", true);
    }
    wire.write(acknowledgement.toString());
    if (wanted) {
      subscriptions.add(request.get("id"));
    }
  }

  void unsubscribe(JsonNode id) {
    subscriptions.remove(id);
  }

  /** Notes what the client has been given. */
  synchronized void listed(List<String> names) {
    listed = names;
  }

  /** Throws if the server cannot be reached. */
  void beat() {
    JsonNode tools = send(false).at("/result/tools");
    if (tools.isArray()) {
      compare(tools.valueStream().map(JsonNode::asString).toList());
    }
  }

  /** Does not hold up the program's end for long. */
  void end() {
    beating.interrupt();
    CompletableFuture.runAsync(() -> send(true), Thread::startVirtualThread)
        .orTimeout(FAREWELL.toMillis(), TimeUnit.MILLISECONDS)
        .exceptionally(_ -> null)
        .join();
  }

  private JsonNode send(boolean last) {
    ObjectNode request = Wire.envelope().put("id", 0).put("method", LocalCalls.HEARTBEAT);
    request.putObject("params").put("last", last);
    return link.send(request, Map.of(), Link.Tries.ONCE, _ -> {});
  }

  private void keepBeating() {
    try {
      while (true) {
        try {
          beat();
        } catch (CubbyException _) {
          // The next call says what is wrong.
        }
        Thread.sleep(EVERY);
      }
    } catch (InterruptedException _) {
      // The conversation has ended.
    }
  }

  private synchronized void compare(List<String> names) {
    if (listed == null || listed.equals(names)) {
      return;
    }
    listed = names;
    String method = "notifications/tools/list_changed";
    if (handshaken) {
      wire.write(Wire.envelope().put("method", method).toString());
    }
    subscriptions.forEach(id -> wire.write(notification(method, id).toString()));
  }

  private static ObjectNode notification(String method, JsonNode subscription) {
    ObjectNode notification = Wire.envelope().put("method", method);
    notification.withObject("/params/_meta").set(SUBSCRIPTION, subscription);
    return notification;
  }
}
