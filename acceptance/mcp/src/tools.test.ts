import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { Agent, revisions } from "./agent.js";
import { installation } from "./installation.js";

/** Claude Code's 25,000 tokens, at a cautious three characters each. */
const RESULT_LIMIT = 75_000;

for (const revision of revisions) {
  describe(`the tools, in ${revision}`, () => {
    test("a named start that is sent twice makes one sandbox", async (t) => {
      const agent = await Agent.connect(t, revision);
      const request = { name: `twice ${revision}`, goal: "Exist once", size: 0.5 };

      const [one, other] = await Promise.all([
        agent.call("sandbox_start", request),
        agent.call("sandbox_start", request),
      ]);
      assert.equal(one.id, other.id);
      assert.deepEqual([one.created, other.created].sort(), [false, true]);
      const clash = await agent.refusal("sandbox_start", { ...request, goal: "Something else" });
      assert.equal(clash.code, "conflict");
      await agent.call("sandbox_stop", { id: request.name });
    });

    test("stringified values are converted, and blank options count as absent", async (t) => {
      const agent = await Agent.connect(t, revision);
      const id = await agent.start({ size: "0.5", name: "", image: null });

      const result = await agent.call("sandbox_exec", {
        id,
        cmd: 'echo "$GREETING from $PWD"',
        env: '{"GREETING": "hi"}',
        timeoutSec: "30",
        background: "false",
        cwd: "",
        user: null,
        readyPort: "",
      });
      assert.deepEqual([result.stdout, result.bgId], ["hi from /workspace\n", undefined]);
      assert((await agent.call("sandbox_list")).sandboxes.some((each) => each.id === id));
    });

    test("file content is never parsed or dropped", async (t) => {
      const agent = await Agent.connect(t, revision);
      const file = { id: await agent.start(), path: "new/folder/file" };
      const read = async (encoding = "") =>
        (await agent.call("sandbox_files", { ...file, action: "read", encoding })).content;

      for (const content of ['{"a":1}', "", " \n", "null", "1.50", "日本\r\n"]) {
        await agent.call("sandbox_files", { ...file, action: "write", content });
        assert.equal(await read(), content);
      }
      await agent.call("sandbox_files", { ...file, action: "edit", old: "本", new: "" });
      assert.equal(await read(), "日\r\n");

      const content = Buffer.from([...Array(256).keys()]).toString("base64");
      await agent.call("sandbox_files", { ...file, action: "write", content, encoding: "base64" });
      assert.match(
        (await agent.refusal("sandbox_files", { ...file, action: "write" })).next,
        /content/,
      );
      assert.equal(await read("base64"), content);
    });

    test("a file larger than one shell argument can be written", async (t) => {
      const agent = await Agent.connect(t, revision);
      const id = await agent.start();
      const content = Array.from({ length: 40_000 }, (_, index) => `${index + 1}\n`).join("");

      await agent.call("sandbox_files", { id, action: "write", path: "large", content });
      assert.equal(
        (await agent.run(id, "seq 40000 | cmp - large && wc -c < large")).stdout,
        "228894\n",
      );
    });

    test("files are written with the rights of the user who is named", async (t) => {
      const agent = await Agent.connect(t, revision);
      const id = await agent.start();
      const write = { id, action: "write", content: "x", user: "user" };

      await agent.call("sandbox_files", { ...write, path: "/tmp/mine" });
      assert.equal((await agent.run(id, "stat -c %U /tmp/mine")).stdout, "user\n");
      const problem = await agent.refusal("sandbox_files", { ...write, path: "/etc/mine" });
      assert.equal(problem.code, "forbidden");
    });

    test("a 5 MB log comes in small pages that join up", async (t) => {
      const agent = await Agent.connect(t, revision);
      const id = await agent.start();
      const expected = Array.from({ length: 750_000 }, (_, index) => `${index + 1}\n`).join("");
      const small = <T>(result: T): T => {
        assert(JSON.stringify(result).length < RESULT_LIMIT);
        return result;
      };

      const command = small(await agent.run(id, "seq 750000 | tee log"));
      assert.match(command.stdout, /^1\n2\n.*omitted.*\n750000\n$/s);
      assert(command.truncated && command.stdoutOmittedBytes > 5_000_000);

      const log = { id, action: "read", bgId: command.execId };
      let page = small(await agent.call("sandbox_procs", log));
      let text = page.stdout;
      while (page.more) {
        page = small(await agent.call("sandbox_procs", { ...log, cursor: page.cursor }));
        text += page.stdout;
      }
      assert(text === expected, "The pages do not add up to the output");
      assert.equal(
        (await agent.call("sandbox_procs", { ...log, tailBytes: 7 })).stdout,
        "750000\n",
      );

      const file = { id, action: "read", path: "log" };
      const first = small(await agent.call("sandbox_files", file));
      const second = small(
        await agent.call("sandbox_files", { ...file, offset: first.nextOffset }),
      );
      assert.equal(first.size, expected.length);
      assert.equal(first.content + second.content, expected.slice(0, second.nextOffset));
    });

    test("a background command is fed, read on from a cursor, and closed", async (t) => {
      const agent = await Agent.connect(t, revision);
      const id = await agent.start();
      const { execId, cursor } = await agent.call("sandbox_exec", {
        id,
        cmd: "echo listening; cat",
        readyLog: "listening\n",
      });
      const procs = (action: string, args = {}) =>
        agent.call("sandbox_procs", { id, execId, action, ...args });

      await agent.refusal("sandbox_procs", {
        id,
        execId,
        action: "write",
        input: "x",
        dryRun: true,
      });
      await procs("write", { input: "one\n" });
      assert.equal((await procs("read", { cursor, waitSec: 30 })).stdout, "one\n");
      assert.match((await procs("stop", { dryRun: true })).message ?? "", /would end .*cat/);
      await procs("write", { input: "\n", close: true });
      const ended = await procs("wait");
      assert.deepEqual([ended.exitCode, ended.stdout], [0, "listening\none\n\n"]);
    });

    test("a wrong call says what failed and what to do; a failed command is no error", async (t) => {
      const agent = await Agent.connect(t, revision);
      const id = await agent.start();

      for (const [tool, args, code, words] of [
        ["sandbox_start", undefined, "invalid", /goal is missing/],
        ["sandbox_status", { id: "nowhere" }, "not_found", /List the sandboxes/],
        ["sandbox_exec", { id, cmd: "true", timeout: 5 }, "invalid", /Did you mean timeoutSec/],
        ["sandbox_exec", { id, cmd: "true", waitSec: "soon" }, "invalid", /Pass a number/],
        ["sandbox_procs", { id, action: "kill" }, "invalid", /list, wait, read, write, stop/],
        ["sandbox_procs", { id, action: "wait" }, "invalid", /bgId is missing/],
        ["sandbox_procs", { id, action: "stop", bgId: "a", execId: "b" }, "invalid", /two/],
        ["sandbox_files", { id, action: "edit", path: "a", old: "x" }, "invalid", /new is missing/],
      ] as const) {
        const problem = await agent.refusal(tool, args);
        assert.equal(problem.code, code);
        assert.match(`${problem.message} ${problem.next}`, words);
      }
      await assert.rejects(agent.refusal("sandbox_exe"), /Did you mean sandbox_exec/);

      const failed = await agent.call("sandbox_exec", { id, cmd: "echo why >&2; exit 3" });
      assert.deepEqual([failed.exitCode, failed.stderr], [3, "why\n"]);
    });

    test("a read key sees only the tools for looking, and can only look", async (t) => {
      const owner = await Agent.connect(t, revision);
      const reader = await Agent.connect(t, revision, {
        Authorization: `Bearer ${installation.readKey}`,
      });
      const id = await owner.start();
      const { execId: bgId } = await owner.run(id, "echo hi");

      assert.deepEqual(
        reader.tools.map((tool) => tool.name),
        [
          "sandbox_list",
          "sandbox_status",
          "sandbox_procs",
          "sandbox_checkpoint",
          "sandbox_versions",
          "logs_search",
          "logs_errors",
          "logs_tail",
          "sandbox_secrets",
          "sandbox_environments",
          "sandbox_report",
        ],
      );
      assert.equal((await reader.call("sandbox_procs", { id })).processes.length, 1);
      for (const action of ["wait", "read"]) {
        assert.equal((await reader.call("sandbox_procs", { id, action, bgId })).stdout, "hi\n");
      }
      for (const [tool, args] of [
        ["sandbox_start", { goal: "Not allowed" }],
        ["sandbox_exec", { id, cmd: "true" }],
        ["sandbox_procs", { id, bgId, action: "stop" }],
        ["sandbox_procs", { id, bgId, action: "write", input: "x" }],
        ["sandbox_files", { id, action: "list", path: "." }],
        ["sandbox_stop", { id }],
      ] as const) {
        assert.equal((await reader.refusal(tool, args)).code, "forbidden");
      }
    });
  });
}
