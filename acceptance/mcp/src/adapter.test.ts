import assert from "node:assert/strict";
import { once } from "node:events";
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { type AddressInfo, connect, createServer, type Socket } from "node:net";
import { join } from "node:path";
import { type TestContext, test } from "node:test";
import { Cubby } from "cubby-client";
import { Agent, revisions } from "./agent.js";
import { installation } from "./installation.js";
import { adapter } from "./stdio.js";

const { origin } = installation.url;
const owner = new Cubby({ url: origin, apiKey: installation.key });
const WITH_KEY = { CUBBY_API_KEY: installation.key };

async function listen(t: TestContext, serve: (socket: Socket) => void): Promise<string> {
  const server = createServer((socket) => serve(socket.on("error", () => {}).unref())).listen(
    0,
    "127.0.0.1",
  );
  await once(server, "listening");
  t.after(() => server.close());
  return `127.0.0.1:${(server.address() as AddressInfo).port}`;
}

for (const revision of revisions) {
  test(`an agent syncs, works, pulls and leaves, in ${revision}`, async (t) => {
    const body = { name: "laptop", scope: "owner" as const, project: `stdio-${revision}` };
    const apiKey = (await owner.api.POST("/v1/keys", { body })).data?.secret ?? "";
    const project = new Cubby({ url: origin, apiKey });
    const agent = await adapter(t, revision, installation.url.href, { CUBBY_API_KEY: apiKey });
    if ("getNegotiatedProtocolVersion" in agent.client) {
      assert.equal(agent.client.getNegotiatedProtocolVersion(), revision);
    }
    assert.match(agent.client.getInstructions() ?? "", /sandbox_sync/);
    assert(!(await agent.tools()).includes("sandbox_environments"));
    await project.api.POST("/v1/environments", { body: { name: "staging" } });
    const { id } = await agent.call("sandbox_start", { goal: "Sync", size: 0.5 });
    t.after(() => project.sandbox(id).stop());
    const file = join(agent.folder, "app/é.txt");
    mkdirSync(join(agent.folder, "app"));
    writeFileSync(file, "one\n");

    const synced = await agent.call("sandbox_sync", {
      id,
      localPath: "app",
      dest: "app",
      prune: "true",
    });
    assert.deepEqual(synced.sent.paths, ["é.txt"]);
    assert.equal((await agent.call("sandbox_status", { id })).agent.thisConversation, true);
    // Long enough for the answer to come as a stream.
    const cmd = "sleep 2.5; cd app; echo two >> é.txt; git diff";
    assert.match((await agent.call("sandbox_exec", { id, cmd })).stdout, /^\+two$/m);
    await agent.call("sandbox_pull", { id, path: "app", localPath: "app" });
    assert.equal(readFileSync(file, "utf8"), "one\ntwo\n");
    assert.match(
      (await agent.refusal("sandbox_sync", { id, localPath: "none", dest: "a" })).message,
      /none: no such file/,
    );

    await agent.changed;
    assert((await agent.tools()).includes("sandbox_environments"));
    assert.equal((await project.sandbox(id).status()).agent.state, "working");
    await agent.client.close();
    assert.equal((await project.sandbox(id).status()).agent.state, "left");
  });
}

test("over HTTP, sync and pull are not listed, and name the other ways", async (t) => {
  const agent = await Agent.connect(t, "2025-11-25");
  const args = { id: "any", localPath: "." };

  assert(!agent.tools.some(({ name }) => name === "sandbox_sync"));
  assert.match(
    (await agent.refusal("sandbox_sync", { ...args, dest: "." })).next,
    /sandbox_upload/,
  );
  assert.match((await agent.refusal("sandbox_pull", { ...args, path: "." })).next, /sandbox_get/);
});

test("a lost answer is asked for again only if the call changes nothing", async (t) => {
  const losses = new Set(["sandbox_list", "sandbox_exec"]);
  const lossy = await listen(t, (client) => {
    const server = connect(Number(installation.url.port), "127.0.0.1")
      .on("error", () => {})
      .unref();
    let lost = false;
    client.on("data", (data) => {
      lost ||= [...losses].some((name) => data.includes(name) && losses.delete(name));
      server.write(data);
    });
    server.on("data", (data) => (lost ? client.destroy() : client.write(data)));
  });
  const direct = await Agent.connect(t, "2025-11-25");
  const id = await direct.start();
  const agent = await adapter(t, "2025-11-25", `http://${lossy}`, WITH_KEY);
  await agent.tools();

  await agent.call("sandbox_list");
  const { message } = await agent.refusal("sandbox_exec", { id, cmd: "echo ran >> runs" });

  assert.equal(losses.size, 0);
  assert.match(message, /broke.*this computer's link/);
  assert.equal(
    (await direct.run(id, "until [ -s runs ]; do sleep 0.1; done; cat runs")).stdout,
    "ran\n",
  );
});

test("with no server it starts, and names the cause", async (t) => {
  const rude = await listen(t, (socket) =>
    socket.once("data", () => socket.end("HTTP/1.1 403 No\r\nContent-Length: 0\r\n\r\n")),
  );
  const closed = createServer().listen(0, "127.0.0.1");
  await once(closed, "listening");
  const { port } = closed.address() as AddressInfo;
  closed.close();
  const causes: [string, RegExp, object?][] = [
    [`http://127.0.0.1:${port}`, /refused/],
    ["http://cubby.invalid", /DNS/],
    [`https://${rude}`, /TLS failed/],
    [
      "https://cubby.invalid",
      /the proxy 127\.0\.0\.1:\d+ refused/,
      { HTTPS_PROXY: `http://${rude}` },
    ],
  ];

  for (const [url, cause, variables] of causes) {
    const agent = await adapter(t, "2025-11-25", url, { ...WITH_KEY, ...variables });
    assert.deepEqual(await agent.tools(), ["cubby_connect"]);
    const { message } = await agent.refusal("cubby_connect");
    assert.match(message, cause);
    assert.match(message, /this computer's link to Cubby, not a sandbox's/);
    await agent.client.close();
  }
});
