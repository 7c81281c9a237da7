import assert from "node:assert/strict";
import { createHash } from "node:crypto";
import { test } from "node:test";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import { CallToolResultSchema } from "@modelcontextprotocol/sdk/types.js";
import { installation } from "../installation.js";

type Fields = Record<string, unknown>;

const CODE = `import { page } from "cubby";
await page.setContent("<title>A job</title>");
console.log(await page.title());
await page.screenshot({ path: "out/page.png" });`;

test("an application runs a job through /mcp/jobs, repeating every call", async (t) => {
  const client = new Client({ name: "cubby-acceptance", version: "1" });
  const headers = { Authorization: `Bearer ${installation.key}` };
  const url = new URL("/mcp/jobs", installation.url);
  await client.connect(new StreamableHTTPClientTransport(url, { requestInit: { headers } }));
  // Having listed the tools, a client checks each result against its output schema.
  assert.equal((await client.listTools()).tools.length, 9);
  const call = async (name: string, args: Fields) =>
    CallToolResultSchema.parse(await client.callTool({ name, arguments: args }))
      .structuredContent ?? {};
  const twice = async (name: string, args: Fields) => {
    const [first, second] = [await call(name, args), await call(name, args)];
    assert(first.id && first.id === second.id, JSON.stringify([first, second]));
    return second;
  };

  const { id } = await twice("sandbox_create", { key: "job", idleSeconds: 600, project: "Node" });
  t.after(async () => {
    await call("sandbox_terminate", { id });
    await client.close();
  });
  const execution = (await twice("sandbox_execute", { id, key: "shot", code: CODE })).id;
  const ended = await call("sandbox_execution", { id, execution, waitSec: 50 });
  assert.deepEqual([ended.state, ended.exitCode, ended.stdout], ["succeeded", 0, "A job\n"]);
  assert(!JSON.stringify(ended).includes("setContent"));
  const artifact = await twice("sandbox_export", { id, path: "out/page.png" });
  assert.deepEqual([artifact.name, artifact.type], ["page.png", "image/png"]);

  for (const [name, args, code, words] of [
    ["sandbox_create", { key: "job" }, "conflict", /other input/],
    ["sandbox_create", { key: "zero", idleSeconds: 0 }, "invalid", /idleSeconds is zero/],
    ["sandbox_execute", { id, code: "1" }, "invalid", /key is missing/],
    ["sandbox_export", { id, path: "/etc/passwd" }, "invalid", /absolute/],
    ["sandbox_export", { id, path: "none.png" }, "not_found", /none.png/],
    ["sandbox_list", { project: "default" }, "forbidden", /belongs to the project "node"/],
  ] as const) {
    const problem = await call(name, args);
    assert.equal(problem.code, code);
    assert.match(String(problem.message), words);
  }

  const stuck = {
    id,
    execution: (await call("sandbox_execute", { id, key: "stuck", command: ["sleep", "600"] })).id,
  };
  assert.equal((await call("sandbox_execute", { id, key: "more", code: "1" })).code, "busy");
  assert.match(
    String((await call("sandbox_cancel", { ...stuck, dryRun: true })).wouldLose),
    /its sandbox/,
  );
  assert.equal((await twice("sandbox_cancel", stuck)).state, "cancelled");

  const sandbox = await call("sandbox_get", { id });
  assert.deepEqual(
    [sandbox.state, sandbox.executions, sandbox.artifactBytes],
    ["terminated", 2, artifact.size],
  );
  const listed = (await call("sandbox_list", {})).sandboxes as Fields[];
  assert(listed.some((each) => each.id === id));
  const [kept] = (await call("sandbox_artifacts", { id })).artifacts as Fields[];
  const png = Buffer.from(await (await fetch(String(kept?.url))).arrayBuffer());
  assert.equal(createHash("sha256").update(png).digest("hex"), artifact.sha256);
});
