import assert from "node:assert/strict";
import { test } from "node:test";
import { Agent, revisions } from "./agent.js";

for (const revision of revisions) {
  test(`a build that was waited for is reused in another sandbox, in ${revision}`, async (t) => {
    const agent = await Agent.connect(t, revision);
    const [first, second] = [await agent.start(), await agent.start()];
    const build = { cmd: "date +%N | tee stamp", out: ["stamp"], env: { REVISION: revision } };

    const begun = await agent.call("sandbox_build", { id: first, ...build, waitSec: 0 });
    assert.equal(begun.reused, false);
    const ran = await agent.call("sandbox_procs", {
      id: first,
      action: "wait",
      bgId: begun.execId,
    });

    const again = await agent.call("sandbox_build", { id: second, ...build });
    assert.deepEqual([again.reused, again.exitCode, again.stdout], [true, 0, ran.stdout]);
    const file = await agent.call("sandbox_files", { id: second, action: "read", path: "stamp" });
    assert.equal(file.content, ran.stdout);
  });
}
