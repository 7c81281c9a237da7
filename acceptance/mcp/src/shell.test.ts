import assert from "node:assert/strict";
import { get } from "node:http";
import { text } from "node:stream/consumers";
import { test } from "node:test";
import { eventually } from "./browser.js";
import { throughTheCluster } from "./cluster.js";
import { installation } from "./installation.js";
import { connect, inSandbox } from "./shell.js";

const DAY_MS = 86_400_000;

test("the nine tools have their parameters, plain schemas and descriptions", async (t) => {
  const { tools, instructions } = await connect(t);
  const signatures = tools.map(({ name, inputSchema: { properties = {}, required = [] } }) => [
    name,
    Object.keys(properties)
      .map((parameter) => parameter + (required.includes(parameter) ? "*" : ""))
      .join(" "),
  ]);
  assert.deepEqual(Object.fromEntries(signatures), {
    sandbox_create: "workspace_id memory",
    sandbox_list: "",
    sandbox_get: "sandbox_id*",
    sandbox_expose: "sandbox_id* sandbox_port* host host_port",
    sandbox_destroy: "sandbox_id* dryRun",
    workspace_list: "",
    bash: "sandbox_id* command* cwd timeout_ms yield_time_ms",
    bash_poll: "sandbox_id* session_id* yield_time_ms",
    bash_stop: "sandbox_id* session_id* dryRun",
  });
  assert.doesNotMatch(JSON.stringify(tools), /"(oneOf|anyOf|allOf|additionalProperties|\$ref)"/);
  for (const words of [instructions, ...tools.map((tool) => tool.description)]) {
    assert(words && words.length <= 2048, words);
  }
  assert.deepEqual(
    tools.filter((tool) => tool.annotations?.destructiveHint).map((tool) => tool.name),
    ["sandbox_destroy", "bash", "bash_stop"],
  );
  assert.deepEqual(
    (await connect(t, { key: installation.readKey })).tools.map((tool) => tool.name),
    ["sandbox_list", "sandbox_get", "workspace_list"],
  );
});

for (const modern of [false, true]) {
  test(`a ${modern ? "per-request" : "handshake"} client serves a page, leaves, and comes back`, async (t) => {
    const { call, create, refusal, run } = await connect(t, { modern });
    const { status, sandbox } = await create({ memory: "512 MB" });
    const [sandbox_id, workspace_id] = [sandbox.id, sandbox.workspace.id];
    assert.deepEqual(
      [status, sandbox.status, sandbox.workspace.status, sandbox.memory],
      ["created", "running", "active", "512m"],
    );
    assert.equal(Date.parse(sandbox.expiresAt) - Date.parse(sandbox.lastActivityAt), DAY_MS);
    assert.equal((await create({ workspace_id })).status, "reused");
    assert.equal(
      (await refusal("sandbox_create", { workspace_id, memory: "1g" })).code,
      "conflict",
    );

    await run(sandbox_id, "echo hello > index.html");
    await call("bash", { sandbox_id, command: "python3 -m http.server 8000", yield_time_ms: 0 });
    await run(sandbox_id, "until curl -s localhost:8000; do sleep 0.1; done");
    const exposed = await call("sandbox_expose", { sandbox_id, sandbox_port: 8000 });
    assert.deepEqual(await call("sandbox_expose", { sandbox_id, sandbox_port: "8000" }), exposed);
    const port = await throughTheCluster(t, exposed.hostPort);
    const page = () =>
      new Promise((resolve, reject) => {
        const where = { host: exposed.host, port, agent: false };
        get(where, (reply) => resolve(text(reply))).on("error", reject);
      });
    assert.equal(await page(), "hello\n");

    const dry = await call("sandbox_destroy", { sandbox_id, dryRun: "true" });
    assert.match(`${dry.status} ${dry.wouldLose}`, /^running .*files would stay/);
    const listed = async () => (await call("sandbox_list")).sandboxes.map((each) => each.id);
    assert((await listed()).includes(sandbox_id));
    assert.equal((await call("sandbox_destroy", { sandbox_id })).status, "destroyed");
    if (port === exposed.hostPort) await assert.rejects(page(), { code: "ECONNREFUSED" });
    else await eventually(() => assert.rejects(page()));
    assert(!(await listed()).includes(sandbox_id));
    assert.equal((await call("sandbox_get", { sandbox_id })).status, "destroyed");
    assert.match((await refusal("bash", { sandbox_id, command: "true" })).next, /workspace wsp_/);
    const kept = (await call("workspace_list")).workspaces.find(({ id }) => id === workspace_id);
    assert.equal(kept?.status, "retained");
    assert.equal(Math.round((Date.parse(kept.retainedUntil ?? "") - Date.now()) / DAY_MS), 30);

    const again = await create({ workspace_id, memory: "" });
    assert.equal(again.status, "created");
    assert.equal((await run(again.sandbox.id, "cat index.html")).output, "hello\n");
  });
}

