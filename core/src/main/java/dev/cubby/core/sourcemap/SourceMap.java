package dev.cubby.core.sourcemap;

import static java.util.Objects.requireNonNullElse;

import dev.cubby.core.text.Texts;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JacksonException;
import tools.jackson.core.StreamReadConstraints;
import tools.jackson.core.json.JsonFactory;
import tools.jackson.databind.json.JsonMapper;

/**
 * A source map (ECMA-426), plain or in sections. A lookup reads through the mappings, so a map
 * costs no memory beyond its text.
 */
record SourceMap(
    @Nullable String sourceRoot,
    @Nullable List<@Nullable String> sources,
    @Nullable String mappings,
    @Nullable List<Section> sections) {

  private static final int MAX_NAME = 300;
  private static final String DIGITS =
      "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";

  /**
   * Tiny values cost far more as objects than as text. The bound also covers the names, which are
   * skipped.
   */
  private static final JsonMapper PARSER =
      new JsonMapper(
          JsonFactory.builder()
              .streamReadConstraints(
                  StreamReadConstraints.builder()
                      .maxTokenCount(300_000)
                      .maxNestingDepth(20)
                      .build())
              .build());

  record Section(@Nullable Offset offset, @Nullable SourceMap map) {}

  record Offset(int line, int column) {}

  /** A place in a source. Here, as in maps, lines and columns count from 0. */
  record Place(String source, int line, int column) {}

  /** Empty if that is no source map. */
  static Optional<SourceMap> parse(byte[] json) {
    try {
      return Optional.ofNullable(PARSER.readValue(json, SourceMap.class));
    } catch (JacksonException e) {
      return Optional.empty();
    }
  }

  /** Where the code at a generated place came from. */
  Optional<Place> find(int line, int column) {
    for (Section section : requireNonNullElse(sections, List.<Section>of()).reversed()) {
      Offset start = section == null ? null : section.offset();
      if (start != null
          && (start.line() < line || (start.line() == line && start.column() <= column))) {
        return Optional.ofNullable(section.map())
            .flatMap(map ->
                map.find(
                    line - start.line(), start.line() == line ? column - start.column() : column));
      }
    }
    return mappings == null ? Optional.empty() : find(mappings, line, column);
  }

  private Optional<Place> find(String text, int line, int column) {
    int[] fields = new int[5]; // The generated column, the source, its line and column, and a name.
    int[] best = null;
    int generatedLine = 0;
    int field = 0;
    int value = 0;
    int shift = 0;
    for (int at = 0; at <= text.length() && generatedLine <= line; at++) {
      char next = at < text.length() ? text.charAt(at) : ';';
      if (next == ',' || next == ';') {
        if (generatedLine == line && field > 0 && fields[0] <= column) {
          best = field >= 4 ? fields.clone() : null;
        }
        field = 0;
        if (next == ';') {
          generatedLine++;
          fields[0] = 0;
        }
        continue;
      }
      int digit = DIGITS.indexOf(next);
      if (digit < 0 || field == fields.length) {
        return Optional.empty();
      }
      value |= (digit & 31) << shift;
      shift += 5;
      if (digit < 32) {
        fields[field++] += (value & 1) == 0 ? value >>> 1 : -(value >>> 1);
        value = 0;
        shift = 0;
      }
    }
    return best == null ? Optional.empty() : place(best[1], best[2], best[3]);
  }

  private Optional<Place> place(int source, int line, int column) {
    String name =
        sources != null && source >= 0 && source < sources.size() ? sources.get(source) : null;
    String root =
        sourceRoot == null || sourceRoot.isEmpty()
            ? ""
            : sourceRoot.endsWith("/") ? sourceRoot : sourceRoot + "/";
    return name == null || line < 0 || column < 0
        ? Optional.empty()
        : Optional.of(
            new Place(
                Texts.abbreviate(root, MAX_NAME) + Texts.abbreviate(name, MAX_NAME), line, column));
  }
}
