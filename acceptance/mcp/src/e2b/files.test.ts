import assert from "node:assert/strict";
import { createHash } from "node:crypto";
import { after, test } from "node:test";
import {
  AuthenticationError,
  FileNotFoundError,
  type FilesystemEvent,
  FileType,
  InvalidArgumentError,
  Sandbox,
  SandboxNotRunningError,
  TimeoutError,
} from "e2b";
import { eventually, fails, killed, output, seeded, start } from "./support.js";

const sandbox = await Sandbox.create();
const { files } = sandbox;
after(() => sandbox.kill());

const read = async (path: string, gzip = false) =>
  Buffer.from(await files.read(path, { format: "bytes", gzip }));
const blob = (bytes: Buffer) => new Blob([new Uint8Array(bytes)]);

function form(content: string, name: string): FormData {
  const body = new FormData();
  body.append("file", new Blob([content]), name);
  return body;
}

test("every byte survives each way of writing and of reading", async () => {
  const ways = [{}, { useOctetStream: true }, { gzip: true }];
  for (const [seed, size] of [0, 1, 65_535, 65_536, 65_537, 5 << 20].entries()) {
    for (const way of ways) {
      // What ends a part of a form is among the bytes.
      const bytes = Buffer.concat([
        Buffer.from("\r\n--\r\n"),
        seeded(size, seed),
        Buffer.from("\r"),
      ]).subarray(0, size);
      assert.deepEqual(await files.write("bytes", blob(bytes), way), {
        name: "bytes",
        type: "file",
        path: "/home/user/bytes",
        metadata: undefined,
      });
      assert(
        bytes.equals(await read("bytes", "gzip" in way)),
        `${size} bytes, ${JSON.stringify(way)}`,
      );
    }
  }
  await files.write("text", "é\r\n🙂\r");
  assert.equal(await files.read("text"), "é\r\n🙂\r");
  assert.equal(await (await files.read("text", { format: "blob" })).text(), "é\r\n🙂\r");
  assert.match(await files.read("/proc/version"), /^Linux/);
});

test("a file larger than the server's memory streams both ways", async () => {
  const piece = seeded(1 << 20);
  const [sent, received] = [createHash("sha256"), createHash("sha256")];
  async function* pieces() {
    for (let count = 0; count < 140; count++) {
      sent.update(piece);
      yield piece;
    }
  }
  await files.write("huge", pieces());
  for await (const bytes of await files.read("huge", { format: "stream" })) received.update(bytes);
  assert.equal(received.digest("hex"), sent.digest("hex"));
  await files.remove("huge");
});

test("several files go at once, under any names", async () => {
  const names = [
    "plain",
    "a b/é🙂.txt",
    'say "hi"',
    "semi;colon=1",
    "back\\slash",
    "per%20cent+",
    " edge ",
    "line\nbreak",
    "$(x) *",
  ];
  for (const way of [{}, { gzip: true }]) {
    const entries = names.map((name, at) => ({
      path: `many/${name}`,
      data: blob(seeded(at * 30_000, at)),
    }));
    assert.deepEqual(
      (await files.writeFiles(entries, way)).map((each) => each.path),
      names.map((name) => `/home/user/many/${name}`),
    );
    for (const [at, name] of names.entries())
      assert(seeded(at * 30_000, at).equals(await read(`many/${name}`)), name);
    await files.remove("many");
  }
  await fails(
    files.writeFiles([
      { path: "twice", data: "1" },
      { path: "twice", data: "2" },
    ]),
    InvalidArgumentError,
    /twice/,
  );
});

test("a write that breaks off leaves the old file", async () => {
  await files.write("old", "whole");
  async function* broken() {
    yield seeded(1 << 20);
    throw new Error("The source failed.");
  }
  await assert.rejects(files.write("old", broken()));
  assert.equal(await files.read("old"), "whole");
});

test("a file belongs to the user who wrote it, and keeps its metadata", async () => {
  const written = await files.write("deep/er/owned", "12345", {
    user: "root",
    metadata: { Author: "a b", n: "1" },
  });
  assert.deepEqual(
    [written.path, written.metadata],
    ["/root/deep/er/owned", { author: "a b", n: "1" }],
  );
  const { modifiedTime, ...info } = await files.getInfo("/root/deep/er/owned");
  assert(Math.abs((modifiedTime?.getTime() ?? 0) - Date.now()) < 60_000);
  assert.deepEqual(info, {
    name: "owned",
    type: FileType.FILE,
    path: "/root/deep/er/owned",
    size: 5,
    mode: 0o644,
    permissions: "-rw-r--r--",
    owner: "root",
    group: "root",
    symlinkTarget: undefined,
    metadata: written.metadata,
  });
  await files.write("/opt/new/mine", "x");
  assert.equal(
    await output(sandbox, "stat -c %U /opt /opt/new /opt/new/mine"),
    "root\nuser\nuser\n",
  );
  await files.write("/root/deep/er/owned", "again");
  assert.equal((await files.getInfo("/root/deep/er/owned")).metadata, undefined);
  await fails(
    files.write("x", "x", { metadata: { big: "x".repeat(5000) } }),
    InvalidArgumentError,
    /metadata/,
  );
  await fails(files.write("x", "x", { user: "nobody-here" }), AuthenticationError);
  await fails(files.list("/", { user: "nobody-here" }), AuthenticationError);
});

