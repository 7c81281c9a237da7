import assert from "node:assert/strict";
import { type TestContext, test } from "node:test";
import { Cubby } from "cubby-client";
import { Agent, revisions } from "./agent.js";
import { installation } from "./installation.js";

const url = installation.url.origin;

/** The agent runs what follows "run " in a shell, and repeats any other prompt. */
async function project(t: TestContext, name: string) {
  const owner = new Cubby({ url, apiKey: installation.key });
  const apiKey = (await owner.api.POST("/v1/keys", { body: { name, project: name } })).data?.secret;
  const cubby = new Cubby({ url, apiKey });
  t.after(() => cubby.prompts.reset());
  return { prompts: cubby.prompts, headers: { Authorization: `Bearer ${apiKey}` } };
}

for (const revision of revisions) {
  test(`${revision}: an assistant prompts the project's agent, and reads its files`, async (t) => {
    const agent = await Agent.connect(
      t,
      revision,
      (await project(t, `prompt-${revision}`)).headers,
    );
    const wait = ({ sandboxId: id, execId }: { sandboxId: string; execId: string }) =>
      agent.call("sandbox_procs", { id, action: "wait", execId });

    const prompt = "run sleep 0.5; echo a plan | tee plan";
    const first = await agent.call("prompt_sandbox", { prompt, waitSec: 0 });
    assert(first.created && first.stillRunning);
    assert.equal((await wait(first)).stdout, "a plan\n");
    const command = await agent.call("run_sandbox_command", { command: "cat", args: ["plan"] });
    assert.equal((await wait(command)).stdout, "a plan\n");
    assert.equal(
      (await agent.call("sandbox_status", { id: command.sandboxId })).status,
      "terminated",
    );

    const hung = { prompt: "run echo thinking; sleep 1000", timeoutSec: 3 };
    assert.match((await agent.refusal("prompt_sandbox", hung)).message, /in time.*thinking/s);
    assert.equal(
      (await agent.refusal("prompt_sandbox", { prompt, project: "default" })).code,
      "invalid",
    );

    const list = `run curl -s $CUBBY_URL/mcp -H "Authorization: Bearer $CUBBY_API_KEY" --json \\
      '{"jsonrpc": "2.0", "id": 1, "method": "tools/list"}' | grep -o '"name":"[a-z_]*"'`;
    const own = await agent.call("prompt_sandbox", { prompt: list });
    assert.deepEqual([own.created, own.sandboxId, own.exitCode], [false, first.sandboxId, 0]);
    assert.match(own.stdout, /sandbox_exec/);
    assert.doesNotMatch(own.stdout, /prompt_sandbox|run_sandbox_command/);
  });
}

test("an application prompts it with the TypeScript client", async (t) => {
  const { prompts } = await project(t, "prompt-client");
  const answer = await prompts.ask({ prompt: "run echo hi | tee note", waitSec: 0 });
  assert.equal(answer.stdout, "hi\n");
  const command = await prompts.run({ command: "cat", args: ["note"] });
  assert.equal((await prompts.execution(command).wait()).stdout, "hi\n");
  assert.equal((await prompts.status()).snapshot?.id, answer.snapshot);
  await assert.rejects(prompts.ask({ prompt: "run sleep 1000", timeoutSec: 0.1 }), /in time/);
});
