import assert from "node:assert/strict";
import { test } from "node:test";
import { inSandbox } from "./shell.js";

test("the longest yield returns a session before the client gives up at 60 s", async (t) => {
  const { call, finish, run, sandbox_id } = await inSandbox(t);
  const command = "echo so far; until [ -e go ]; do sleep 1; done; echo ok";

  const first = await call("bash", { sandbox_id, command, yield_time_ms: 60_000 });

  assert.deepEqual([first.status, first.output], ["running", "so far\n"]);
  await run(sandbox_id, "touch go");
  assert.equal((await finish(sandbox_id, first)).output, "so far\nok\n");
});
