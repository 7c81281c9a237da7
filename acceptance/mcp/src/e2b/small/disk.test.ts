import assert from "node:assert/strict";
import { test } from "node:test";
import { NotEnoughSpaceError } from "e2b";
import { eventually, fails, start } from "../support.js";

test("a write to a full disk fails as on E2B, and spares the file", async (t) => {
  const sandbox = await start(t);
  await sandbox.files.write("precious", "kept");
  // Cubby may end the command before it is done.
  await sandbox.commands.run("head -c 80000000 /dev/urandom > filler").catch(() => {});
  await eventually(async () => {
    await fails(sandbox.files.write("probe", "x"), NotEnoughSpaceError, /limit is 64 MiB/);
  });
  await fails(sandbox.files.write("precious", "lost"), NotEnoughSpaceError);
  assert.equal(await sandbox.files.read("precious"), "kept");
});
