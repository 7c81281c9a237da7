import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { Agent, revisions } from "./agent.js";
import { installation } from "./installation.js";

const TOOL = "sandbox_checkpoint";

/** The files just after the latest step. Where steps get no checkpoint, one is saved. */
async function checkpointOf(agent: Agent, id: string, stepId: string): Promise<string> {
  return (await agent.has(id, "no_automatic_checkpoints"))
    ? (await agent.call(TOOL, { id, action: "save" })).checkpoint
    : stepId;
}

// In one revision only, since removing all those files takes seconds.
test("one call brings back a sandbox whose /usr was removed", async (t) => {
  const agent = await Agent.connect(t, "2026-07-28");
  const id = await agent.start();
  const inventory =
    "find /usr -name __pycache__ -prune -o -printf '%p %y %m %l\\n' | sort | sha256sum";
  const before = await agent.run(
    id,
    `echo work > notes; echo mine > /usr/local/tool; ${inventory}`,
  );
  const good = await agent.call("sandbox_exec", {
    id,
    cmd: "python3 -m http.server",
    readyPort: 8000,
  });

  const checkpoint = await checkpointOf(agent, id, good.stepId);

  await agent.run(id, "rm -rf /usr");
  assert.equal((await agent.call("sandbox_exec", { id, cmd: "ls" })).exitCode, 127);
  const diff = await agent.call(TOOL, { id, action: "diff", checkpoint });
  assert.deepEqual([diff.added, diff.modified, diff.deleted], [[], [], ["/usr/"]]);

  const rewound = await agent.call(TOOL, { id, action: "rewind", checkpoint });

  assert.deepEqual([rewound.id, rewound.status], [id, "ready"]);
  assert.equal((await agent.run(id, inventory)).stdout, before.stdout);
  const { stdout } = await agent.run(id, "cat notes /usr/local/tool; python3 -c 'print(42)'");
  assert.equal(stdout, "work\nmine\n42\n");
});

for (const revision of revisions) {
  describe(`undo, in ${revision}`, () => {
    test("ten forks try ten fixes side by side", async (t) => {
      const agent = await Agent.connect(t, revision);
      const id = await agent.start();
      await agent.run(id, `echo 0 > answer; echo 'test "$(cat answer)" = 7' > check`);

      const { sandboxes } = await agent.call(TOOL, { id, action: "fork", count: "10" });
      const forks = sandboxes.map((fork) => agent.adopt(fork));
      const tries = await Promise.all(
        forks.map((fork, fix) =>
          agent.call("sandbox_exec", { id: fork, cmd: `echo ${fix} > answer; sh check` }),
        ),
      );

      assert.deepEqual(
        tries.map((each) => each.exitCode),
        [1, 1, 1, 1, 1, 1, 1, 0, 1, 1],
      );
      const { patch } = await agent.call(TOOL, { id: forks[7], action: "diff" });
      assert.match(patch, /^\+\+\+ b\/answer\n@@.*\n-0\n\+7\n$/m);
      assert.equal((await agent.run(id, "cat answer")).stdout, "0\n");
    });

    test("checkpoints are automatic unless the start says otherwise", async (t) => {
      const agent = await Agent.connect(t, revision);
      const [on, off] = [await agent.start(), await agent.start({ checkpoints: false })];
      const { stepId } = await agent.run(on, "touch file");
      await agent.run(off, "touch file");

      const { checkpoints } = await agent.call(TOOL, { id: on });
      assert.deepEqual(
        checkpoints.map((each) => each.stepId),
        (await agent.has(on, "no_automatic_checkpoints")) ? [] : [stepId],
      );
      const none = await agent.call(TOOL, { id: off });
      assert.deepEqual(none.checkpoints, []);
      assert.match(none.notice ?? "", /without automatic checkpoints/);
    });

    test("a later conversation finds a named snapshot, starts from it and deletes it", async (t) => {
      const name = `Prepared ${revision}`;
      const first = await Agent.connect(t, revision);
      const id = await first.start();
      await first.run(id, "echo prepared > file");
      const { checkpoint } = await first.call(TOOL, { id, action: "save", name });
      await first.call("sandbox_stop", { id });

      const later = await Agent.connect(t, revision);
      const found = async () =>
        (await later.call(TOOL, { name: name.toUpperCase() })).snapshots.map((each) => each.id);
      assert.deepEqual(await found(), [checkpoint]);
      const resumed = await later.start({ snapshot: name });
      const preview = await later.call(TOOL, { action: "delete", name, dryRun: true });
      assert.match(preview.wouldLose ?? "", /no new sandbox could start/);
      assert.deepEqual(await found(), [checkpoint]);

      await later.call(TOOL, { action: "delete", name });
      assert.deepEqual(await found(), []);
      assert.equal((await later.run(resumed, "cat file")).stdout, "prepared\n");
    });

    test("a wrong call, or a read key's, changes nothing and says what to do", async (t) => {
      const agent = await Agent.connect(t, revision);
      const reader = await Agent.connect(t, revision, {
        Authorization: `Bearer ${installation.readKey}`,
      });
      const id = await agent.start();
      const { execId, stepId } = await agent.run(id, "touch file");
      const checkpoint = await checkpointOf(agent, id, stepId);

      for (const [args, words] of [
        [{ action: "save" }, /id is missing/],
        [{ id, action: "undo" }, /list, save, diff, rewind, fork, delete/],
        [{ id, action: "rewind" }, /stepId of the last step to keep/],
        [{ id, action: "rewind", checkpoint: execId }, /Pass the stepId/],
        [{ id, action: "rewind", checkpoint, name: "other" }, /Pass only checkpoint/],
        [{ id, action: "fork", dryRun: true }, /no dry run/],
        [{ id, action: "fork", count: 0 }, /from 1 to 32/],
        [{ action: "delete" }, /name is missing/],
      ] as const) {
        const problem = await agent.refusal(TOOL, args);
        assert.equal(problem.code, "invalid");
        assert.match(`${problem.message} ${problem.next}`, words);
      }
      assert.equal((await reader.call(TOOL, { id })).checkpoints.length, 1);
      for (const action of ["save", "diff", "rewind", "fork", "delete"]) {
        assert.equal((await reader.refusal(TOOL, { id, action, checkpoint })).code, "forbidden");
      }
      const preview = await agent.call(TOOL, { id, action: "rewind", checkpoint, dryRun: "true" });
      assert.match(preview.wouldLose ?? "", /processes/);
      const { steps } = await agent.call("sandbox_status", { id });
      assert.deepEqual(
        steps.map((step) => step.kind),
        checkpoint === stepId ? ["start", "exec"] : ["start", "exec", "save"],
      );
    });
  });
}
