package dev.cubby.server.mcp;

import dev.cubby.core.project.Caller;
import dev.cubby.core.text.Spelling;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;

/**
 * The tools at one URL.
 *
 * @param instructions what clients put in the model's prompt; some keep only the first 2 KB
 * @param configured for the tools that are of use only once the owner has set something up: whether
 *     they have
 */
record Toolset(
    String path, String instructions, List<Tool> tools, Map<Tool, Predicate<Caller>> configured) {

  Toolset(String path, String instructions, List<Tool> tools) {
    this(path, instructions, tools, Map.of());
  }

  List<Tool> toolsFor(Caller caller) {
    return tools.stream()
        .filter(tool ->
            caller.may(tool.scope()) && configured.getOrDefault(tool, _ -> true).test(caller))
        .toList();
  }

  /** Also finds a tool that is not listed for the caller, whom core then tells what is missing. */
  Tool tool(String name) {
    List<String> names = tools.stream().map(Tool::name).toList();
    Spelling.requireKnown("tool", name, names);
    return tools.get(names.indexOf(name));
  }
}
