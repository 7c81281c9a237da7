import assert from "node:assert/strict";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import type { TestContext } from "node:test";
import { Client as ClientV2 } from "@modelcontextprotocol/client";
import { StdioClientTransport as TransportV2 } from "@modelcontextprotocol/client/stdio";
import { Client as ClientV1 } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport as TransportV1 } from "@modelcontextprotocol/sdk/client/stdio.js";
import type { Revision } from "./agent.js";

const IDENTITY = { name: "cubby-acceptance", version: "1" };

/** An official client that runs `cubby mcp`, in a folder of its own. */
export async function adapter(
  test: TestContext,
  revision: Revision,
  url: string,
  variables: Record<string, string>,
) {
  const folder = mkdtempSync(join(tmpdir(), "cubby-adapter-"));
  const server = {
    command: resolve("../../cubby"),
    args: ["mcp", "--no-browser", "--url", url],
    cwd: folder,
    env: {
      CUBBY_NO_BUILD: "1",
      JAVA_HOME: process.env.JAVA_HOME ?? "",
      XDG_CONFIG_HOME: folder,
      XDG_STATE_HOME: folder,
      ...variables,
    },
  };
  let announce = () => {};
  const changed = new Promise<void>((heard) => {
    announce = heard;
  });
  const listChanged = { tools: { autoRefresh: false, debounceMs: 0, onChanged: () => announce() } };
  const client =
    revision === "2026-07-28"
      ? new ClientV2(IDENTITY, { versionNegotiation: { mode: "auto" }, listChanged })
      : new ClientV1(IDENTITY, { listChanged });
  await (client instanceof ClientV2
    ? client.connect(new TransportV2(server))
    : client.connect(new TransportV1(server)));
  test.after(async () => {
    await client.close();
    rmSync(folder, { recursive: true });
  });
  const send = async (name: string, args: Record<string, unknown>, fails: boolean) => {
    const { isError, structuredContent } = await client.callTool({ name, arguments: args });
    const text = JSON.stringify(structuredContent);
    assert.equal(isError, fails, text);
    return JSON.parse(text);
  };
  return {
    client,
    folder,
    /** Settles when the list of tools first changes. */
    changed,
    tools: async () => (await client.listTools()).tools.map(({ name }) => name),
    call: (name: string, args = {}) => send(name, args, false),
    refusal: (name: string, args = {}) => send(name, args, true),
  };
}
