import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after, test } from "node:test";
import { Sandbox } from "e2b";
import { cubby, eventually } from "./support.js";

const home = mkdtempSync(join(tmpdir(), "cubby-test-"));
after(() => rmSync(home, { recursive: true }));

const CLI = "node_modules/.bin/e2b";
const env = {
  PATH: process.env.PATH,
  HOME: home,
  NO_COLOR: "1",
  NO_UPDATE_NOTIFIER: "1",
  E2B_API_URL: cubby.url,
  E2B_SANDBOX_URL: cubby.sandboxUrl,
  E2B_API_KEY: cubby.key,
};

function run(program: string, args: string[], input = "") {
  const { status, stdout, stderr } = spawnSync(program, args, {
    env,
    input,
    encoding: "utf8",
    timeout: 60_000,
  });
  return { status, stdout, all: stdout + stderr };
}

function e2b(...args: string[]): string {
  const result = run(CLI, ["sandbox", ...args]);
  assert.equal(result.status, 0, result.all);
  return result.stdout;
}

test("E2B's CLI sees a sandbox through its life", async () => {
  const id = e2b("create", "--detach", "base").match(/i[a-z0-9]{26}/)?.[0] ?? "";
  assert.deepEqual(
    JSON.parse(e2b("list", "--format", "json")).map(
      (each: { sandboxId: string }) => each.sandboxId,
    ),
    [id],
  );
  assert.equal(JSON.parse(e2b("info", id, "--format", "json")).state, "running");
  assert.deepEqual(run(CLI, ["sandbox", "exec", id, "tr a-z A-Z; exit 3"], "piped"), {
    status: 3,
    stdout: "PIPED",
    all: "PIPEDexit status 3\n",
  });
  assert.match(e2b("logs", id), /tr a-z A-Z/);
  await eventually(async () => assert.notDeepEqual(await Sandbox.getMetrics(id), []));
  assert.match(e2b("metrics", id), /Memory/i);

  const terminal = run(
    "script",
    [
      "--quiet",
      "--return",
      "--command",
      `stty rows 24 cols 80; ${CLI} sandbox connect ${id}`,
      "/dev/null",
    ],
    "echo $((6 * 7)); exit\n",
  );
  assert.match(terminal.stdout, /42\r/);

  e2b("pause", id);
  assert.match(e2b("list", "--state", "paused"), new RegExp(id));
  e2b("resume", id);
  assert.match(e2b("snapshot", "create", id, "--name", "by-cli"), /by-cli/);
  assert.match(e2b("snapshot", "list"), /by-cli/);
  e2b("snapshot", "delete", "by-cli");

  e2b("kill", "--all");
  assert.deepEqual(await Sandbox.list().nextItems(), []);
  assert.match(run(CLI, ["sandbox", "info", id]).all, /not found|wasn't found/);
});
