import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { Agent, revisions } from "./agent.js";

describe("calls that take long", { concurrency: true }, () => {
  for (const revision of revisions) {
    test(`a 75 s command reaches a client that gives up at 60 s, in ${revision}`, async (t) => {
      const agent = await Agent.connect(t, revision);
      const id = await agent.start();
      const progress: number[] = [];

      const first = await agent.call(
        "sandbox_exec",
        { id, cmd: "echo begun; sleep 75; echo ok" },
        { onprogress: (update) => progress.push(update.progress) },
      );
      assert.deepEqual([first.stillRunning, first.stdout], [true, "begun\n"]);
      assert(progress.length > 1);
      assert.deepEqual(
        progress,
        [...new Set(progress)].sort((a, b) => a - b),
      );

      const last = await agent.call("sandbox_procs", { id, action: "wait", bgId: first.execId });
      assert.deepEqual([last.exitCode, last.stdout], [0, "begun\nok\n"]);
    });

    test(`a client that cancels and disconnects loses no command, in ${revision}`, async (t) => {
      const agent = await Agent.connect(t, revision);
      const id = await agent.start();
      const quitter = await Agent.connect(t, revision);
      const cancel = new AbortController();
      const cmd = "until [ -e go ]; do sleep 0.1; done; sleep 5; echo ok";

      await assert.rejects(
        quitter.call(
          "sandbox_exec",
          { id, cmd },
          { signal: cancel.signal, onprogress: () => cancel.abort() },
        ),
        /abort/i,
      );
      await quitter.disconnect();
      await agent.run(id, "touch go");

      const { processes } = await agent.call("sandbox_procs", { id });
      const bgId = processes.find((each) => each.cmd === cmd)?.execId;
      const result = await agent.call("sandbox_procs", { id, action: "wait", bgId });
      assert.deepEqual([result.exitCode, result.stdout], [0, "ok\n"]);
    });
  }
});