test("20 creates while the last sandbox stops give one, in which all can work", async (t) => {
  const { call, create, run, sandbox_id } = await inSandbox(t);
  const workspace_id = (await call("sandbox_get", { sandbox_id })).workspace.id;
  const destroyed = call("sandbox_destroy", { sandbox_id });
  while ((await call("sandbox_get", { sandbox_id })).status === "running") {}

  const answers = await Promise.all(
    Array.from({ length: 20 }, async () => {
      const answer = await create({ workspace_id });
      assert.equal((await run(answer.sandbox.id, "echo hi")).output, "hi\n");
      return answer;
    }),
  );

  assert.equal((await destroyed).status, "destroyed");
  assert.equal(new Set(answers.map((answer) => answer.sandbox.id)).size, 1);
  assert.equal(answers.filter((answer) => answer.status === "created").length, 1);
});

test("both streams come in order, clean, and never cut inside a character", async (t) => {
  const { run, sandbox_id } = await inSandbox(t);
  const output = async (command: string) =>
    (await run(sandbox_id, command, { yield_time_ms: 0 })).output;

  assert.equal(
    await output("for i in $(seq 500); do echo o$i; echo e$i >&2; done"),
    Array.from({ length: 500 }, (_, i) => `o${i + 1}\ne${i + 1}\n`).join(""),
  );
  assert.equal(await output(String.raw`printf '\346\227' >&2; sleep 0.3; printf '\245' >&2`), "日");
  assert.equal(await output(`python3 -c 'print("a" + "日" * 50000)'`), `a${"日".repeat(50_000)}\n`);
  assert.equal(await output(String.raw`printf '\033[3'; sleep 0.3; printf '1mFAIL\r\n'`), "FAIL\n");
  const bar = String.raw`for i in $(seq 500); do printf '\r%s' $i; done; printf '\r100%%\n'`;
  assert.equal((await run(sandbox_id, bar)).output, "100%\n");
  assert.match(await output("if then"), /syntax error/);
});

test("an exit comes with all its output, and harms no later command", async (t) => {
  const { call, finish, refusal, run, sandbox_id } = await inSandbox(t);
  const quick = (command: string) => call("bash", { sandbox_id, command, yield_time_ms: 60_000 });

  for (let round = 0; round < 50; round++) {
    const { status, exit_code, output, has_more_output } = await quick("echo why >&2; exit 3");
    assert.deepEqual([status, exit_code, output, has_more_output], ["exited", 3, "why\n", false]);
  }
  const long = await quick("seq 20000");
  assert.deepEqual([long.status, long.has_more_output], ["exited", true]);
  assert.match((await finish(sandbox_id, long)).output, /^1\n2\n.*\n20000\n$/s);
  for (const [command, code] of [
    ["echo bye; exit 7", 7],
    ["set -e; false", 1],
    ["exec true", 0],
    ["cat", 0],
  ] as const) {
    assert.equal((await quick(command)).exit_code, code);
    assert.equal((await quick("echo alive $#")).output, "alive 0\n");
  }
  assert.equal(
    (await run(sandbox_id, "pwd", { cwd: "", timeout_ms: null })).output,
    "/workspace\n",
  );
  assert.equal((await run(sandbox_id, "pwd", { cwd: "/etc" })).output, "/etc\n");
  assert.match(
    (await refusal("bash", { sandbox_id, command: "pwd", cwd: "nope" })).message,
    /nope/,
  );
});

test("a timeout exits 124 with the output so far", async (t) => {
  const { run, sandbox_id } = await inSandbox(t);
  const ended = await run(sandbox_id, "echo step1; sleep 600", { timeout_ms: "2000" });
  assert.deepEqual([ended.status, ended.exit_code, ended.output], ["exited", 124, "step1\n"]);
});

test("a child left in the background lives on, writes, and can be listed and stopped", async (t) => {
  const { call, run, sandbox_id } = await inSandbox(t);
  const child =
    "(trap '' TERM; until [ -e go ]; do sleep 0.1; done; echo tick; touch said; sleep 777)";
  const { session_id, exit_code, output } = await run(sandbox_id, `${child} & echo started`);
  assert.deepEqual([exit_code, output], [0, "started\n"]);
  await run(sandbox_id, "touch go; until [ -e said ]; do sleep 0.1; done");

  const dry = await call("bash_stop", { sandbox_id, session_id, dryRun: true });
  assert.match(dry.message ?? "", /would end .*sleep 777/);
  assert.equal((await call("bash_stop", { sandbox_id, session_id })).output, "tick\n");
  assert.equal((await run(sandbox_id, "grep -s '77[7]' /proc/[0-9]*/cmdline")).output, "");
});

test("a command outlasts its yield, and stopping it is safe to repeat", async (t) => {
  const { call, sandbox_id } = await inSandbox(t);
  const { session_id, status } = await call("bash", {
    sandbox_id,
    command: "sleep 600",
    yield_time_ms: 100,
  });
  assert.equal(status, "running");
  assert.equal(
    (await call("bash_poll", { sandbox_id, session_id, yield_time_ms: 100 })).status,
    "running",
  );
  for (let round = 0; round < 2; round++) {
    const stopped = await call("bash_stop", { sandbox_id, session_id });
    assert.deepEqual([stopped.status, stopped.exit_code], ["exited", 143]);
  }
});
