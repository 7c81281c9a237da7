import assert from "node:assert/strict";
import { test } from "node:test";
import { Cubby } from "cubby-client";
import { Agent } from "./agent.js";
import { installation } from "./installation.js";

const cubby = new Cubby({ url: installation.url.origin, apiKey: installation.key });

test("an agent uses secrets by name, within the rules that it started with", async (t) => {
  await cubby.secrets.set({
    dotenv: "FIRST=value-number-1\nSECOND=value-number-2\nTHIRD=value-number-3",
  });
  const agent = await Agent.connect(t, "2026-07-28");
  const id = await agent.start({ secrets: ["FIRST"], egress: { mode: "none" } });
  const shown = async () =>
    (await agent.run(id, "echo $FIRST/$SECOND/$THIRD")).stdout.replace(/\*+/g, "*");

  const listed = (await agent.call("sandbox_secrets")).secrets;
  assert.deepEqual(listed, await cubby.secrets.list());
  assert.doesNotMatch(JSON.stringify(listed), /value-number/);
  assert.equal(await shown(), "*//\n");
  await agent.call("sandbox_secrets", { id, names: ["SECOND"] });
  await cubby.sandbox(id).inject(["THIRD"]);
  assert.equal(await shown(), "*/*/*\n");
  assert.match(
    (await agent.refusal("sandbox_secrets", { id, names: ["FORTH"] })).next,
    /FIRST, SECOND, THIRD/,
  );

  const attempt = async () =>
    (await agent.call("sandbox_exec", { id, cmd: "curl -sf a.invalid" })).message ?? "";
  assert.match(await attempt(), /a\.invalid.*: the sandbox's egress mode is none/);
  await cubby.sandbox(id).setEgress({ deny: ["*.invalid"] });
  assert.match(await attempt(), /deny \*\.invalid/);
  assert((await cubby.credits()).some(({ used }) => used > 0));
});
