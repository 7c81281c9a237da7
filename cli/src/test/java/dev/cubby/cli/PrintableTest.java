package dev.cubby.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.cubby.sdk.internal.Json;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;

class PrintableTest {
  @Property(seed = "1", tries = 300)
  void noTextPutsAControlCodeInATable(@ForAll String text) {
    String table = new Table().row(text + "\033[2J\u009b\r\n", text).toString();

    assertThat(table.chars()).noneMatch(Character::isISOControl);
  }

  @Property(seed = "1", tries = 300)
  void jsonIsInertAndKeepsItsMeaning(@ForAll String text) {
    String value = text + "\\\u009b\177";
    String json = Printable.json(value);

    assertThat(json.chars()).noneMatch(Character::isISOControl);
    assertThat(Json.MAPPER.readValue(json, String.class)).isEqualTo(value);
  }

  @Test
  void wideCharactersKeepColumnsAligned() {
    assertThat(new Table().row("日本", "x").row("a", null)).hasToString("日本  x\na     -");
  }
}
