package dev.cubby.core.egress;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.cubby.core.http.Fields;
import dev.cubby.core.http.RequestHead;
import java.net.ProtocolException;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Puts secrets' values into one request, and makes sure that a server can read it only one way. */
final class Swap {
  private static final Pattern TOKEN = Pattern.compile("[\\w!#$%&'*+.^`|~-]+");
  private static final Pattern CONTROL = Pattern.compile("[\\x00-\\x08\\x0a-\\x1f\\x7f]");
  private static final Pattern BASIC = Pattern.compile("(?i)basic +([A-Za-z0-9+/]+=*)");

  /** Servers repeat or publish these, so the sandbox could read a value back. */
  private static final Pattern NO_CREDENTIAL =
      Pattern.compile(
          "(?i)host|origin|referer|user-agent|range|upgrade|(accept|content-|access-control-|sec-|if-|x-forwarded-).*|.*(request|correlation)-id");

  private Swap() {}

  /**
   * Throws for a request whose end a server might see elsewhere: the next head would be its body.
   */
  static void requirePlain(RequestHead request) throws ProtocolException {
    int framings = 0;
    for (Fields.Field field : request.fields()) {
      framings += field.is("Content-Length") || field.is("Transfer-Encoding") ? 1 : 0;
      if (framings > 1
          || !TOKEN.matcher(field.name()).matches()
          || CONTROL.matcher(field.value()).find()) {
        throw new ProtocolException("The request's headers are ambiguous");
      }
    }
    if (CONTROL.matcher(request.target()).find()) {
      throw new ProtocolException("The request's target is malformed");
    }
  }

  /** Returns each text that it put in, so that the response can be masked. */
  static List<String> apply(RequestHead request, Destination dialled, List<Binding> bindings) {
    List<String> inserted = new ArrayList<>();
    if (isMeantFor(request, dialled)) {
      for (Binding binding : bindings) {
        request
            .fields()
            .rewriteAll(field ->
                NO_CREDENTIAL.matcher(field.name()).matches()
                    ? field.value()
                    : swap(field, binding, inserted));
      }
    }
    return inserted;
  }

  /**
   * One address may serve many sites, and it is the Host, or a whole URL as target, that chooses.
   */
  private static boolean isMeantFor(RequestHead request, Destination dialled) {
    List<String> hosts = new ArrayList<>();
    request
        .fields()
        .forEach(field -> {
          if (field.is("Host")) {
            hosts.add(field.value().toLowerCase(Locale.ROOT));
          }
        });
    return (hosts.equals(List.of(dialled.host())) || hosts.equals(List.of(dialled.toString())))
        && request.target().startsWith("/")
        && !request.method().matches("TRAC[EK]");
  }

  private static String swap(Fields.Field field, Binding binding, List<String> inserted) {
    if (field.value().contains(binding.placeholder())) {
      inserted.add(binding.value());
      return field.value().replace(binding.placeholder(), binding.value());
    }
    Matcher basic = BASIC.matcher(field.value());
    String login = field.is("Authorization") && basic.matches() ? decode(basic.group(1)) : "";
    if (!login.contains(binding.placeholder())) {
      return field.value();
    }
    String encoded =
        Base64.getEncoder()
            .encodeToString(
                login.replace(binding.placeholder(), binding.value()).getBytes(ISO_8859_1));
    inserted.addAll(List.of(binding.value(), encoded));
    return "Basic " + encoded;
  }

  private static String decode(String base64) {
    try {
      return new String(Base64.getDecoder().decode(base64), ISO_8859_1);
    } catch (IllegalArgumentException _) {
      return "";
    }
  }
}
