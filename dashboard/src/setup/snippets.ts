export interface Recipe {
  title: string;
  /** Where the text goes. */
  how: string;
  text: string;
}

const json = (value: object) => JSON.stringify(value, null, 2);

export function clientRecipes(origin: string, key: string): Record<string, Recipe> {
  const url = `${origin}/mcp`;
  const cubby = { command: "cubby", args: ["mcp", "--url", origin] };
  const command = (start: string) => `${start} cubby -- cubby mcp --url '${origin}'`;
  const run = "Run this in a terminal.";
  return {
    claude: { title: "Claude Code", how: run, text: command("claude mcp add --scope user") },
    codex: { title: "Codex", how: run, text: command("codex mcp add") },
    gemini: {
      title: "Gemini CLI",
      how: "Add this to ~/.gemini/settings.json.",
      text: json({ mcpServers: { cubby } }),
    },
    cursor: {
      title: "Cursor",
      how: "Add this to ~/.cursor/mcp.json.",
      text: json({ mcpServers: { cubby } }),
    },
    vscode: {
      title: "VS Code",
      how: 'Add this to the file that "MCP: Open User Configuration" opens.',
      text: json({ servers: { cubby } }),
    },
    other: {
      title: "HTTP",
      how: "With nothing to install, and no sync: use Streamable HTTP with this header, and the URL that suits the client.",
      text: `Authorization: Bearer ${key}\n\n${url}        coding agents\n${url}/shell  chat assistants\n${url}/jobs   applications`,
    },
  };
}

export function programRecipes(origin: string, key: string): Record<string, Recipe> {
  return {
    java: {
      title: "Java",
      how: "The guide to the SDKs says how to install dev.cubby:cubby-sdk.",
      text: `import dev.cubby.sdk.*;

try (var cubby = CubbyClient.create("${origin}", "${key}");
    var sandbox = cubby.open(StartRequest.builder().build())) {
  System.out.print(sandbox.exec("uname -a").stdout());
}`,
    },
    typescript: {
      title: "TypeScript",
      how: "The guide to the SDKs says how to install cubby-client.",
      text: `import { Cubby } from "cubby-client";

const cubby = new Cubby({ url: "${origin}", apiKey: "${key}" });
const sandbox = await cubby.start();
const execution = await sandbox.execute({ command: ["uname", "-a"] });
console.log((await execution.wait()).stdout);
await sandbox.stop();`,
    },
    rest: {
      title: "REST",
      how: "This lists the project's sandboxes.",
      text: `curl -sS '${origin}/v1/sandboxes' \\\n  -H 'Authorization: Bearer ${key}'`,
    },
    cli: {
      title: "CLI",
      how: "Run this in Cubby's checkout.",
      text: `export CUBBY_URL='${origin}' CUBBY_API_KEY='${key}'\n./cubby run -- uname -a`,
    },
  };
}
