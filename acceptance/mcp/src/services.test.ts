import assert from "node:assert/strict";
import { test } from "node:test";
import { Agent } from "./agent.js";

test("an agent publishes a service, and another sandbox runs that version", async (t) => {
  const agent = await Agent.connect(t, "2025-11-25");
  const [author, user] = [await agent.start(), await agent.start()];
  const api = { id: author, service: "api", port: "8000", cmd: "python3 -m http.server $PORT" };
  await agent.run(author, "echo first > edition");
  assert.equal((await agent.call("sandbox_wire", api)).services[0]?.state, "running");
  const label = { id: author, service: "api", label: "v1", gitSha: "abc123" };
  assert.equal((await agent.call("sandbox_publish_version", label)).snapshot, "api@v1");
  await agent.run(author, "echo second > edition");
  const { versions } = await agent.call("sandbox_versions", { service: "api" });
  assert.deepEqual([versions[0]?.label, versions[0]?.gitSha], ["v1", "abc123"]);

  const edition = async () => (await agent.run(user, "curl -s api:8000/edition")).stdout;
  // Clients send the options that they do not use as null or blank.
  await agent.call("sandbox_wire", { id: user, service: "api", version: "v1", cmd: "", env: {} });
  assert.equal(await edition(), "first\n");
  await agent.call("sandbox_wire", { id: user, service: "api", fromBox: author });
  const { cursor } = await agent.call("logs_tail", { id: author });
  assert.equal(await edition(), "second\n");
  const { entries } = await agent.call("logs_tail", { id: author, cursor, waitSec: 30 });
  assert.match(entries[0]?.message ?? "", /GET \/edition/);

  const removal = { id: author, service: "api", action: "remove" };
  const dryRun = await agent.call("sandbox_wire", { ...removal, dryRun: true });
  assert.match(dryRun.wouldLose ?? "", /running command/);
  const { devices } = await agent.call("sandbox_device", { id: user, action: "list" });
  assert.equal(devices[0]?.deviceId, "phone");
  assert.equal((await agent.call("sandbox_environments")).environments[0]?.name, "staging");
});
