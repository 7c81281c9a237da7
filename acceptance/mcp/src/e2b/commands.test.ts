import assert from "node:assert/strict";
import { createHash } from "node:crypto";
import { after, test } from "node:test";
import {
  AuthenticationError,
  CommandExitError,
  InvalidArgumentError,
  NotFoundError,
  RateLimitError,
  Sandbox,
  SandboxError,
  SandboxNotRunningError,
  TimeoutError,
} from "e2b";
import { eventually, fails, killed, output, rest, seeded, start } from "./support.js";

const sandbox = await Sandbox.create({ envs: { LEVEL: "sandbox", KEPT: "kept" } });
const { commands, pty } = sandbox;
after(() => sandbox.kill());

const NO_SUCH_PID = 999_999;
const sha256 = (bytes: Uint8Array) => createHash("sha256").update(bytes).digest("hex");
const isListed = async (pid: number) => (await commands.list()).some((each) => each.pid === pid);

test("a command gives its streams apart, and its exit code", async () => {
  const pieces: string[] = [];
  const result = await commands.run("echo é; echo no >&2", {
    onStdout: (text) => void pieces.push(text),
  });
  assert.deepEqual(
    [result.exitCode, result.stdout, result.stderr, pieces],
    [0, "é\n", "no\n", ["é\n"]],
  );
  await assert.rejects(commands.run("echo out; echo err >&2; exit 3"), (error) => {
    assert(error instanceof CommandExitError);
    assert.deepEqual(
      [error.exitCode, error.stdout, error.stderr, error.error],
      [3, "out\n", "err\n", "exit status 3"],
    );
    return true;
  });
});

test("the user, the directory and the variables are the call's, else the defaults", async () => {
  const where = "echo $(whoami) $PWD $HOME $LEVEL $KEPT";
  assert.equal(
    await output(sandbox, `${where}; sudo whoami`),
    "user /home/user /home/user sandbox kept\nroot\n",
  );
  assert.equal(
    (await commands.run(where, { user: "root", envs: { LEVEL: "call" } })).stdout,
    "root /root /root call kept\n",
  );
  assert.equal((await commands.run("pwd", { cwd: "~/.." })).stdout, "/home\n");
  await fails(commands.run("true", { user: "nobody-here" }), AuthenticationError, /no user/);
  await fails(commands.run("true", { cwd: "/missing" }), InvalidArgumentError, /missing/);
});

test("every byte of a large output arrives, also for a slow reader", async () => {
  const text = seeded(12 << 20)
    .toString("base64")
    .replaceAll("A", "é\r\0\x1b[2K🙂");
  await sandbox.files.write("large", text);
  let slow = 5;
  const result = await commands.run("cat large & cat large >&2; wait", {
    onStdout: () => new Promise((resolve) => (slow-- > 0 ? setTimeout(resolve, 200) : resolve())),
  });
  assert(result.stdout === text && result.stderr === text);
});

test("every byte of input arrives, sent in calls or as a stream", async () => {
  const bytes = seeded(3 << 20);
  const sum = await commands.run("sha256sum", { background: true, stdin: true });
  await commands.sendStdin(sum.pid, bytes.subarray(0, 1 << 20));
  await sum.sendStdin(bytes.subarray(1 << 20, 2 << 20));
  const input = commands.streamInput(sum.pid);
  for (let at = 2 << 20; at < bytes.length; at += 1 << 16)
    await input.send(bytes.subarray(at, at + (1 << 16)));
  await input.close();
  await sum.closeStdin();
  assert.equal((await sum.wait()).stdout, `${sha256(bytes)}  -\n`);
  await fails(input.send("late"), SandboxError, /closed/);
  await fails(sum.sendStdin("late"), NotFoundError);
  await fails(sum.closeStdin(), NotFoundError);
});

test("input is closed unless it was asked for", async () => {
  assert.equal(await output(sandbox, "cat; echo end"), "end\n");
  const deaf = await commands.run("sleep 100", { background: true });
  await fails(commands.sendStdin(deaf.pid, "x"), SandboxError, /stdin/);
  await deaf.kill();
});

test("a command outlives its caller, who can find it and come back", async () => {
  const first = await commands.run("echo $$; cat", {
    background: true,
    stdin: true,
    cwd: "/tmp",
    envs: { A: "b" },
  });
  await eventually(() => assert.equal(first.stdout, `${first.pid}\n`));
  await first.disconnect();
  assert.deepEqual(await commands.list(), [
    {
      pid: first.pid,
      cmd: "/bin/bash",
      args: ["-l", "-c", "echo $$; cat"],
      envs: { A: "b" },
      cwd: "/tmp",
    },
  ]);
  const second = await (await Sandbox.connect(sandbox.sandboxId)).commands.connect(first.pid);
  await commands.sendStdin(first.pid, "later\n");
  await commands.closeStdin(first.pid);
  assert.equal((await second.wait()).stdout, "later\n");
  assert.equal(await isListed(first.pid), false);
});

