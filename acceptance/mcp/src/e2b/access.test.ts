import assert from "node:assert/strict";
import { request } from "node:http";
import { text } from "node:stream/consumers";
import { test } from "node:test";
import type { Schemas } from "cubby-client";
import {
  AuthenticationError,
  ConnectionConfig,
  Sandbox,
  SandboxError,
  SandboxNotFoundError,
} from "e2b";
import { canFreeze, cubby, eventually, fails, output, rest, start } from "./support.js";

const ECHO = `node -e 'require("http").createServer((q, r) => r.end(JSON.stringify(q.headers))).listen(3000)'`;

/** Asks Cubby for a host by its name, which needs no DNS. */
function visit(
  host: string,
  headers: Record<string, string> = {},
): Promise<[number | undefined, string]> {
  return new Promise((resolve, reject) =>
    request(cubby.url, { headers: { Host: host, ...headers } }, async (response) =>
      resolve([response.statusCode, await text(response)]),
    )
      .on("error", reject)
      .end(),
  );
}

async function accessToken(sandbox: Sandbox, key = cubby.key): Promise<string | undefined> {
  const info = await fetch(`${cubby.url}/sandboxes/${sandbox.sandboxId}`, {
    headers: { "X-API-Key": key },
  });
  return ((await info.json()) as { envdAccessToken?: string }).envdAccessToken;
}

const holding = (sandbox: Sandbox, envdAccessToken?: string) =>
  new Sandbox({ sandboxId: sandbox.sandboxId, envdVersion: "0.6.4", envdAccessToken });

test("one sandbox's token opens no other", async (t) => {
  const [mine, other] = [await start(t), await start(t)];
  await mine.files.write("whose", "mine");
  await other.files.write("whose", "other");
  const token = await accessToken(mine);
  assert.equal(await holding(mine, token).files.read("whose"), "mine");
  for (const wrong of [token, other.trafficAccessToken, cubby.key, undefined]) {
    const { files, commands } = holding(other, wrong);
    for (const call of [
      () => files.read("whose"),
      () => files.write("whose", "x"),
      () => files.list("/"),
      () => files.watchDir("/", () => {}),
      () => commands.run("true"),
      () => commands.list(),
    ]) {
      await fails(call(), AuthenticationError);
    }
  }
  const asOther = { "E2b-Sandbox-Id": other.sandboxId, "E2b-Sandbox-Port": "49983" };
  assert.equal(
    await (await fetch(await mine.downloadUrl("whose"), { headers: asOther })).text(),
    "mine",
  );
  for (const header of ["X-Access-Token", "E2B-Traffic-Access-Token"]) {
    for (const wrong of [token, mine.trafficAccessToken]) {
      const headers = { ...asOther, "E2b-Sandbox-Port": "49999", [header]: wrong ?? "" };
      assert.equal((await fetch(`${cubby.url}/contexts`, { headers })).status, 401);
    }
  }
  assert.equal(
    (await fetch(`${cubby.url}/v1/sandboxes`, { headers: { Authorization: `Bearer ${token}` } }))
      .status,
    401,
  );
});

test("the token for visitors runs no code", async (t) => {
  const sandbox = await start(t);
  const refused = await fetch(`${cubby.url}/execute`, {
    method: "POST",
    headers: {
      "E2b-Sandbox-Id": sandbox.sandboxId,
      "E2b-Sandbox-Port": "49999",
      "E2B-Traffic-Access-Token": sandbox.trafficAccessToken ?? "",
    },
    body: JSON.stringify({ code: "1" }),
  });
  assert.equal(refused.status, 401);
});

test("a watcher is polled, as E2B's Python SDK does, with its sandbox's token only", async (t) => {
  const [mine, other] = [await start(t), await start(t)];
  const call = async (by: Sandbox, method: string, body: object) => {
    const response = await fetch(`${cubby.url}/filesystem.Filesystem/${method}`, {
      method: "POST",
      headers: {
        "Content-Type": "application/json",
        "E2b-Sandbox-Id": by.sandboxId,
        "E2b-Sandbox-Port": "49983",
        "X-Access-Token": (await accessToken(by)) ?? "",
      },
      body: JSON.stringify(body),
    });
    return (await response.json()) as { watcherId?: string; events?: object[]; code?: string };
  };
  const watcher = await call(mine, "CreateWatcher", { path: "/tmp" });
  assert(watcher.watcherId);
  await mine.files.makeDir("/tmp/made");
  assert.equal((await call(other, "GetWatcherEvents", watcher)).code, "not_found");
  await eventually(async () =>
    assert.deepEqual((await call(mine, "GetWatcherEvents", watcher)).events?.[0], {
      name: "made",
      type: "EVENT_TYPE_CREATE",
    }),
  );
  assert.deepEqual(await call(mine, "RemoveWatcher", watcher), {});
  assert.equal((await call(mine, "GetWatcherEvents", watcher)).code, "not_found");
  assert.equal((await call(mine, "CreateWatcher", { path: "/none" })).code, "not_found");
});

