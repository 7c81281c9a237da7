import assert from "node:assert/strict";
import { mkdirSync, mkdtempSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { after, test } from "node:test";
import type { Schemas } from "cubby-client";
import {
  BuildError,
  type BuildOptions,
  defaultBuildLogger,
  Sandbox,
  SandboxError,
  type SnapshotPaginator,
  Template,
  type TemplateClass,
  TemplateError,
  waitForFile,
  waitForPort,
  waitForProcess,
  waitForTimeout,
  waitForURL,
} from "e2b";
import { variable } from "../installation.js";
import { cubby, eventually, fails, output, rest, seeded, start } from "./support.js";

const folder = mkdtempSync(join(tmpdir(), "cubby-test-"));
after(() => rmSync(folder, { recursive: true }));

const template = () => Template({ fileContextPath: folder });
const base = () => template().fromBaseImage();
const snapshots = async () =>
  (await rest<Schemas["SnapshotList"]>("GET", "/v1/snapshots")).snapshots.map(
    (each) => each.name ?? "",
  );

function write(files: Record<string, string | Buffer>): void {
  for (const [path, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, path)), { recursive: true });
    writeFileSync(join(folder, path), content);
  }
}

/** Returns its log. */
async function build(
  steps: TemplateClass,
  name: string,
  options: Omit<BuildOptions, "alias"> = {},
): Promise<string> {
  const lines: string[] = [];
  await Template.build(steps, name, {
    ...options,
    onBuildLogs: (entry) => lines.push(entry.message),
  });
  return lines.join("\n");
}

async function runIn(name: string, command: string): Promise<string> {
  const sandbox = await Sandbox.create(name);
  try {
    return await output(sandbox, command);
  } finally {
    await sandbox.kill();
  }
}

test("steps settle the files, the user, the directory, the variables and the size", async (t) => {
  write({
    "app/main.js": "main",
    "app/.hidden": "",
    "app/lib/[id].js": "id",
    "notes/a.txt": "a",
    "notes/b.md": "b",
    "blob.bin": seeded(300_000),
    "tool.sh": "#!/bin/sh\necho tool\n",
    "root/etc/extra": "",
  });
  symlinkSync("main.js", join(folder, "app/link"));
  const steps = base()
    .setWorkdir("/srv/site")
    .copy("app", ".")
    .copy("notes/*.txt", "docs/")
    .copy("notes/*.md", "only.md")
    .copy("app/lib/[[]id].js", "one/")
    .copy("blob.bin", "renamed.bin")
    .copyItems([
      { src: "tool.sh", dest: "/opt/tools/tool", mode: 0o755, user: "root" },
      { src: "root", dest: "/" },
    ])
    .setEnvs({ PATH: "/opt/tools:$PATH", WORD: "it's\\$1" })
    .runCmd(["tool >made", "whoami >>made"])
    .runCmd("whoami >>made", { user: "root" })
    .makeDir("a/b")
    .makeSymlink("a/b", "short")
    .rename("docs", "papers")
    .remove("a", { recursive: true })
    .setUser("worker");
  assert.match(
    await build(steps, "Team/Site", { memoryMB: 300, cpuCount: 1 }),
    /\[builder 1\/16\] WORKDIR \/srv\/site/,
  );

  const sandbox = await start(t, { template: "site" });
  assert.equal(
    await output(sandbox, 'echo $(whoami) $PWD "$WORD" $(tool) $(cat made link)'),
    "worker /srv/site it's$1 tool tool user root main\n",
  );
  assert.equal(
    await output(sandbox, "find . ! -type d | LC_ALL=C sort | xargs"),
    "./.hidden ./lib/[id].js ./link ./made ./main.js ./one/[id].js ./only.md ./papers/a.txt ./renamed.bin ./short\n",
  );
  assert.equal(
    await output(sandbox, "stat -c '%U %a' main.js /opt/tools/tool /etc /etc/extra"),
    "user 644\nroot 755\nroot 755\nuser 644\n",
  );
  assert(
    seeded(300_000).equals(await sandbox.files.read("/srv/site/renamed.bin", { format: "bytes" })),
  );
  const info = await sandbox.getInfo();
  assert.deepEqual([info.name, info.memoryMB], ["site", 300]);
  assert.match(await Template.toJSON(steps), /filesHash/);
  assert.match(Template.toDockerfile(steps), /^FROM e2bdev\/base/);

  await build(template().fromTemplate("site").runCmd("echo $WORD >~/more"), "child");
  assert.equal(await runIn("child", "cat ~/more main.js"), "it's$1\nmain");
});