test("a kill ends a command, and says whether there was one", async () => {
  const running = await commands.run("trap '' TERM; sleep 100", { background: true });
  assert.equal(await commands.kill(running.pid), true);
  await fails(running.wait(), CommandExitError, /signal: killed/);
  assert.deepEqual([running.exitCode, await running.kill()], [-1, false]);
});

test("a timeout ends a command, and spares what it left in the background", async () => {
  await fails(
    commands.run("sleep 201 >/dev/null 2>&1 & sleep 202", { timeoutMs: 1500 }),
    TimeoutError,
  );
  await eventually(async () => assert.deepEqual(await commands.list(), []));
  assert.match(await output(sandbox, "pgrep -f '^sleep 201'"), /^\d+\n$/);
});

test("a terminal takes keys, can be resized and rejoined, and passes raw bytes", async () => {
  let screen = Buffer.alloc(0);
  const onData = (bytes: Uint8Array) => {
    screen = Buffer.concat([screen, bytes]);
  };
  const shows = (text: string | Buffer) =>
    eventually(() => assert(screen.includes(text), screen.toString()));
  const type = (text: string) => pty.sendInput(shell.pid, Buffer.from(text));
  const shell = await pty.create({
    cols: 91,
    rows: 17,
    onData,
    envs: { WORD: "hello" },
    cwd: "/tmp",
  });
  await type("echo $WORD-$PWD-$TERM; stty size\n");
  await shows("hello-/tmp-xterm-256color\r\n17 91");
  await pty.resize(shell.pid, { cols: 120, rows: 40 });
  await shell.disconnect();
  const again = await pty.connect(shell.pid, { onData });
  const keys = pty.streamInput(shell.pid);
  await keys.send("stty size; printf '\\377\\000\\200'; sleep 100\n");
  await keys.close();
  await shows(Buffer.concat([Buffer.from("40 120\r\n"), Buffer.from([255, 0, 128])]));
  await eventually(() => output(sandbox, "pgrep -f '^sleep 100'"));
  await type("\x03");
  await shows("^C");
  await type("exit 4\n");
  await fails(again.wait(), CommandExitError, /exit status 4/);

  const other = await pty.create({ cols: 80, rows: 24, onData, user: "root" });
  assert.deepEqual([await pty.kill(other.pid), await pty.kill(other.pid)], [true, false]);
  await fails(pty.create({ cols: 80, rows: 100_000, onData }), InvalidArgumentError);
});

test("a pid that is no command's is not found", async () => {
  for (const call of [
    () => commands.connect(NO_SUCH_PID),
    () => commands.sendStdin(NO_SUCH_PID, "x"),
    () => commands.closeStdin(NO_SUCH_PID),
    () => commands.streamInput(NO_SUCH_PID).close(),
    () => pty.connect(NO_SUCH_PID),
    () => pty.sendInput(NO_SUCH_PID, Buffer.from("x")),
    () => pty.resize(NO_SUCH_PID, { cols: 1, rows: 1 }),
    () => pty.streamInput(NO_SUCH_PID).close(),
  ]) {
    await fails(call(), NotFoundError);
  }
  assert.equal(await commands.kill(1), false);
});

test("a project's secrets are masked in output", async () => {
  await rest("POST", "/v1/secrets", { name: "TOKEN", value: "tok-0123456789abcdef" });
  await rest("POST", `/v1/sandboxes/${sandbox.sandboxId}/secrets`, { names: ["TOKEN"] });
  assert.equal(await output(sandbox, "echo $TOKEN"), `${"*".repeat(20)}\n`);
});

test("a sandbox that has ended runs nothing", async () => {
  const gone = await killed();
  for (const call of [
    () => gone.commands.run("true"),
    () => gone.commands.list(),
    () => gone.commands.kill(2),
    () => gone.pty.kill(2),
    () => gone.pty.create({ cols: 80, rows: 24, onData: () => {} }),
  ]) {
    await fails(call(), SandboxNotRunningError);
  }
});

test("a command takes 32 connections a server, and one more once another has left", async (t) => {
  const own = await start(t);
  const { pid } = await own.commands.run("while echo; do sleep 0.2; done", {
    background: true,
    timeoutMs: 0,
  });
  const connect = () => own.commands.connect(pid, { timeoutMs: 0 });
  const joined = await Promise.all(Array.from({ length: 32 }, connect));
  const oneTooMany = async () => {
    while (joined.length <= 32 * Number(process.env.TEST_REPLICAS ?? 1))
      joined.push(await connect());
  };
  await fails(oneTooMany(), RateLimitError, /limit of 32/);
  await Promise.all(joined.map((each) => each.disconnect()));
  await (await eventually(connect)).disconnect();
});
