export interface Recipe {
  title: string;
  /** Where the text goes. */
  how: string;
  text: string;
}

const json = (value: object) => JSON.stringify(value, null, 2);

export function clientRecipes(origin: string, key: string): Record<string, Recipe> {
  const url = `${origin}/mcp`;
  const headers = { Authorization: `Bearer ${key}` };
  const command = (program: string) =>
    `${program} mcp add --transport http --scope user cubby '${url}' \\\n  --header 'Authorization: Bearer ${key}'`;
  return {
    claude: { title: "Claude Code", how: "Run this in a terminal.", text: command("claude") },
    codex: {
      title: "Codex",
      how: "Add this to ~/.codex/config.toml.",
      text: `[mcp_servers.cubby]\nurl = "${url}"\nhttp_headers = { "Authorization" = "Bearer ${key}" }`,
    },
    gemini: { title: "Gemini CLI", how: "Run this in a terminal.", text: command("gemini") },
    cursor: {
      title: "Cursor",
      how: "Add this to ~/.cursor/mcp.json.",
      text: json({ mcpServers: { cubby: { url, headers } } }),
    },
    vscode: {
      title: "VS Code",
      how: 'Add this to the file that "MCP: Open User Configuration" opens.',
      text: json({ servers: { cubby: { type: "http", url, headers } } }),
    },
    other: {
      title: "Other",
      how: "Use Streamable HTTP with this header, and the URL that suits the client.",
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
