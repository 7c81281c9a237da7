package dev.cubby.core.guest;

import dev.cubby.core.path.PathDetails;
import java.util.Collections;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.UnaryOperator;

/** Reads the entries that carry owners, a link's target and extended attributes. */
final class DetailedEntries {
  private static final int MAX_NAME_BYTES = 255;
  private static final int MAX_VALUE_BYTES = 16 << 10;
  private static final int MAX_FRAME_BYTES = 32 << 10;

  private DetailedEntries() {}

  /** {@code path} makes the absolute path from the entry's name. */
  static PathDetails read(Frame frame, String namespace, UnaryOperator<String> path) {
    Failures.require(frame.length() <= MAX_FRAME_BYTES, "an entry was too long");
    Entry entry = Entry.read(frame);
    PathDetails.Target target =
        new PathDetails.Target(entry.link(), Entry.type(frame.u8()), frame.i32() & Entry.MODE_BITS);
    return new PathDetails(
        path.apply(entry.name()),
        entry.type(),
        entry.mode(),
        entry.size(),
        entry.modifiedAt(),
        frame.text(MAX_NAME_BYTES),
        frame.text(MAX_NAME_BYTES),
        entry.kind() == Entry.SYMLINK ? target : null,
        metadata(frame, namespace));
  }

  private static Map<String, String> metadata(Frame frame, String namespace) {
    Map<String, String> metadata = new TreeMap<>();
    for (int left = frame.i32(); left > 0; left--) {
      String name = frame.text(MAX_NAME_BYTES);
      Failures.require(name.startsWith(namespace), "it sent an attribute that was not asked for");
      metadata.put(name.substring(namespace.length()), frame.text(MAX_VALUE_BYTES));
    }
    return metadata.isEmpty() ? Map.of() : Collections.unmodifiableMap(metadata);
  }

  /** The path of {@code name}, which must lead down from {@code folder}. */
  static String below(String folder, String name) {
    for (String part : name.split("/", -1)) {
      Failures.require(Entry.isPlainName(part), "it named a path outside the folder");
    }
    return folder.endsWith("/") ? folder + name : folder + "/" + name;
  }
}
