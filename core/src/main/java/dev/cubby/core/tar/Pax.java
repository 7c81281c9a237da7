package dev.cubby.core.tar;

import java.math.BigDecimal;
import java.math.RoundingMode;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** The records of a PAX header, which say what an entry's plain header has no room for. */
final class Pax {
  static final char TYPE = 'x';

  /** As in Go, in which most OCI tools are written. */
  static final int MAX_BYTES = 1 << 20;

  static final String SPARSE_MAJOR = "GNU.sparse.major";
  static final String SPARSE_NAME = "GNU.sparse.name";
  static final String SPARSE_SIZE = "GNU.sparse.realsize";
  static final String SPARSE_MAP = "GNU.sparse.map";

  private static final String XATTR = "SCHILY.xattr.";
  private static final Pattern NUMBER = Pattern.compile("\\d{1,19}");
  private static final Pattern TIME = Pattern.compile("-?\\d{1,17}(\\.\\d{0,30})?");

  private final Map<String, String> records = new LinkedHashMap<>();

  /** Adds records of the form {@code "<length> <key>=<value>\n"}. */
  void parse(String text) throws LayerException {
    StringBuilder oldestSparseMap = new StringBuilder();
    for (int at = 0; at < text.length(); ) {
      int space = text.indexOf(' ', at);
      int equals = text.indexOf('=', at);
      long end = space < 0 ? -1 : at + number(text.substring(at, space));
      if (equals <= space || end <= equals || end > text.length()) {
        throw LayerException.damaged();
      }
      at = (int) end;
      if (text.charAt(at - 1) != '\n') {
        throw LayerException.damaged();
      }
      String key = text.substring(space + 1, equals);
      String value = text.substring(equals + 1, at - 1);
      if (key.equals("GNU.sparse.offset") || key.equals("GNU.sparse.numbytes")) {
        oldestSparseMap.append(value).append(',');
      } else {
        records.put(key, value);
      }
    }
    if (!oldestSparseMap.isEmpty()) {
      records.put(SPARSE_MAP, oldestSparseMap.toString());
    }
  }

  String format() {
    StringBuilder text = new StringBuilder();
    records.forEach((key, value) -> {
      String rest = " " + key + "=" + value + "\n";
      // The length counts its own digits.
      int length = rest.length() + Integer.toString(rest.length()).length();
      text.append(rest.length() + Integer.toString(length).length()).append(rest);
    });
    return text.toString();
  }

  @Nullable String get(String key) {
    return records.get(key);
  }

  String text(String key, String otherwise) {
    String value = records.getOrDefault(key, "");
    return value.isEmpty() ? otherwise : value;
  }

  long number(String key, long otherwise) throws LayerException {
    String value = text(key, "");
    return value.isEmpty() ? otherwise : number(value);
  }

  Instant modified(long otherwise) throws LayerException {
    String value = text("mtime", Long.toString(otherwise));
    if (!TIME.matcher(value).matches()) {
      throw LayerException.damaged();
    }
    BigDecimal time = new BigDecimal(value);
    BigDecimal seconds = time.setScale(0, RoundingMode.FLOOR);
    return Instant.ofEpochSecond(
        Math.clamp(seconds.longValue(), Instant.MIN.getEpochSecond(), Instant.MAX.getEpochSecond()),
        time.subtract(seconds).movePointRight(9).longValue());
  }

  Map<String, String> xattrs() {
    Map<String, String> xattrs = new TreeMap<>();
    records.forEach((key, value) -> {
      if (key.startsWith(XATTR)) {
        xattrs.put(key.substring(XATTR.length()).replace("%3D", "=").replace("%25", "%"), value);
      }
    });
    return xattrs;
  }

  void put(String key, Object value) {
    records.put(key, value.toString());
  }

  void putModified(Instant time) {
    BigDecimal seconds = BigDecimal.valueOf(time.getEpochSecond());
    put("mtime", seconds.add(BigDecimal.valueOf(time.getNano(), 9)).toPlainString());
  }

  /** A record's key cannot hold an equals sign; these escapes are GNU tar's. */
  void putXattr(String key, String value) {
    put(XATTR + key.replaceAll("%(?=25|3D)", "%25").replace("=", "%3D"), value);
  }

  static long number(String digits) throws LayerException {
    long number = NUMBER.matcher(digits).matches() ? Long.parseUnsignedLong(digits) : -1;
    if (number < 0) {
      throw LayerException.damaged();
    }
    return number;
  }
}