test("a step runs again only if it, its files or an earlier one has changed", async () => {
  const stamp = (name: string) => `date +%s%N >${name}`;
  const steps = (fresh = false) => {
    const first = base().runCmd(stamp("a")).copy("input", "input");
    return (fresh ? first.skipCache() : first).runCmd(stamp("b"));
  };
  let before: string[] = [];
  const changed = async (definition: TemplateClass, options = {}) => {
    const log = await build(definition, "cached", options);
    const now = (await runIn("cached", "cat a input b")).split("\n", 3);
    const which = now.map((each, at) => each !== before[at]);
    before = now;
    return { which, log };
  };
  write({ input: "1\n" });
  await changed(steps());
  const repeated = await changed(steps());
  assert.deepEqual(repeated.which, [false, false, false]);
  assert.match(repeated.log, /Skipping upload.*CACHED \[builder 3\/3\]/s);
  write({ input: "2\n" });
  assert.deepEqual((await changed(steps())).which, [false, true, true]);
  assert.deepEqual((await changed(steps(true))).which, [false, false, true]);
  assert.deepEqual((await changed(steps(), { skipCache: true })).which, [true, false, true]);
  assert.equal((await snapshots()).filter((name) => name.startsWith("template-cached-")).length, 1);
});

test("the log streams while a step runs, and a failure leaves the last good build", async () => {
  const begun = await Template.buildInBackground(
    base().runCmd("echo waiting; until [ -e /tmp/go ]; do sleep 0.1; done"),
    "cached:slow",
  );
  const log = await eventually(async () => {
    const status = await Template.getBuildStatus(begun);
    assert.deepEqual([status.status, status.logs.at(-1)], ["building", "waiting"]);
    return status.logs.join("\n");
  });
  await fails(Sandbox.create("cached:slow"), SandboxError, /^404.*tags are: default/);
  await rest("POST", `/v1/sandboxes/${log.match(/sbx_\w+/)?.[0]}/processes`, {
    cmd: "touch /tmp/go",
  }).catch(String);
  await eventually(async () =>
    assert.equal((await Template.getBuildStatus(begun, { logsOffset: 999 })).status, "ready"),
  );
  await fails(Template.getBuildStatus({ ...begun, buildId: "none" }), BuildError, /^404/);

  await fails(
    build(base().runCmd("true").runCmd("seq 20; printf oops >&2; exit 7"), "cached"),
    BuildError,
    /Step 2, RUN seq.*exited with 7.*20\noops/s,
  );
  assert.equal(await runIn("cached", "cat input"), "2\n");
  await fails(build(base().setUser("no such"), "wrong"), BuildError, /cannot name a user/);
  await fails(build(base(), "wrong", { memoryMB: 1 << 30 }), BuildError, /memory/);
  await fails(Template.buildInBackground(base(), "not a name"), BuildError, /^400/);
  await fails(build(base(), "base"), BuildError, /^403/);
  assert.equal(await Template.exists("wrong"), false);
  assert.deepEqual((await rest<Schemas["SandboxPage"]>("GET", "/v1/sandboxes")).sandboxes, []);
});

