import assert from "node:assert/strict";
import type { TestContext } from "node:test";
import {
  Client as ClientV2,
  StreamableHTTPClientTransport as TransportV2,
} from "@modelcontextprotocol/client";
import { Client as ClientV1 } from "@modelcontextprotocol/sdk/client/index.js";
import { StreamableHTTPClientTransport as TransportV1 } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import { CallToolResultSchema, type Tool } from "@modelcontextprotocol/sdk/types.js";
import { installation } from "./installation.js";
import type { Command, Problem, Results, Sandbox } from "./results.js";

/** The newest revision of each generation. */
export const revisions = ["2025-11-25", "2026-07-28"] as const;
export type Revision = (typeof revisions)[number];

type Fields = Record<string, unknown>;

interface CallOptions {
  meta?: Fields;
  signal?: AbortSignal;
  onprogress?: (update: { progress: number }) => void;
}

/** What the two official clients have in common. */
interface Connection {
  client: ClientV1 | ClientV2;
  callTool(
    params: { name: string; arguments?: Fields; _meta?: Fields },
    options: CallOptions & { timeout: number },
  ): Promise<unknown>;
}

/** Progress does not extend it, as in the clients that people use. */
const CALL_LIMIT_MS = 60_000;
const IDENTITY = { name: "cubby-acceptance", version: "1" };

async function open(revision: Revision, headers: Record<string, string>): Promise<Connection> {
  const options = { requestInit: { headers } };
  if (revision === "2026-07-28") {
    const client = new ClientV2(IDENTITY, { versionNegotiation: { mode: "auto" } });
    await client.connect(new TransportV2(installation.url, options));
    assert.equal(client.getNegotiatedProtocolVersion(), revision);
    return { client, callTool: (params, call) => client.callTool(params, call) };
  }
  const client = new ClientV1(IDENTITY);
  const transport = new TransportV1(installation.url, options);
  await client.connect(transport);
  assert.equal(transport.protocolVersion, revision);
  return { client, callTool: (params, call) => client.callTool(params, undefined, call) };
}

/** An official client for one test, after which its sandboxes are stopped. */
export class Agent {
  private readonly started = new Set<string>();

  private constructor(
    private readonly connection: Connection,
    readonly tools: Pick<Tool, "name" | "annotations">[],
  ) {}

  static async connect(test: TestContext, revision: Revision, headers = {}): Promise<Agent> {
    const connection = await open(revision, {
      Authorization: `Bearer ${installation.key}`,
      ...headers,
    });
    // Having listed the tools, a client checks each result against its output schema.
    const agent = new Agent(connection, (await connection.client.listTools()).tools);
    test.after(async () => {
      for (const id of agent.started) {
        await agent.call("sandbox_stop", { id });
      }
      await agent.disconnect();
    });
    return agent;
  }

  get instructions(): string {
    return this.connection.client.getInstructions() ?? "";
  }

  async call<Name extends keyof Results>(name: Name, args?: Fields, options: CallOptions = {}) {
    return (await this.send(name, args, options, false)) as Results[Name];
  }

  /** Makes a call whose result may hold images, and returns it as it came. */
  async look(name: string, args: Fields) {
    return CallToolResultSchema.parse(
      await this.connection.callTool({ name, arguments: args }, { timeout: CALL_LIMIT_MS }),
    );
  }

  /** Makes a call that must fail. */
  async refusal(name: string, args?: Fields): Promise<Problem> {
    const problem = await this.send(name, args, {}, true);
    assert.deepEqual(Object.keys(problem), ["code", "message", "next"]);
    return problem as unknown as Problem;
  }

  async start(args: Fields = {}): Promise<string> {
    return this.adopt(await this.call("sandbox_start", { goal: "A test", size: 0.5, ...args }));
  }

  /** Whether the server declares this limitation. */
  async has(id: string, limitation: string): Promise<boolean> {
    const { limitations } = await this.call("sandbox_status", { id });
    return limitations?.some(({ name }) => name === limitation) ?? false;
  }

  /** Takes a sandbox that must be ready, to stop it after the test. */
  adopt(sandbox: Sandbox): string {
    this.started.add(sandbox.id);
    assert.equal(sandbox.status, "ready");
    return sandbox.id;
  }

  /** Runs a command that must succeed, however many waits that takes. */
  async run(id: string, cmd: string, args: Fields = {}): Promise<Command> {
    let command = await this.call("sandbox_exec", { id, cmd, ...args });
    while (command.stillRunning) {
      command = await this.call("sandbox_procs", { id, action: "wait", bgId: command.execId });
    }
    assert.equal(command.exitCode, 0, `${cmd}\n${command.stdout}${command.stderr}`);
    return command;
  }

  disconnect(): Promise<void> {
    return this.connection.client.close();
  }

  /** Checks what holds for every result: one object, as text and as structure, status first. */
  private async send(name: string, args: Fields | undefined, options: CallOptions, fails: boolean) {
    const { content, structuredContent, isError } = CallToolResultSchema.parse(
      await this.connection.callTool(
        { name, arguments: args, _meta: options.meta },
        { ...options, timeout: CALL_LIMIT_MS },
      ),
    );
    assert(content.length === 1 && content[0]?.type === "text");
    const { text } = content[0];
    assert.equal(isError, fails, text);
    assert(structuredContent);
    assert.deepEqual(JSON.parse(text), structuredContent);
    assert.equal(text.startsWith('{"status":'), "status" in structuredContent);
    return structuredContent;
  }
}
