package dev.cubby.sdk;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.cubby.sdk.internal.Json;
import java.io.BufferedReader;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.net.http.HttpResponse;
import java.util.Map;
import java.util.function.Consumer;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.JsonNode;

/**
 * Carries the JSON-RPC messages of an MCP client to one toolset, for a program that bridges
 * transports.
 */
public final class McpClient {
  private static final String EVENT = "data:";

  private final Transport transport;
  private final Route toolset;

  McpClient(Transport transport, Route toolset) {
    this.transport = transport;
    this.toolset = toolset;
  }

  /**
   * Posts a request, and returns its response, which may be a JSON-RPC error.
   *
   * @param repeatable whether to send it again if the response is lost
   * @param notifications gets what the server sends before the response
   */
  public String send(
      String request,
      Map<String, String> headers,
      boolean repeatable,
      Consumer<String> notifications) {
    return transport.persist(
        repeatable,
        () -> {
          HttpResponse<InputStream> response =
              transport.postForStream(
                  toolset, request, headers, "application/json, text/event-stream");
          try (InputStream body = response.body()) {
            return response
                    .headers()
                    .firstValue("Content-Type")
                    .orElse("")
                    .startsWith("text/event-stream")
                ? follow(body, notifications)
                : whole(response.statusCode(), body.readAllBytes());
          } catch (IOException e) {
            throw transport.failures().connection(e);
          }
        });
  }

  private String whole(int status, byte[] body) {
    JsonNode json = parse(status, new String(body, UTF_8));
    if (!json.isArray() && !json.has("jsonrpc")) {
      throw transport.failures().refusal(status, body);
    }
    return json.toString();
  }

  private String follow(InputStream events, Consumer<String> notifications) throws IOException {
    BufferedReader lines = new BufferedReader(new InputStreamReader(events, UTF_8));
    for (String line = lines.readLine(); line != null; line = lines.readLine()) {
      if (line.startsWith(EVENT)) {
        JsonNode message = parse(200, line.substring(EVENT.length()));
        if (!message.has("method")) {
          return message.toString();
        }
        notifications.accept(message.toString());
      }
    }
    throw new EOFException("it ended before the answer");
  }

  private JsonNode parse(int status, String text) {
    try {
      return Json.MAPPER.readTree(text);
    } catch (JacksonException e) {
      throw transport.failures().foreign(status, e);
    }
  }
}
