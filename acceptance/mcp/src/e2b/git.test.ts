import assert from "node:assert/strict";
import { after, test } from "node:test";
import {
  CommandExitError,
  GitAuthError,
  GitUpstreamError,
  InvalidArgumentError,
  Sandbox,
} from "e2b";
import { eventually, fails, output } from "./support.js";

const sandbox = await Sandbox.create();
const { git, files } = sandbox;
after(() => sandbox.kill());

const REPO = "/home/user/my repo";
const BARE = "/home/user/served/origin.git";

/** Serves the bare repository to one user, inside the sandbox. */
const SERVER = `
require("http").createServer((request, response) => {
  if (request.headers.authorization !== "Basic " + btoa("me:secret")) {
    return response.writeHead(401, { "WWW-Authenticate": "Basic" }).end();
  }
  require("fs").readFile("served" + request.url.split("?")[0], (error, bytes) => response.writeHead(error ? 404 : 200).end(bytes));
}).listen(8000);`;

test("work is staged, committed and branched", async () => {
  await git.init(REPO, { initialBranch: "main" });
  await git.configureUser("Test Author", "author@example.test");
  await git.setConfig("cubby.word", "it's", { scope: "local", path: REPO });
  assert.equal(await git.getConfig("cubby.word", { scope: "local", path: REPO }), "it's");
  await files.write(`${REPO}/a.txt`, "one");
  assert.equal((await git.status(REPO)).untrackedCount, 1);
  await git.add(REPO);
  await git.commit(REPO, "Begin $(here)");
  assert.equal(
    await output(sandbox, `git -C '${REPO}' log --format='%an: %s'`),
    "Test Author: Begin $(here)\n",
  );

  await git.createBranch(REPO, "side");
  await git.checkoutBranch(REPO, "main");
  assert.deepEqual(await git.branches(REPO), { branches: ["main", "side"], currentBranch: "main" });
  await git.deleteBranch(REPO, "side");
  await files.write(`${REPO}/a.txt`, "two");
  await git.add(REPO, { files: ["a.txt"] });
  await git.reset(REPO);
  await git.restore(REPO, { paths: ["a.txt"] });
  assert.deepEqual(
    [await files.read(`${REPO}/a.txt`), (await git.status(REPO)).isClean],
    ["one", true],
  );
});

test("work travels through a remote", async () => {
  await fails(git.pull(REPO), GitUpstreamError);
  await git.init(BARE, { bare: true, initialBranch: "main" });
  await git.remoteAdd(REPO, "origin", BARE);
  assert.deepEqual(
    [await git.remoteGet(REPO, "origin"), await git.remoteGet(REPO, "other")],
    [BARE, undefined],
  );
  await fails(git.push(REPO, { setUpstream: false }), GitUpstreamError);
  await git.push(REPO, { remote: "origin", branch: "main" });
  await git.clone(BARE, { path: "copy" });
  await files.write("copy/b.txt", "new");
  await git.add("copy");
  await git.commit("copy", "Add b");
  await git.push("copy");
  await git.pull(REPO);
  assert.equal(await files.read(`${REPO}/b.txt`), "new");
});

test("a private remote opens only to its login", async () => {
  const url = "http://localhost:8000/origin.git";
  await files.write("server.cjs", SERVER);
  await sandbox.commands.run(`git -C ${BARE} update-server-info; node server.cjs`, {
    background: true,
  });
  await eventually(() => output(sandbox, `curl -s ${url}`));
  await fails(git.clone(url, { path: "refused" }), GitAuthError);
  await git.clone(url, { path: "given", username: "me", password: "secret" });
  assert.equal(await git.remoteGet("given", "origin"), url);
  await fails(git.pull("given"), GitAuthError);
  await fails(git.push("given"), GitAuthError);
  await git.pull("given", { username: "me", password: "secret" });
  assert.equal(await git.remoteGet("given", "origin"), url);
  await git.dangerouslyAuthenticate({
    username: "me",
    password: "secret",
    host: "localhost:8000",
    protocol: "http",
  });
  await git.clone(url, { path: "stored" });
  assert.equal(await files.read("stored/b.txt"), "new");
});

test("what git refuses is an error", async () => {
  for (const call of [
    () => git.init("/proc/none"),
    () => git.status("/tmp"),
    () => git.branches("/tmp"),
    () => git.add("/tmp"),
    () => git.commit(REPO, "Nothing"),
    () => git.createBranch(REPO, "main"),
    () => git.checkoutBranch(REPO, "none"),
    () => git.deleteBranch(REPO, "none"),
    () => git.reset(REPO, { target: "none" }),
    () => git.restore(REPO, { paths: ["none"] }),
    () => git.remoteAdd(REPO, "origin", BARE),
    () => git.setConfig("nosection", "x"),
  ]) {
    await fails(call(), CommandExitError);
  }
  for (const call of [
    () => git.getConfig(""),
    () => git.remoteGet(REPO, ""),
    () => git.configureUser("", ""),
    () => git.dangerouslyAuthenticate({ username: "", password: "" }),
  ]) {
    await fails(call(), InvalidArgumentError);
  }
});
