package dev.cubby.cli;

import dev.cubby.sdk.Isolation;
import dev.cubby.sdk.internal.Json;
import java.util.List;
import java.util.stream.Stream;
import picocli.CommandLine.ITypeConverter;
import picocli.CommandLine.TypeConversionException;

/** Reads a level of isolation, in any letter case and with spaces around it. */
final class IsolationName implements ITypeConverter<Isolation> {
  @Override
  public Isolation convert(String typed) {
    List<String> names = Stream.of(Isolation.values()).map(Json::name).toList();
    return Stream.of(Isolation.values())
        .filter(level -> level.name().equalsIgnoreCase(typed.strip()))
        .findFirst()
        .orElseThrow(() ->
            new TypeConversionException(
                "'%s' is no level of isolation. Use %s."
                    .formatted(typed, String.join(" or ", names))));
  }
}