test("the start command is ready in each sandbox, also after a reboot and in a fork", async (t) => {
  const ready = [
    waitForPort(8000),
    waitForURL("http://localhost:8000"),
    waitForProcess("python3"),
    waitForFile("index.html"),
  ]
    .map((each) => each.getCmd())
    .join(" && ");
  await build(
    base().setStartCmd("echo served >>index.html; python3 -m http.server", ready),
    "server",
  );
  const sandbox = await start(t, { template: "server" });
  const served = (by: Sandbox) => output(by, "curl -s localhost:8000");
  assert.equal(await served(sandbox), "served\n");
  await sandbox.pause({ mode: "filesystem" });
  assert.equal(await served(await sandbox.connect()), "served\nserved\n");
  const [fork] = (await sandbox.fork()) as [Sandbox];
  t.after(() => fork.kill());
  assert.equal(await served(fork), "served\nserved\nserved\n");
  assert.equal(await output(fork, "echo $E2B_SANDBOX_ID"), `${fork.sandboxId}\n`);

  await build(
    template().fromTemplate("server").setReadyCmd("sleep 3; echo $E2B_SANDBOX_ID >ready"),
    "slow",
  );
  const slow = await start(t, {
    template: "slow",
    timeoutMs: 3000,
    lifecycle: { onTimeout: "pause", autoResume: true },
  });
  assert.equal((await slow.getInfo()).state, "running");
  await output(await slow.connect({ timeoutMs: 60_000 }), "rm ready");
  await slow.pause({ mode: "filesystem" });
  for (const each of await Promise.all([1, 2, 3].map(() => slow.files.read("ready"))))
    assert.equal(each, `${slow.sandboxId}\n`);

  await Template.build(base().setReadyCmd(waitForTimeout(1000)), "waits", {
    onBuildLogs: defaultBuildLogger({ minLevel: "error" }),
  });
  await fails(
    build(base().setStartCmd("echo broken; exit 9", waitForPort(8000)), "broken"),
    BuildError,
    /exited with 9.*broken/s,
  );
  assert(!(await snapshots()).some((name) => name.includes("broken")));
});

test("a Dockerfile and the package helpers build", async () => {
  write({
    "hello/package.json": '{"name": "hello", "version": "1.0.0", "bin": "cli.js"}',
    "hello/cli.js": "#!/usr/bin/env node\nconsole.log('hello')\n",
  });
  const dockerfile =
    "FROM slim\r\nARG WHO=docker\r\nENV A=1 B=2\r\nCOPY hello /hello\r\nRUN cd /hello && git init -q && git add . && git commit -qm Begin && echo $WHO$A$B >/said\r\n";
  const steps = template()
    .fromDockerfile(dockerfile)
    .npmInstall("/hello", { g: true })
    .gitClone("/hello", "clone")
    .npmInstall("bun", { g: true })
    .bunInstall("/hello")
    .aptInstall("bash")
    .pipInstall(["--no-index", "pip"]);
  await build(steps, "docker");
  assert.equal(
    await runIn("docker", "echo $PWD $(hello) $(cat /said) $(ls clone node_modules/hello/*.js)"),
    "/home/user hello docker12 node_modules/hello/cli.js clone: cli.js package.json\n",
  );
  await fails(build(base().bunInstall("left-pad"), "bun"), BuildError, /bun: command not found/);
  assert.throws(() => base().copy("../outside", "/"), TemplateError);
});

test("an image comes from a registry, with its login", async () => {
  const registry = variable("TEST_REGISTRY");
  const login = {
    username: variable("TEST_REGISTRY_USER"),
    password: variable("TEST_REGISTRY_PASSWORD"),
  };
  await fails(
    build(template().fromImage(`${registry}/app:v1`, { ...login, password: "wrong" }), "private"),
    BuildError,
    /login/,
  );
  await fails(
    build(
      template().fromGCPRegistry(`${registry}/app:v1`, { serviceAccountJSON: { wrong: true } }),
      "private",
    ),
    BuildError,
    /login/,
  );
  await fails(
    build(template().fromImage(`${registry}/bare:v1`, login), "private"),
    BuildError,
    /no \/bin\/bash/,
  );
  const log = await build(
    template().fromImage(`${registry}/app:v1`, login).copy("input", "copied"),
    "private",
  );
  assert(!log.includes(login.password));
  assert.equal(
    await runIn("private", "echo $(id -un) $PWD $(tool) $(cat /etc/mark copied)"),
    "user /home/user tool private2\n",
  );

  await build(template().fromGCPRegistry(`${registry}/app:v1`, { serviceAccountJSON: {} }), "gcp");
  assert.equal(await runIn("gcp", "cat /etc/mark"), "private");

  // These only name an image of Docker Hub's, which no test may ask.
  const named = [
    template().fromDebianImage("13"),
    template().fromUbuntuImage("24.04"),
    template().fromFedoraImage("44"),
    template().fromAlpineImage("3"),
    template().fromArchImage(),
    template().fromPythonImage("3.13"),
    template().fromNodeImage("24"),
    template().fromBunImage("1"),
  ];
  assert.equal(
    named.map((each) => Template.toDockerfile(each).slice(5, -1)).join(" "),
    "debian:13 ubuntu:24.04 fedora:44 alpine:3 archlinux:latest python:3.13 node:24 oven/bun:1",
  );
});

