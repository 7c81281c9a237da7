import assert from "node:assert/strict";
import { test } from "node:test";
import type { Schemas } from "cubby-client";
import {
  ALL_TRAFFIC,
  AuthenticationError,
  E2B,
  InvalidArgumentError,
  Sandbox,
  SandboxError,
  type SandboxListOpts,
  type SandboxNetworkOpts,
  SandboxNotFoundError,
  SandboxNotRunningError,
} from "e2b";
import { canFreeze, cubby, eventually, fails, killed, output, rest, start } from "./support.js";

const native = (sandbox: Sandbox) =>
  rest<Schemas["Sandbox"]>("GET", `/v1/sandboxes/${sandbox.sandboxId}`);
const secondsLeft = async (sandbox: Sandbox) =>
  ((await sandbox.getInfo()).endAt.getTime() - Date.now()) / 1000;
const state = async (sandbox: Sandbox) => (await sandbox.getInfo()).state;

async function ids(opts: SandboxListOpts): Promise<string[]> {
  const found = [];
  for (const pages = Sandbox.list(opts); pages.hasNext; ) found.push(...(await pages.nextItems()));
  return found.map((each) => each.sandboxId);
}

test("a sandbox is described as it was created, and is one of Cubby's own", async (t) => {
  const metadata = { "a b&c": "d=é%20", user: "<b>" };
  const sandbox = await start(t, {
    metadata,
    envs: { GREETING: "it's $HOME" },
    timeoutMs: 120_000,
  });
  assert.match(sandbox.sandboxId, /^i[a-z0-9]{26}$/);
  const info = await Sandbox.getInfo(sandbox.sandboxId);
  assert.deepEqual([info.templateId, info.state, info.metadata], ["base", "running", metadata]);
  assert(Math.abs(info.endAt.getTime() - info.startedAt.getTime() - 120_000) < 30_000);
  assert.deepEqual(await Sandbox.getFullInfo(sandbox.sandboxId), info);
  assert.equal(await sandbox.isRunning(), true);
  const again = await Sandbox.connect(sandbox.sandboxId);
  assert.equal(
    await output(again, 'echo "$GREETING" $E2B_SANDBOX_ID'),
    `it's $HOME ${sandbox.sandboxId}\n`,
  );
  assert.match((await native(sandbox)).steps?.at(-1)?.summary ?? "", /^echo "\$GREETING"/);

  assert.equal(await Sandbox.kill(sandbox.sandboxId), true);
  assert.equal(await sandbox.kill(), false);
  assert.equal(await sandbox.isRunning(), false);
  assert.equal((await native(sandbox)).status, "terminated");
});

test("a create that cannot succeed says why, and leaves nothing", async () => {
  await fails(Sandbox.create("no-such"), SandboxError, /^404: .*no-such/);
  await fails(
    Sandbox.create({ apiKey: `e2b_${"0".repeat(40)}` }),
    AuthenticationError,
    /cubby key create --e2b/,
  );
  await fails(Sandbox.create({ envs: { "A=B": "c" } }), SandboxError, /^400: .*variable/);
  await fails(
    Sandbox.create({ metadata: { big: "x".repeat(40_000) } }),
    SandboxError,
    /^400: metadata/,
  );
  assert.deepEqual(await ids({}), []);
});

test("a repeated create gives the same sandbox, also through a bound client", async (t) => {
  const first = await start(t, { idempotencyKey: "once" });
  const client = new E2B({ apiKey: cubby.key });
  assert.equal(
    (await client.Sandbox.create({ idempotencyKey: "once" })).sandboxId,
    first.sandboxId,
  );
  await fails(new E2B({ apiKey: "e2b_00" }).Sandbox.create(), AuthenticationError);
});

test("every call on a sandbox that has ended finds none", async () => {
  const gone = await killed();
  const id = gone.sandboxId;
  for (const call of [
    () => gone.getInfo(),
    () => Sandbox.getFullInfo(id),
    () => gone.connect(),
    () => Sandbox.connect(id),
    () => gone.setTimeout(1000),
    () => Sandbox.setTimeout(id, 1000),
    () => gone.pause(),
    () => gone.betaPause(),
    () => gone.getMetrics(),
    () => gone.fork(),
    () => gone.createSnapshot(),
    () => gone.updateNetwork({}),
    () => Sandbox.getInfo("no such/id"),
  ]) {
    await fails(call(), SandboxNotFoundError);
  }
});

test("the list is filtered, ordered and paged", async (t) => {
  const [a, b, c] = [
    await start(t, { metadata: { "k &": "é=1" } }),
    await start(t, { metadata: { "k &": "é=1", n: "2" } }),
    await start(t),
  ].map((each) => each.sandboxId) as [string, string, string];
  await Sandbox.pause(b);
  assert.deepEqual(await ids({ limit: 2 }), [c, b, a]);
  assert.deepEqual(await ids({ limit: 1, order: "asc" }), [a, b, c]);
  assert.equal((await Sandbox.list({ limit: 2 }).nextItems()).length, 2);
  assert.deepEqual(await ids({ query: { metadata: { "k &": "é=1" } } }), [b, a]);
  assert.deepEqual(await ids({ query: { metadata: { "k &": "é=1", n: "3" } } }), []);
  assert.deepEqual(await ids({ query: { state: ["paused"] } }), [b]);
  assert.deepEqual(await ids({ query: { state: ["running"], template: "base" } }), [c, a]);
  assert.deepEqual(await ids({ query: { startedAfter: (await Sandbox.getInfo(c)).startedAt } }), [
    c,
  ]);
  await fails(ids({ nextToken: "nonsense" }), SandboxError, /^400/);
  await fails(ids({ limit: 101 }), SandboxError, /^400/);
});

