package dev.cubby.core.mirror;

import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;

/** Where one package tool on this machine fetches from. */
interface ToolSettings {
  /** All that the tool contacts, its default registry included when nothing replaces that. */
  List<Url> urls();

  /**
   * The text of each file that is offered, by its path in the shared folder.
   *
   * @param view turns a URL into the one that the files' reader must use
   */
  Map<String, String> files(UnaryOperator<Url> view);
}
