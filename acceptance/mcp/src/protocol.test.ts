import assert from "node:assert/strict";
import { test } from "node:test";
import { Agent } from "./agent.js";
import { type Headers, type Reply, request, send } from "./http.js";
import { installation } from "./installation.js";

const NEWEST = "2026-07-28";
const SUPPORTED = [NEWEST, "2025-11-25", "2025-06-18", "2025-03-26"];
const LIST = { name: "sandbox_list" };

/** Sends a request in the manner of the newest revision. */
function sendNewest(method: string, params = {}, changes: Headers = {}, revision = NEWEST) {
  const _meta = {
    "io.modelcontextprotocol/protocolVersion": revision,
    "io.modelcontextprotocol/clientCapabilities": { invented: { deeply: [true] } },
  };
  const headers = { "MCP-Protocol-Version": revision, "Mcp-Method": method, ...changes };
  return send(request(method, { _meta, ...params }), headers);
}

async function refusal(sending: ReturnType<typeof send>) {
  const response = await sending;
  assert.doesNotMatch(response.text, /Exception|\.java/);
  return [response.status, response.json().error?.code];
}

test("a missing or wrong key gets 401 with a challenge, whatever the method", async () => {
  for (const Authorization of [undefined, "Bearer wrong", installation.key]) {
    for (const method of ["POST", "GET", "DELETE"]) {
      const body = method === "POST" ? request("initialize") : "";
      const response = await send(body, { Authorization }, method);
      assert.equal(response.status, 401);
      assert.match(response.headers["www-authenticate"] ?? "", /^Bearer /);
    }
  }
});

test("another Host or Origin is refused, even with a key", async () => {
  const status = async (headers: Headers) => (await send(request("ping"), headers)).status;
  const rebound = `elsewhere.test:${installation.url.port}`;

  assert.equal(await status({ Host: rebound }), 403);
  assert.equal(await status({ Host: rebound, Origin: `http://${rebound}` }), 403);
  assert.equal(await status({ Origin: "http://elsewhere.test" }), 403);
  assert.equal(await status({ Origin: "null" }), 403);
  assert.equal(await status({ Origin: installation.url.origin }), 200);
});

test("initialize agrees on a revision, and ignores fields that it does not know", async () => {
  const agreed = async (protocolVersion: string) => {
    const capabilities = { elicitation: { form: { invented: {} } }, invented: [1, { a: null }] };
    const params = { protocolVersion, capabilities, clientInfo: { name: "x", invented: 1 } };
    const response = await send({ ...request("initialize", params), invented: true });
    return response.json().result?.protocolVersion;
  };

  for (const revision of SUPPORTED.slice(1)) {
    assert.equal(await agreed(revision), revision);
    const listed = await send(request("tools/call", LIST), { "MCP-Protocol-Version": revision });
    assert.equal(listed.json().result?.isError, false);
  }
  assert.equal(await agreed("2099-01-01"), "2025-11-25");
});

test("discovery is answered as a first request, with or without its metadata", async () => {
  for (const sending of [sendNewest("server/discover"), send(request("server/discover"))]) {
    assert.deepEqual((await sending).json().result?.supportedVersions, SUPPORTED);
  }
});

test("an unknown method is refused so that the client can fall back", async () => {
  assert.deepEqual(await refusal(send(request("invented/method"))), [200, -32601]);
  assert.deepEqual(await refusal(sendNewest("invented/method")), [404, -32601]);
});

test("an unknown revision is refused with those that are known", async () => {
  const response = await sendNewest("tools/list", {}, {}, "2099-01-01");

  assert.equal(response.status, 400);
  assert.equal(response.json().error?.code, -32022);
  assert.deepEqual(response.json().error?.data, { supported: SUPPORTED, requested: "2099-01-01" });
});

test("in the newest revision, headers and metadata must be there and agree", async () => {
  const call = (changes: Headers) =>
    refusal(sendNewest("tools/call", LIST, { "Mcp-Name": LIST.name, ...changes }));

  assert.deepEqual(await call({ "Mcp-Name": `=?base64?${btoa(LIST.name)}?=` }), [200, undefined]);
  for (const header of ["Mcp-Name", "Mcp-Method", "MCP-Protocol-Version"]) {
    assert.deepEqual(await call({ [header]: undefined }), [400, -32020]);
    assert.deepEqual(await call({ [header]: "2025-11-25" }), [400, -32020]);
  }
  assert.deepEqual(await refusal(sendNewest("tools/list", { _meta: {} })), [400, -32602]);
});

test("a tool list may be cached only for the key that asked", async () => {
  assert.equal((await sendNewest("tools/list")).json().result?.cacheScope, "private");
});

test("a malformed message gets a JSON-RPC error, never a 500", async () => {
  assert.deepEqual(await refusal(send("{")), [400, -32700]);
  const ping = request("ping");
  for (const body of ["", 7, null, {}, [], { ...ping, id: null }, { ...ping, method: 7 }]) {
    assert.deepEqual(await refusal(send(body)), [400, -32600]);
  }
  const longId = { ...LIST, _meta: { threadId: "x".repeat(201) } };
  for (const params of [undefined, [], { name: 7 }, { _meta: "text" }, longId]) {
    assert.deepEqual(await refusal(send(request("tools/call", params))), [200, -32602]);
  }
});

test("a request over the size limit is told the limit", async () => {
  const response = await send("", { "Content-Length": `${9 << 20}`, Connection: "close" });

  assert.equal(response.status, 413);
  assert.match(response.text, /8 MiB/);
});

test("so is one that is nested too deeply", async () => {
  const response = await send("[".repeat(100_000));

  assert.equal(response.status, 413);
  assert.match(response.text, /\b500\b/);
});

test("a notification is accepted, and there is no stream to open or session to end", async () => {
  const accepted = await send({ jsonrpc: "2.0", method: "notifications/invented" });
  assert.deepEqual([accepted.status, accepted.text], [202, ""]);

  for (const method of ["GET", "DELETE"]) {
    const response = await send("", {}, method);
    assert.deepEqual([response.status, response.headers.allow], [405, "POST"]);
  }
});

test("a batch gets one reply for each request", async () => {
  const notification = { jsonrpc: "2.0", method: "notifications/initialized" };
  const response = await send([request("ping", {}, "a"), notification, request("nothing", {}, 0)]);

  assert.deepEqual(
    response.json<Reply[]>().map(({ id, result, error }) => [id, result ?? error?.code]),
    [
      ["a", {}],
      [0, -32601],
    ],
  );
  assert.deepEqual(await refusal(send(Array(17).fill(request("ping")))), [400, -32600]);
});

test("a slow call is kept alive, unless the client takes only JSON", async (t) => {
  const id = await (await Agent.connect(t, "2025-11-25")).start();
  const call = request("tools/call", { name: "sandbox_exec", arguments: { id, cmd: "sleep 5" } });

  const [events, json] = await Promise.all([
    send(call),
    send(call, { Accept: "application/json" }),
  ]);
  assert.equal(events.headers["content-type"], "text/event-stream");
  assert.match(events.text, /^(: waiting\n\n)+event: message\n/);
  assert.equal(json.headers["content-type"], "application/json");
  assert.deepEqual([events.json().result?.isError, json.json().result?.isError], [false, false]);
});