test("a timeout can be moved either way, and kills", async (t) => {
  const sandbox = await start(t, { timeoutMs: 100_000 });
  await sandbox.setTimeout(1_000_000);
  await sandbox.connect({ timeoutMs: 10_000 });
  assert((await secondsLeft(sandbox)) > 900);
  const running = await sandbox.commands.run("sleep 100", { background: true });
  await Sandbox.setTimeout(sandbox.sandboxId, 1000);
  await fails(running.wait(), SandboxNotRunningError);
  assert.equal(await sandbox.isRunning(), false);
});

test("a pause keeps processes, unless it is of the files only", async (t) => {
  const sandbox = await start(t);
  await sandbox.files.write("kept", "yes");
  const { pid } = await sandbox.commands.run("sleep 1000", { background: true, timeoutMs: 0 });
  const pids = async () => (await sandbox.commands.list()).map((each) => each.pid);
  assert.deepEqual([await sandbox.pause(), await sandbox.betaPause()], [true, false]);
  assert.deepEqual([await state(sandbox), await sandbox.isRunning()], ["paused", false]);
  await fails(sandbox.files.read("kept"), SandboxNotRunningError);
  await sandbox.connect({ timeoutMs: 600_000 });
  assert.deepEqual(await pids(), (await canFreeze(sandbox)) ? [pid] : []);
  assert((await secondsLeft(sandbox)) > 500);

  assert.equal(await Sandbox.betaPause(sandbox.sandboxId), true);
  await sandbox.connect({ onResume: "reboot" });
  assert.deepEqual(await pids(), []);
  await sandbox.pause({ mode: "filesystem" });
  assert.equal((await native(sandbox)).status, "parked");
  assert.equal(await (await Sandbox.connect(sandbox.sandboxId)).files.read("kept"), "yes");
});

test("a timeout can pause instead, and a call can then resume", async (t) => {
  const waits = await start(t, { timeoutMs: 1000, lifecycle: { onTimeout: "pause" } });
  const resumes = await start(t, {
    timeoutMs: 1000,
    lifecycle: { onTimeout: "pause", autoResume: true },
  });
  await eventually(async () =>
    assert.deepEqual([await state(waits), await state(resumes)], ["paused", "paused"]),
  );
  await fails(output(waits, "true"), SandboxNotRunningError);
  assert.equal(await output(resumes, "echo up"), "up\n");
  assert.deepEqual((await resumes.getInfo()).lifecycle, { onTimeout: "pause", autoResume: true });
  assert.equal(await state(resumes), "running");
});

test("a fork has the files and settings of its source, and none of its processes", async (t) => {
  const source = await start(t, { envs: { FROM: "source" }, metadata: { a: "b" } });
  await source.files.write("note", "before");
  await source.commands.run("sleep 1000", { background: true });
  const forks = [...(await source.fork({ count: 2 })), ...(await Sandbox.fork(source.sandboxId))];
  assert.equal(forks.length, 3);
  for (const fork of forks) {
    assert(fork instanceof Sandbox, String(fork));
    t.after(() => fork.kill());
    assert.equal(
      await output(fork, "echo $FROM $E2B_SANDBOX_ID; cat note; echo after >note"),
      `source ${fork.sandboxId}\nbefore`,
    );
    assert.deepEqual(
      [await fork.commands.list(), (await fork.getInfo()).metadata],
      [[], { a: "b" }],
    );
  }
  assert.equal(await source.files.read("note"), "before");
  await fails(source.fork({ count: 0 }), InvalidArgumentError);
});

test("metrics follow what the sandbox uses", async (t) => {
  const sandbox = await start(t);
  await sandbox.commands.run("python3 -c \"import time; x = b'x' * (100 << 20); time.sleep(99)\"", {
    background: true,
  });
  const last = await eventually(async () => {
    const sample = (await sandbox.getMetrics()).at(-1);
    assert(sample && sample.memUsed > 100 << 20);
    return sample;
  });
  assert.equal(last.memTotal, (await sandbox.getInfo()).memoryMB * 2 ** 20);
  assert(last.cpuUsedPct >= 0 && last.cpuUsedPct <= 100 && last.diskTotal > last.diskUsed);
  assert.deepEqual(
    await Sandbox.getMetrics(sandbox.sandboxId, { start: new Date(Date.now() + 60_000) }),
    [],
  );
});

test("network rules become the sandbox's egress rules, or are refused", async (t) => {
  const sandbox = await start(t, { allowInternetAccess: false });
  const rules = async () =>
    (await rest<Schemas["Egress"]>("GET", `/v1/sandboxes/${sandbox.sandboxId}/egress`)).sandbox;
  assert.equal((await rules()).mode, "none");
  assert.equal((await sandbox.getInfo()).allowInternetAccess, false);
  await sandbox.updateNetwork({
    allowOut: ["*.example.test", "203.0.113.0/24"],
    denyOut: [ALL_TRAFFIC],
  });
  assert.deepEqual(await rules(), {
    mode: "allowlist",
    allow: ["*.example.test", "203.0.113.0/24"],
    deny: [],
  });
  await Sandbox.updateNetwork(sandbox.sandboxId, { denyOut: ["203.0.113.7"] });
  assert.deepEqual(await rules(), { mode: "open", allow: [], deny: ["203.0.113.7"] });
  assert.deepEqual((await sandbox.getInfo()).network?.denyOut, ["203.0.113.7"]);
  const wrong: SandboxNetworkOpts[] = [
    { allowOut: ["example.test"] },
    { denyOut: ["not a host"] },
    { maskRequestHost: "a\r\nb" },
  ];
  for (const network of wrong) await fails(Sandbox.create({ network }), SandboxError, /^400/);
});
