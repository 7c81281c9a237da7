package dev.cubby.server.e2b;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.cubby.core.Core;
import dev.cubby.core.e2b.E2bSandbox;
import dev.cubby.core.e2b.Page;
import dev.cubby.core.oauth.Resources;
import dev.cubby.core.project.Caller;
import dev.cubby.sdk.CubbyException;
import dev.cubby.sdk.ErrorCode;
import dev.cubby.server.http.Exchange;
import java.util.function.Function;
import java.util.regex.Matcher;

/** A request to E2B's REST API, whose key has been checked. */
final class ApiCall extends Call {
  static final String KEY_HEADER = "X-API-Key";

  private final Caller caller;

  ApiCall(Exchange exchange, Core core, Matcher path) {
    super(exchange, core, path);
    try {
      caller =
          core.keys()
              .authenticate(requireNonNull(exchange.header(KEY_HEADER)).strip(), Resources.REST);
    } catch (CubbyException e) {
      throw e.code() == ErrorCode.UNAUTHENTICATED
          ? new CubbyException(
              e.code(),
              e.problem().message(),
              "Set E2B_API_KEY to a key from: cubby key create --e2b",
              e)
          : e;
    }
  }

  Caller caller() {
    return caller;
  }

  /** The unfinished sandbox that the path's {@code id} names. */
  E2bSandbox sandbox() {
    return core.e2b().sandboxes().find(caller, path("id"));
  }

  Page.Wanted page() {
    Long limit = number("limit");
    String order = requireNonNullElse(query("order"), "desc");
    if (!order.matches("asc|desc")) {
      throw CubbyException.invalid("There is no such order.", "Ask for asc or desc.");
    }
    return new Page.Wanted(
        limit == null ? null : (int) Math.min(limit, Integer.MAX_VALUE),
        query("nextToken"),
        order.equals("asc"));
  }

  <T> void replyPage(Page<T> page, Function<T, Object> view) {
    if (page.cursor() != null) {
      exchange.response().getHeaders().put("X-Next-Token", page.cursor());
    }
    reply(200, page.items().stream().map(view).toList());
  }
}
