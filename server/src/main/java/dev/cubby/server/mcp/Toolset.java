package dev.cubby.server.mcp;

import dev.cubby.core.project.Caller;
import dev.cubby.core.text.Spelling;
import java.util.List;

/**
 * The tools at one URL.
 *
 * @param instructions what clients put in the model's prompt; some keep only the first 2 KB
 */
record Toolset(String path, String instructions, List<Tool> tools) {
  List<Tool> toolsFor(Caller caller) {
    return tools.stream().filter(tool -> caller.may(tool.scope())).toList();
  }

  /** Also finds a tool that is not listed for the caller, whom core then tells what is missing. */
  Tool tool(String name) {
    List<String> names = tools.stream().map(Tool::name).toList();
    Spelling.requireKnown("tool", name, names);
    return tools.get(names.indexOf(name));
  }
}
