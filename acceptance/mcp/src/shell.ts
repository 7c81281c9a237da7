import assert from "node:assert/strict";
import type { TestContext } from "node:test";
import {
  Client as ClientV2,
  StreamableHTTPClientTransport as TransportV2,
} from "@modelcontextprotocol/client";
import { Client as ClientV1 } from "@modelcontextprotocol/sdk/client/index.js";
import { StreamableHTTPClientTransport as TransportV1 } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import { CallToolResultSchema } from "@modelcontextprotocol/sdk/types.js";
import { installation } from "./installation.js";
import type { Problem } from "./results.js";

type Fields = Record<string, unknown>;

interface Workspace {
  id: string;
  status: string;
  retainedUntil?: string;
}

interface Sandbox {
  id: string;
  status: string;
  workspace: Workspace;
  lastActivityAt: string;
  expiresAt: string;
  memory: string;
  wouldLose?: string;
}

interface Session {
  status: string;
  session_id: string;
  exit_code?: number;
  has_more_output: boolean;
  message?: string;
  output: string;
}

interface Results {
  sandbox_create: { status: string; sandbox: Sandbox };
  sandbox_list: { sandboxes: Sandbox[] };
  sandbox_get: Sandbox;
  sandbox_expose: { host: string; hostPort: number };
  sandbox_destroy: Sandbox;
  workspace_list: { workspaces: Workspace[] };
  bash: Session;
  bash_poll: Session;
  bash_stop: Session;
}

const IDENTITY = { name: "cubby-acceptance", version: "1" };

/** An official client of either generation; its calls give up after the default 60 s. */
export async function connect(t: TestContext, { modern = false, key = installation.key } = {}) {
  const url = new URL("/mcp/shell", installation.url);
  const options = { requestInit: { headers: { Authorization: `Bearer ${key}` } } };
  const client = modern
    ? new ClientV2(IDENTITY, { versionNegotiation: { mode: "auto" } })
    : new ClientV1(IDENTITY);
  await (client instanceof ClientV2
    ? client.connect(new TransportV2(url, options))
    : client.connect(new TransportV1(url, options)));
  // Having listed the tools, a client checks each result against its output schema.
  const { tools } = await client.listTools();
  const created = new Set<string>();

  async function send(name: string, args: Fields | undefined, fails: boolean): Promise<unknown> {
    const result = CallToolResultSchema.parse(await client.callTool({ name, arguments: args }));
    assert(result.content[0]?.type === "text");
    assert.equal(result.isError, fails, result.content[0].text);
    assert.deepEqual(JSON.parse(result.content[0].text), result.structuredContent);
    return result.structuredContent;
  }
  const call = async <Name extends keyof Results>(name: Name, args?: Fields) =>
    (await send(name, args, false)) as Results[Name];
  const refusal = async (name: string, args: Fields) => (await send(name, args, true)) as Problem;

  async function create(args: Fields = {}) {
    const result = await call("sandbox_create", args);
    created.add(result.sandbox.id);
    return result;
  }

  /** Polls a session to its end, and returns the last reply with all the output. */
  async function finish(sandbox_id: string, first: Session): Promise<Session> {
    let [last, output] = [first, first.output];
    while (last.status === "running" || last.has_more_output) {
      last = await call("bash_poll", { sandbox_id, session_id: first.session_id });
      assert(Buffer.byteLength(last.output) <= 60_000);
      output += last.output;
    }
    return { ...last, output };
  }
  const run = async (sandbox_id: string, command: string, args: Fields = {}) =>
    finish(sandbox_id, await call("bash", { sandbox_id, command, ...args }));

  t.after(async () => {
    for (const sandbox_id of created) {
      await call("sandbox_destroy", { sandbox_id });
    }
    await client.close();
  });
  return { tools, instructions: client.getInstructions(), call, refusal, create, finish, run };
}

/** A client with a sandbox of its own. */
export async function inSandbox(t: TestContext) {
  const shell = await connect(t);
  return { ...shell, sandbox_id: (await shell.create({ memory: "256m" })).sandbox.id };
}
