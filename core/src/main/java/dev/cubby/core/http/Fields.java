package dev.cubby.core.http;

import static java.util.Objects.requireNonNullElse;

import java.net.ProtocolException;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Locale;
import java.util.function.Function;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** The header fields of one message, in their order. Names match in any letter case. */
public final class Fields implements Iterable<Fields.Field> {
  private static final Pattern LENGTH = Pattern.compile("\\d{1,18}");

  private final List<Field> fields = new ArrayList<>();

  /** One line of a head. */
  public record Field(String name, String value) {
    public boolean is(String other) {
      return name.equalsIgnoreCase(other);
    }
  }

  public Fields add(String name, String value) {
    fields.add(new Field(name, value));
    return this;
  }

  public Fields set(String name, String value) {
    return remove(name).add(name, value);
  }

  public Fields remove(String name) {
    fields.removeIf(field -> field.is(name));
    return this;
  }

  public @Nullable String first(String name) {
    for (Field field : fields) {
      if (field.is(name)) {
        return field.value();
      }
    }
    return null;
  }

  /** In lower case, and empty if there is no such field. */
  public String lowerCase(String name) {
    return requireNonNullElse(first(name), "").toLowerCase(Locale.ROOT);
  }

  /** Replaces each value of a field, and drops those for which {@code change} gives null. */
  public void rewrite(String name, Function<String, @Nullable String> change) {
    for (int at = fields.size() - 1; at >= 0; at--) {
      Field field = fields.get(at);
      if (field.is(name)) {
        String changed = change.apply(field.value());
        if (changed == null) {
          fields.remove(at);
        } else {
          fields.set(at, new Field(field.name(), changed));
        }
      }
    }
  }

  public void rewriteAll(Function<Field, String> change) {
    fields.replaceAll(field -> new Field(field.name(), change.apply(field)));
  }

  /** How the body after these fields ends: a length, {@link Peer#CHUNKED} or {@code unstated}. */
  public long framing(long unstated) throws ProtocolException {
    if (first("Transfer-Encoding") != null) {
      if (!lowerCase("Transfer-Encoding").equals("chunked")) {
        throw new ProtocolException("The transfer encoding is not chunked");
      }
      return Peer.CHUNKED;
    }
    String length = first("Content-Length");
    if (length != null && !LENGTH.matcher(length).matches()) {
      throw new ProtocolException("The content length is no number");
    }
    return length == null ? unstated : Long.parseLong(length);
  }

  @Override
  public Iterator<Field> iterator() {
    return fields.iterator();
  }
}