test("tags lead to builds, and another project sees none", async () => {
  const first = await Template.build(base().setEnvs({ V: "1" }), "tagged:v1", { tags: ["stable"] });
  const second = await Template.build(base().setEnvs({ V: "2" }), { alias: "tagged" });
  assert.deepEqual(
    [first.tags, second.tags, second.templateId],
    [["v1", "stable"], ["default"], first.templateId],
  );
  assert.deepEqual(await Template.assignTags("tagged", "stable"), {
    buildId: second.buildId,
    tags: ["stable"],
  });
  assert.deepEqual(
    [
      await runIn("tagged:stable", "echo $V"),
      await runIn(`${first.templateId}:${first.buildId}`, "echo $V"),
    ],
    ["2\n", "1\n"],
  );
  await Template.removeTags("tagged", "v1");
  assert.deepEqual(
    (await Template.getTags(first.templateId)).map((each) => each.tag),
    ["default", "stable"],
  );
  assert.deepEqual(
    await Promise.all(
      ["tagged", "tagged:v1", "base", "code-interpreter-v1", "no such"].map((name) =>
        Template.aliasExists(name),
      ),
    ),
    [true, false, true, true, false],
  );

  const foreign = { apiKey: cubby.foreignKey };
  assert.equal(await Template.exists("tagged", foreign), false);
  await fails(Sandbox.create(first.templateId, foreign), SandboxError, /^404/);
  await fails(Template.getBuildStatus(first, foreign), BuildError, /^404/);
  await fails(Template.getTags(first.templateId, foreign), TemplateError, /^404/);
  await fails(Template.assignTags("tagged:v1", "x"), TemplateError, /^404/);
  await fails(Template.removeTags("tagged", "not a tag"), TemplateError, /^400/);
  await assert.rejects(Template.exists("tagged", { apiKey: "e2b_00" }), {
    name: "AuthenticationError",
  });
});

test("a snapshot starts sandboxes with the files and variables of its source", async (t) => {
  const source = await start(t, { envs: { FROM: "source" } });
  await source.files.write("note", "first");
  const plain = await source.createSnapshot();
  await source.files.write("note", "second");
  const named = await Sandbox.createSnapshot(source.sandboxId, {
    name: "Saved",
    mode: "filesystem",
  });
  assert.deepEqual(named, { snapshotId: "saved:default", names: ["saved:default"] });
  await fails(source.createSnapshot({ name: "not a name" }), SandboxError, /^400/);
  await source.kill();
  assert.deepEqual(
    [await runIn(plain.snapshotId, "echo $FROM $(cat note)"), await runIn("saved", "cat note")],
    ["source first\n", "second"],
  );

  const all = async (pages: SnapshotPaginator) => {
    const found = [];
    while (pages.hasNext) found.push(...(await pages.nextItems()));
    return found;
  };
  assert.deepEqual(await all(source.listSnapshots({ limit: 1 })), [named, plain]);
  assert.deepEqual(
    [
      await all(Sandbox.listSnapshots({ name: "saved" })),
      await all(Sandbox.listSnapshots({ sandboxId: "other" })),
    ],
    [[named], []],
  );
  await fails(all(Sandbox.listSnapshots({ nextToken: "nonsense" })), SandboxError, /^400/);

  const running = await start(t, { template: "saved" });
  assert.deepEqual(
    [
      await Sandbox.deleteSnapshot(named.snapshotId),
      await Sandbox.deleteSnapshot(named.snapshotId),
    ],
    [true, false],
  );
  assert.equal(await running.files.read("note"), "second");
  await fails(Sandbox.create("saved"), SandboxError, /^404/);
  assert(!(await snapshots()).some((name) => name.includes("saved")));
});
