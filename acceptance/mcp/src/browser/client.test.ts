import assert from "node:assert/strict";
import { once } from "node:events";
import { type AddressInfo, connect, createServer } from "node:net";
import { type TestContext, test } from "node:test";
import { setTimeout } from "node:timers/promises";
import { type CdpConnection, Cubby } from "cubby-client";
import { type Browser, chromium } from "playwright-core";
import { installation } from "../installation.js";

const cubby = new Cubby({ url: installation.url.origin, apiKey: installation.key });
const drive = ({ url, headers }: Omit<CdpConnection, "expiresAt">) =>
  chromium.connectOverCDP(url, { headers });
const disconnection = (browser: Browser) =>
  new Promise((resolve) => browser.once("disconnected", resolve));

test("Playwright drives the browser from outside, with a fresh token and the key", async (t) => {
  const sandbox = await cubby.start({ profile: "browser" });
  t.after(() => sandbox.stop());
  const late = await sandbox.cdp();
  const lease = await sandbox.cdp();
  const lifetime = Date.parse(lease.expiresAt) - Date.now();
  assert(lifetime > 0 && lifetime <= 30_000);
  await assert.rejects(drive({ ...lease, headers: {} }), /401/);
  const other = (await cubby.api.POST("/v1/keys", { body: { name: "other" } })).data;
  assert(other?.secret);
  await assert.rejects(
    drive({ ...lease, headers: { Authorization: `Bearer ${other.secret}` } }),
    /403/,
  );

  const browser = await drive(lease);
  // A token that still worked would find the sandbox busy.
  await assert.rejects(drive(lease), /403.*has been used/s);
  const page = await browser.contexts()[0]?.newPage();
  assert(page);
  await page.setContent("<title>From outside</title>");
  assert((await page.screenshot()).length > 1000);
  const body = { code: "1" };
  const { response, error } = await cubby.api.POST("/v1/sandboxes/{id}/executions", {
    params: { path: { id: sandbox.id } },
    body,
  });
  assert.deepEqual([response.status, error?.code], [409, "busy"]);
  await assert.rejects(drive(await sandbox.cdp()), /409/);
  await browser.close();

  const after = await sandbox.run({
    code: 'import { page } from "cubby"; console.log(await page.title())',
  });
  assert.equal(after.stdout, "From outside\n");

  const theirs = new Cubby({ url: installation.url.origin, apiKey: other.secret });
  const revoked = disconnection(await drive(await theirs.sandbox(sandbox.id).cdp()));
  await cubby.api.DELETE("/v1/keys/{keyId}", { params: { path: { keyId: other.id } } });
  await revoked;

  await setTimeout(Date.parse(late.expiresAt) - Date.now() + 100);
  await assert.rejects(drive(late), /403/);

  const ended = disconnection(await drive(await sandbox.cdp()));
  await sandbox.stop();
  await ended;
});

/** A proxy that breaks each connection in place of a reply that `breaks` picks. */
async function unreliable(t: TestContext, breaks: (reply: string) => boolean): Promise<Cubby> {
  const proxy = createServer((caller) => {
    const server = connect(Number(installation.url.port), "127.0.0.1");
    caller.pipe(server);
    server.on("data", (reply) => (breaks(String(reply)) ? caller.destroy() : caller.write(reply)));
    caller.on("close", () => server.destroy()).on("error", () => {});
    server.on("close", () => caller.destroy()).on("error", () => {});
    caller.unref();
    server.unref();
  }).listen(0, "127.0.0.1");
  await once(proxy, "listening");
  t.after(() => proxy.close());
  const { port } = proxy.address() as AddressInfo;
  return new Cubby({ url: `http://127.0.0.1:${port}/`, apiKey: ` ${installation.key}\n` });
}

test("the client repeats what is safe when a reply is lost, and nothing else", async (t) => {
  const losses = new Set(['"created"', '"state"', Buffer.from("two\n").toString("base64"), ".bin"]);
  const client = await unreliable(t, (reply) =>
    [...losses].some((mark) => reply.includes(mark) && losses.delete(mark)),
  );

  const sandbox = await client.start({ goal: "Lossy", size: 0.5 });
  t.after(() => cubby.sandbox(sandbox.id).stop());
  const execution = await sandbox.execute({
    command: ["sh", "-c", "echo ran >> runs; echo one; sleep 2; echo two"],
  });
  let output = "";
  for await (const { data } of execution.stream()) output += Buffer.from(data);
  await assert.rejects(sandbox.files.write("a b/ü+.bin", new Uint8Array([0, 255])), {
    code: "unavailable",
  });

  assert.equal(losses.size, 0);
  assert.equal(output, "one\ntwo\n");
  assert.equal(Buffer.from(await sandbox.files.read("runs")).toString(), "ran\n");
  assert.deepEqual([...(await sandbox.files.read("a b/ü+.bin"))], [0, 255]);
  assert.equal((await cubby.list()).sandboxes.filter(({ goal }) => goal === "Lossy").length, 1);
  await sandbox.files.write("empty", "");
  assert.equal(
    (await cubby.artifacts.download((await sandbox.files.export("empty")).id)).length,
    0,
  );
  await assert.rejects(sandbox.files.read("none"), { name: "CubbyError", code: "not_found" });
});