test("folders are made, listed to a depth, moved and removed", async () => {
  assert.deepEqual(
    [await files.makeDir("tree/a/b"), await files.makeDir("tree/a/b")],
    [true, false],
  );
  await output(sandbox, "touch tree/a/file; ln -s a tree/link");
  const listed = async (depth: number) =>
    (await files.list("~/tree", { depth })).map(
      (each) => `${each.type} ${each.path.replace("/home/user/tree/", "")}`,
    );
  assert.deepEqual(await listed(1), ["dir a", "symlink link"]);
  assert.deepEqual(await listed(9), ["dir a", "dir a/b", "file a/file", "symlink link"]);
  assert.equal((await files.getInfo("tree/link")).symlinkTarget, "/home/user/tree/a");
  assert.equal((await files.rename("tree/a", "moved/here")).path, "/home/user/moved/here");
  assert.deepEqual(
    [await files.exists("tree/a"), await files.exists("moved/here/file")],
    [false, true],
  );
  await files.remove("moved");
  await files.remove("moved");
  assert.equal(await files.exists("moved"), false);
});

test("a path that is missing, or of the wrong kind, is that error", async () => {
  for (const call of [
    () => files.read("none"),
    () => files.read("none", { format: "stream" }),
    () => files.getInfo("none"),
    () => files.list("none"),
    () => files.rename("none", "x"),
    () => files.watchDir("none", () => {}),
  ]) {
    await fails(call(), FileNotFoundError);
  }
  for (const call of [
    () => files.read("/tmp"),
    () => files.write("/tmp", "x"),
    () => files.list("/etc/passwd"),
    () => files.makeDir("/etc/passwd"),
    () => files.remove("/"),
    () => files.watchDir("/etc/passwd", () => {}),
  ]) {
    await fails(call(), InvalidArgumentError);
  }
  const gone = (await killed()).files;
  for (const call of [
    () => gone.read("x"),
    () => gone.write("x", "x"),
    () => gone.exists("x"),
    () => gone.remove("x"),
    () => gone.watchDir("/", () => {}),
  ]) {
    await fails(call(), SandboxNotRunningError);
  }
});

test("a watch reports changes, below its folder only if it is recursive", async () => {
  await files.makeDir("watched/old");
  const [flat, deep]: [FilesystemEvent[], FilesystemEvent[]] = [[], []];
  const watches = [
    await files.watchDir("watched", (event) => void flat.push(event)),
    await files.watchDir("watched", (event) => void deep.push(event), {
      recursive: true,
      includeEntry: true,
    }),
  ];
  await output(
    sandbox,
    "cd watched; mkdir -p new/er; touch old/x new/er/y; echo 1 >a; chmod 600 a; mv a b; rm b",
  );
  const seen = (events: FilesystemEvent[]) => events.map((each) => `${each.type} ${each.name}`);
  await eventually(() =>
    assert(seen(flat).includes("remove b") && seen(deep).includes("remove b")),
  );
  assert.deepEqual(seen(flat), [
    "create new",
    "create a",
    "write a",
    "chmod a",
    "rename a",
    "create b",
    "remove b",
  ]);
  assert(
    seen(deep).includes("create old/x") && seen(deep).includes("create new/er/y"),
    String(seen(deep)),
  );
  assert.equal(deep.find((each) => each.name === "old/x")?.entry?.owner, "user");
  await files.write("watched/by-call", "x");
  await eventually(() =>
    assert.deepEqual(seen(flat).slice(7), ["create by-call", "write by-call"]),
  );
  for (const watch of watches) await watch.stop();
});

test("a watch ends with its timeout, or with its sandbox", async (t) => {
  const ending = (of: Sandbox, timeoutMs: number, then: () => unknown) =>
    new Promise((resolve, reject) =>
      of.files
        .watchDir("/tmp", () => {}, {
          timeoutMs,
          onExit: (error) => (error ? reject(error) : resolve(null)),
        })
        .then(then, reject),
    );
  await fails(
    ending(sandbox, 1000, () => {}),
    TimeoutError,
  );
  const doomed = await start(t);
  await fails(
    ending(doomed, 0, () => doomed.kill()),
    SandboxNotRunningError,
  );
});

test("a signed URL opens one path for one purpose, with no key", async () => {
  const upload = await sandbox.uploadUrl("signed é.html", { useSignatureExpiration: 100 });
  assert.equal(
    (
      await fetch(upload, {
        method: "POST",
        body: form("<script>0123", "other"),
        headers: { Origin: "https://app.example.test" },
      })
    ).status,
    200,
  );
  const download = await sandbox.downloadUrl("signed é.html");
  const response = await fetch(download);
  assert.equal(await response.text(), "<script>0123");
  assert.match(response.headers.get("Content-Disposition") ?? "", /^attachment/);
  assert.equal(await (await fetch(download, { headers: { Range: "bytes=8-9" } })).text(), "01");
  await fetch(await sandbox.uploadUrl(undefined, { user: "root" }), {
    method: "POST",
    body: form("named", "by/form"),
  });
  assert.equal(await files.read("/root/by/form"), "named");

  const status = async (url: string, init?: RequestInit) => (await fetch(url, init)).status;
  assert.equal(await status(upload), 401);
  assert.equal(await status(download, { method: "POST", body: form("x", "x") }), 401);
  assert.equal(await status(download.replace("signed", "other")), 401);
  assert.equal(await status(`${download}&username=root`), 401);
  assert.equal(
    await status(await sandbox.downloadUrl("signed é.html", { useSignatureExpiration: -5 })),
    401,
  );
  assert.equal(await status(await sandbox.downloadUrl("none")), 404);
});
