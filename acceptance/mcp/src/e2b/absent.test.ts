import assert from "node:assert/strict";
import { test } from "node:test";
import {
  BuildError,
  FileNotFoundError,
  Sandbox,
  SandboxError,
  type SandboxOpts,
  Secret,
  SecretError,
  Template,
  Volume,
  VolumeError,
} from "e2b";
import { fails, start } from "./support.js";

const REFUSED = /^501: .*docs\/e2b\.md/;

test("an option that Cubby would not honour is refused, and starts nothing", async () => {
  const options: SandboxOpts[] = [
    { mcp: { duckduckgo: {} } },
    { volumeMounts: { "/data": "data" } },
    { iam: { tokens: { aws: Secret.iamToken({ audience: "a", tokenType: "JWT-SVID" }) } } },
    { network: { egressProxy: { address: "proxy.example.test:1080" } } },
    { network: { dnsServers: ["203.0.113.53"] } },
    { network: { httpsPorts: [8443] } },
  ];
  for (const opts of options) await fails(Sandbox.create(opts), SandboxError, REFUSED);
  assert.deepEqual(await Sandbox.list().nextItems(), []);
});

test("there is no MCP gateway, and no snapshot of memory", async (t) => {
  const sandbox = await start(t);
  assert.equal(sandbox.getMcpUrl(), `https://${sandbox.getHost(50005)}/mcp`);
  await fails(sandbox.getMcpToken(), FileNotFoundError);
  await fails(sandbox.createSnapshot({ mode: "full" }), SandboxError, REFUSED);
});

test("volumes and secrets are refused", async () => {
  // With no volume to be had, there are no calls on one.
  for (const call of [
    () => Volume.create("a"),
    () => Volume.connect("a"),
    () => Volume.getInfo("a"),
    () => Volume.list(),
    () => Volume.destroy("a"),
  ]) {
    await fails(call(), VolumeError, REFUSED);
  }
  for (const call of [
    () => Secret.create("a", "b"),
    () => Secret.update("a", "b"),
    () => Secret.getInfo("a"),
    () => Secret.exists("a"),
    () => Secret.destroy("a"),
    () => Secret.list().nextItems(),
  ]) {
    await fails(call(), SecretError, REFUSED);
  }
  const transform = { headers: { Authorization: Secret.fill("a") } };
  await fails(
    Sandbox.create({ network: { rules: { "api.example.test": [{ transform }] } } }),
    SandboxError,
    REFUSED,
  );
});

test("templates that need E2B's own services are refused", async () => {
  const login = { accessKeyId: "made-up", secretAccessKey: "made-up", region: "none" };
  await fails(
    Template.build(Template().fromAWSRegistry("registry.example.test/app", login), "aws"),
    BuildError,
    REFUSED,
  );
  await fails(
    Template.build(Template().fromTemplate("mcp-gateway").addMcpServer("duckduckgo"), "mcp"),
    BuildError,
    /mcp-gateway.* not found/,
  );
  await fails(
    Template.build(
      Template()
        .fromTemplate("devcontainer")
        .betaDevContainerPrebuild("/app")
        .betaSetDevContainerStart("/app"),
      "dev",
    ),
    BuildError,
    /devcontainer.* not found/,
  );
});
