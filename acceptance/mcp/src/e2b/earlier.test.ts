import assert from "node:assert/strict";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { test } from "node:test";
import { NotFoundError, Sandbox, Template, TimeoutError } from "e2b-earlier";
import { eventually, fails } from "./support.js";

test("the first version that can be pointed at Cubby runs, pauses and builds", async (t) => {
  const folder = mkdtempSync(join(tmpdir(), "cubby-test-"));
  t.after(() => rmSync(folder, { recursive: true }));
  writeFileSync(join(folder, "copied"), "file");
  await Template.build(
    Template({ fileContextPath: folder })
      .fromBaseImage()
      .copy("copied", "copied")
      .runCmd("echo built >>copied"),
    { alias: "earlier", memoryMB: 256 },
  );

  const sandbox = await Sandbox.betaCreate("earlier", {
    metadata: { age: "old" },
    autoPause: true,
  });
  t.after(() => sandbox.kill());
  assert.equal((await sandbox.commands.run("cat copied")).stdout, "filebuilt\n");
  const changed: string[] = [];
  const watch = await sandbox.files.watchDir("/tmp", (event) => void changed.push(event.name));
  await sandbox.files.write([
    { path: "/tmp/a", data: "1" },
    { path: "/tmp/b", data: "2" },
  ]);
  await eventually(() => assert(changed.includes("b")));
  await watch.stop();
  assert.deepEqual(
    (await sandbox.files.list("/tmp")).map((each) => each.name),
    ["a", "b"],
  );
  await fails(sandbox.files.read("none"), NotFoundError);

  assert.equal(await sandbox.betaPause(), true);
  assert.equal(
    (await Sandbox.list({ query: { metadata: { age: "old" }, state: ["paused"] } }).nextItems())
      .length,
    1,
  );
  assert.equal(await (await Sandbox.connect(sandbox.sandboxId)).files.read("/tmp/b"), "2");
  await sandbox.setTimeout(60_000);
  await sandbox.kill();
  await fails(sandbox.files.read("/tmp/b"), TimeoutError);
  await fails(Sandbox.connect(sandbox.sandboxId), NotFoundError);
});
