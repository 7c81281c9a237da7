import assert from "node:assert/strict";
import { test } from "node:test";
import { Agent, revisions } from "./agent.js";

const MINE = { name: "owner", state: "working", thisConversation: true };
const THEIRS = { name: "owner", state: "working", thisConversation: false };

async function lastActor(agent: Agent, id: string, meta = {}) {
  return (await agent.call("sandbox_status", { id }, { meta })).agent;
}

test("the header names a conversation, across connections and generations", async (t) => {
  const first = await Agent.connect(t, "2025-11-25", { "X-Cubby-Conversation": "ours" });
  const again = await Agent.connect(t, "2026-07-28", { "X-Cubby-Conversation": "ours" });
  const other = await Agent.connect(t, "2025-11-25", { "X-Cubby-Conversation": "another" });
  const id = await first.start();

  assert.deepEqual(await lastActor(other, id), THEIRS);
  assert.deepEqual(await lastActor(again, id, { threadId: "outranked" }), MINE);
  await other.run(id, "true");
  assert.deepEqual(await lastActor(first, id), THEIRS);
});

for (const revision of revisions) {
  test(`an id in _meta tells apart the conversations of one client, in ${revision}`, async (t) => {
    const agent = await Agent.connect(t, revision);
    const id = await agent.start();

    for (const key of ["threadId", "openai/session", "vscode.conversationId"]) {
      await agent.call("sandbox_exec", { id, cmd: "true" }, { meta: { [key]: `${key} 1` } });
      assert.deepEqual(await lastActor(agent, id, { [key]: `${key} 1` }), MINE);
      assert.deepEqual(await lastActor(agent, id, { [key]: `${key} 2` }), THEIRS);
    }
  });
}

test("otherwise each session is a conversation", async (t) => {
  const agent = await Agent.connect(t, "2025-11-25");
  const id = await agent.start();

  assert.deepEqual(await lastActor(agent, id), MINE);
  assert.deepEqual(await lastActor(await Agent.connect(t, "2025-11-25"), id), THEIRS);
});

test("a client with no session and no id is untracked", async (t) => {
  const agent = await Agent.connect(t, "2026-07-28");
  const id = await agent.start();

  assert.deepEqual(await lastActor(agent, id), {
    name: "owner",
    state: "untracked",
    thisConversation: false,
  });
});