test("the SDK's settings lead to Cubby, and its paginator can be taken up again", async (t) => {
  const [sandbox] = [
    await start(t, { metadata: { page: "x" } }),
    await start(t, { metadata: { page: "x" } }),
  ];
  ConnectionConfig.setIntegration("cubby-test/1");
  t.after(() => ConnectionConfig.setIntegration(undefined));
  const config = new ConnectionConfig();
  const place = { sandboxDomain: sandbox.sandboxDomain, envdPort: ConnectionConfig.envdPort };
  assert.deepEqual(
    [
      config.getSandboxUrl(sandbox.sandboxId, place),
      config.getSandboxDirectUrl(sandbox.sandboxId, place),
      config.getHost(sandbox.sandboxId, 1, sandbox.sandboxDomain),
    ],
    [cubby.sandboxUrl, cubby.sandboxUrl, sandbox.getHost(1)],
  );
  await assert.rejects(sandbox.getInfo({ signal: config.getSignal(1000, AbortSignal.abort()) }));
  const query = { metadata: { page: "x" } };
  const pages = Sandbox.list({ query, limit: 1 });
  const [first] = await pages.nextItems();
  const remaining = await Sandbox.list({ query, nextToken: pages.nextToken }).nextItems();
  assert.deepEqual(
    remaining.map((each) => each.sandboxId === first?.sandboxId),
    [false],
  );
});

test("another project finds nothing, and a reader gets no token", async (t) => {
  const sandbox = await start(t);
  const foreign = { apiKey: cubby.foreignKey };
  await fails(Sandbox.connect(sandbox.sandboxId, foreign), SandboxNotFoundError);
  assert.equal(await Sandbox.kill(sandbox.sandboxId, foreign), false);
  assert.deepEqual(await Sandbox.list(foreign).nextItems(), []);

  const { secret: apiKey } = await rest<Schemas["ApiKey"]>("POST", "/v1/keys", {
    name: "reader",
    scope: "read",
    e2b: true,
  });
  assert.match(apiKey ?? "", /^e2b_[0-9a-f]+$/);
  assert.equal((await Sandbox.getInfo(sandbox.sandboxId, { apiKey })).state, "running");
  assert.equal(await accessToken(sandbox, apiKey), undefined);
  await fails(Sandbox.connect(sandbox.sandboxId, { apiKey }), SandboxError, /^403/);
  await fails(Sandbox.kill(sandbox.sandboxId, { apiKey }), SandboxError, /^403/);
});

test("tokens, streams and signed URLs end with the key that got them", async (t) => {
  const sandbox = await start(t);
  const key = await rest<Schemas["ApiKey"]>("POST", "/v1/keys", {
    name: "brief",
    scope: "write",
    e2b: true,
  });
  const borrowed = await Sandbox.connect(sandbox.sandboxId, { apiKey: key.secret });
  const running = await borrowed.commands.run("sleep 100", { background: true });
  const url = await borrowed.downloadUrl("/etc/hostname");
  await rest("DELETE", `/v1/keys/${key.id}`);
  await fails(running.wait(), AuthenticationError);
  await fails(output(borrowed, "true"), AuthenticationError);
  assert.equal((await fetch(url)).status, 401);
  assert.equal(await output(sandbox, "echo still"), "still\n");
});

test("a port answers at its host, or by headers, until the sandbox is paused", async (t) => {
  const sandbox = await start(t);
  await sandbox.commands.run(ECHO, { background: true });
  const host = sandbox.getHost(3000);
  await eventually(async () => assert.equal(JSON.parse((await visit(host))[1]).host, host));
  const byHeaders = await fetch(cubby.url, {
    headers: { "E2b-Sandbox-Id": sandbox.sandboxId, "E2b-Sandbox-Port": "3000" },
  });
  assert.match(await byHeaders.text(), /"host"/);
  assert.equal(byHeaders.headers.get("Cache-Control"), "no-store");
  assert.equal((await visit(sandbox.getHost(3001)))[0], 502);
  await sandbox.pause();
  const [status, body] = await visit(host);
  assert.deepEqual(
    [status, JSON.parse(body)],
    [502, { code: 502, message: "The sandbox was not found: it has ended, or is paused" }],
  );
});

test("ports that are not public take the traffic token, which the server never sees", async (t) => {
  const sandbox = await start(t, {
    // biome-ignore lint/suspicious/noTemplateCurlyInString: E2B fills it in.
    network: { allowPublicTraffic: false, maskRequestHost: "app.test:${PORT}" },
    lifecycle: { onTimeout: "pause", autoResume: true },
  });
  await sandbox.commands.run(ECHO, { background: true, timeoutMs: 0 });
  const showing = (token?: string) =>
    visit(sandbox.getHost(3000), { "E2B-Traffic-Access-Token": token ?? "" });
  await eventually(async () => assert.equal((await showing(sandbox.trafficAccessToken))[0], 200));
  await sandbox.pause();
  assert.equal((await visit(sandbox.getHost(3000)))[0], 403);
  assert.equal((await showing((await start(t)).trafficAccessToken))[0], 403);
  assert.equal((await sandbox.getInfo()).state, "paused");
  if (!(await canFreeze(sandbox))) {
    await sandbox.commands.run(ECHO, { background: true, timeoutMs: 0 });
    await eventually(async () => assert.equal((await showing(sandbox.trafficAccessToken))[0], 200));
  }
  const [, seen] = await showing(sandbox.trafficAccessToken);
  assert.equal(JSON.parse(seen).host, "app.test:3000");
  assert(!seen.includes(sandbox.trafficAccessToken ?? ""));
});
