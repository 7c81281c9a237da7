import assert from "node:assert/strict";
import { after, test } from "node:test";
import {
  type BarChart,
  type BoxAndWhiskerChart,
  InvalidArgumentError,
  type LineChart,
  NotFoundError,
  type PieChart,
  Sandbox,
  SandboxError,
  type SuperChart,
  Template,
  TimeoutError,
} from "@e2b/code-interpreter";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import { Sandbox as EarlierSandbox } from "code-interpreter-earlier";
import { Cubby, type Schemas } from "cubby-client";
import { launch } from "../browser.js";
import { audit } from "../dashboard/audit.js";
import { button, enter, heading, PASSWORD, shows } from "../dashboard/team.js";
import { canFreeze, cubby, eventually, fails, output, rest } from "./support.js";

// The tests' standard sandbox is too small for four kernels.
await Template.build(Template().fromTemplate("code-interpreter-v1"), "roomy", { memoryMB: 1500 });
const sandbox = await Sandbox.create("roomy", { envs: { LEVEL: "sandbox" }, timeoutMs: 1_200_000 });
const id = sandbox.sandboxId;
after(() => sandbox.kill());

const value = async (code: string, language?: string) => {
  const execution = await sandbox.runCode(code, { language });
  assert.equal(execution.error, undefined);
  return execution.text;
};
const printed = async (code: string, language: string, envs?: Record<string, string>) =>
  (await sandbox.runCode(code, { language, envs })).logs.stdout.join("");
const chart = async <T>(code: string) =>
  (await sandbox.runCode(`import matplotlib.pyplot as plt\n${code}\nplt.show()`)).results[0]
    ?.chart as T;
const PNG = "iVBORw0KGgo";

test("Python keeps its variables, and streams what it prints", async () => {
  assert.equal((await sandbox.runCode("x = 6")).executionCount, 1);
  const heard: string[] = [];
  const execution = await sandbox.runCode(
    "import sys, os, time\nprint('é', flush=True)\nwhile not os.path.exists('go'): time.sleep(0.05)\nprint('no', file=sys.stderr)\nx * 7",
    {
      onStdout: (message) => sandbox.files.write("go", message.line),
      onStderr: (message) => heard.push(message.line),
      onResult: (result) => heard.push(`${result.text}`),
    },
  );
  assert.deepEqual(
    [execution.text, execution.executionCount, execution.toJSON().logs],
    ["42", 2, { stdout: ["é\n"], stderr: ["no\n"] }],
  );
  assert.deepEqual(heard.sort(), ["42", "no\n"]);
  assert.equal(await value("os.getcwd()"), "/home/user");
  assert.equal(await printed("print('🙂' * 1_000_000)", "python"), `${"🙂".repeat(1_000_000)}\n`);
  assert.equal(await printed("!echo $(whoami)", "python"), "user\r\n");
});

test("JavaScript, TypeScript and bash keep theirs", async () => {
  await value("const y = await Promise.resolve(6)", "javascript");
  assert.equal(await value("y * 7", "js"), "42");
  assert.equal(
    await printed(
      "import { EOL } from 'node:os'; console.log(require('path').basename('/a/b'), EOL.length)",
      "javascript",
    ),
    "b 1\n",
  );
  assert.equal(await value("const n: number = 2; n ** 5", "typescript"), "32");
  await value("cd /tmp; z=6; declare -A map=([k]=v); twice() { echo $(($1 * 2)); }", "bash");
  assert.deepEqual(
    (await sandbox.runCode('echo $PWD "$(declare -p map)"; twice $z >&2', { language: "bash" }))
      .logs,
    { stdout: ['/tmp declare -A map=([k]="v" )\n'], stderr: ["12\n"] },
  );
});

test("a JavaScript cell gives all its output, and none of another's", async () => {
  const lines = Array.from({ length: 50 }, (_, line) => `${line}\n`).join("");
  for (let round = 0; round < 40; round++) {
    const { logs, text } = await sandbox.runCode(
      `for (let i = 0; i < 50; i++) console.log(i); process.stdout.write('é'); ${round}`,
      { language: "js" },
    );
    assert.deepEqual([logs.stdout.join(""), text], [`${lines}é`, `${round}`]);
  }
});

test("an error has its name and traceback, and spares the context", async () => {
  let heard = "";
  const { error } = await sandbox.runCode("def f():\n  return 1 / 0\nf()", {
    onError: (thrown) => (heard = thrown.name),
  });
  assert.deepEqual(
    [error?.name, error?.value, heard],
    ["ZeroDivisionError", "division by zero", "ZeroDivisionError"],
  );
  assert.match(error?.traceback ?? "", /----> 2 +return 1 \/ 0/);
  const thrown = (await sandbox.runCode("throw new RangeError('far')", { language: "js" })).error;
  assert.deepEqual([thrown?.name, thrown?.value], ["RangeError", "far"]);
  assert.equal((await sandbox.runCode("(exit 3)", { language: "bash" })).error?.value, "3");
  assert.deepEqual(
    [await value("x"), await value("y", "js"), await printed("echo $z", "bash")],
    ["6", "6", "6\n"],
  );
  await fails(
    sandbox.runCode("1", { language: "cobol" }),
    SandboxError,
    /no kernel for cobol, only bash, javascript, python.*Choose one/,
  );
});

test("the first version that can be pointed at Cubby runs cells too", async () => {
  const earlier = await EarlierSandbox.connect(id);
  assert.equal((await earlier.runCode("os.environ['E2B_SANDBOX_ID']")).text, id);
  assert.equal((await earlier.listCodeContexts())[0]?.language, "python");
});

test("a cell's variables hold for that cell only", async () => {
  const echoes = {
    python: "print(os.environ['LEVEL'], os.environ.get('ONCE', ''))",
    javascript: "console.log(process.env.LEVEL, process.env.ONCE ?? '')",
    bash: 'echo "$LEVEL $(printenv ONCE)"',
  };
  for (const [language, code] of Object.entries(echoes)) {
    assert.equal(
      await printed(code, language, { LEVEL: "cell", ONCE: `'"\\$(x) 🙂` }),
      `cell '"\\$(x) 🙂\n`,
    );
    assert.equal(await printed(code, language), "sandbox \n");
  }
});

test("the packages that the docs name are there, and a module of the directory is found", async () => {
  const packages =
    "pandas scipy sklearn matplotlib seaborn PIL openpyxl bs4 yaml tabulate requests";
  await output(sandbox, `python3 -c 'import ${packages.replaceAll(" ", ",")}'`);
  await sandbox.files.write("node_modules/mine/index.js", "module.exports = 5");
  assert.equal(await value("require('mine')", "js"), "5");
});

test("tables, dictionaries and other formats come as data", async () => {
  const [table] = (
    await sandbox.runCode(
      "import pandas as pd\npd.DataFrame({'n': [1.5, None], 'when': pd.to_datetime(['2026-01-02', None])})",
    )
  ).results;
  assert.deepEqual(table?.data, { n: [1.5, null], when: ["2026-01-02T00:00:00.000", null] });
  assert.match(table?.toJSON().html ?? "", /<table/);
  assert(table?.isMainResult && table.formats().includes("html"));
  const shown = await sandbox.runCode(
    "from IPython.display import *\ndisplay(Markdown('# a'), Latex('$b$'), SVG('<svg/>'))\n{'k': [1]}",
  );
  const [markdown, latex, svg, dictionary] = shown.results;
  assert.deepEqual(
    [markdown?.markdown, latex?.latex, svg?.svg, dictionary?.json],
    ["# a", "$b$", "<svg/>", { k: [1] }],
  );
  assert.match(
    (await sandbox.runCode("HTML('x' * 8_000_000)")).logs.stderr.join(""),
    /text\/html was left out/,
  );
});

test("a chart comes as a PNG, and as what it shows", async () => {
  const [picture] = (
    await sandbox.runCode(
      "import matplotlib.pyplot as plt\nplt.plot([1, 2], [3, 4], label='up'); plt.title('T'); plt.xlabel('Time (s)'); plt.show()",
    )
  ).results;
  assert(picture?.png?.startsWith(PNG));
  const line = picture?.chart as LineChart;
  assert.deepEqual(
    [line.type, line.title, line.x_unit, line.x_scale, line.elements],
    [
      "line",
      "T",
      "s",
      "linear",
      [
        {
          label: "up",
          points: [
            [1, 3],
            [2, 4],
          ],
        },
      ],
    ],
  );
  assert.deepEqual((await chart<BarChart>("plt.barh(['a', 'b'], [1, 2], label='g')")).elements, [
    { label: "a", value: 1, group: "g" },
    { label: "b", value: 2, group: "g" },
  ]);
  assert.deepEqual((await chart<PieChart>("plt.pie([1, 3], labels=['a', 'b'])")).elements, [
    { label: "a", angle: 90, radius: 1 },
    { label: "b", angle: 270, radius: 1 },
  ]);
  assert.deepEqual(
    (await chart<BoxAndWhiskerChart>("plt.boxplot([1, 2, 3, 4, 100], tick_labels=['a'])")).elements,
    [
      {
        label: "a",
        min: 1,
        first_quartile: 2,
        median: 3,
        third_quartile: 4,
        max: 4,
        outliers: [100],
      },
    ],
  );
  const both = await chart<SuperChart>(
    "_, (a, b) = plt.subplots(2); a.scatter(pd.to_datetime(['2026-01-02']), [1]); b.imshow([[1]])",
  );
  assert.deepEqual(
    both.elements.map((each) => [each.type, each.elements[0]?.points]),
    [
      ["scatter", [["2026-01-02T00:00:00", 1]]],
      ["unknown", undefined],
    ],
  );
});

test("a timeout interrupts its cell, and the context goes on", async () => {
  await fails(sandbox.runCode("time.sleep(1000)", { timeoutMs: 500 }), TimeoutError);
  await fails(
    sandbox.runCode("sleep 1000; z=late", { language: "bash", timeoutMs: 500 }),
    TimeoutError,
  );
  assert.deepEqual([await value("x"), await printed("echo $z", "bash")], ["6", "6\n"]);
  await fails(sandbox.runCode("for (;;);", { language: "js", timeoutMs: 500 }), TimeoutError);
  assert.equal(await value("1 + 1", "js"), "2");
});

test("contexts are apart, take turns, and can be restarted and removed", async () => {
  for (const language of ["javascript", "typescript", "bash"])
    await sandbox.removeCodeContext(language);
  const context = await sandbox.createCodeContext({ cwd: "/tmp" });
  const inIt = (code: string) => sandbox.runCode(code, { context });
  assert.equal((await inIt("x")).error?.name, "NameError");
  assert.equal((await inIt("import os; n = 0; os.getcwd()")).text, "/tmp");
  const turns = await Promise.all([1, 2, 3].map(() => inIt("n += 1; n")));
  assert.deepEqual(turns.map((each) => each.text).sort(), ["1", "2", "3"]);
  assert.deepEqual(
    (await sandbox.listCodeContexts()).map((each) => `${each.language} ${each.cwd}`),
    ["python /home/user", "python /tmp", "javascript /home/user"],
  );
  await sandbox.restartCodeContext(context);
  assert.equal((await inIt("n")).error?.name, "NameError");
  assert.match((await inIt("import os; os._exit(1)")).error?.value ?? "", /kernel died/);
  assert.equal((await inIt("1")).text, "1");

  await sandbox.removeCodeContext(context);
  for (const call of [
    () => inIt("1"),
    () => sandbox.restartCodeContext(context),
    () => sandbox.removeCodeContext(context.id),
  ])
    await fails(call(), NotFoundError);
  await fails(sandbox.createCodeContext({ cwd: "/missing" }), SandboxError, /^400/);
  await fails(
    sandbox.runCode("1", { context, language: "python" } as object),
    InvalidArgumentError,
  );
  assert.equal((await sandbox.listCodeContexts()).length, 2);
});

test("Cubby's own tool and client reach the same contexts", async (t) => {
  const agent = new Client({ name: "test", version: "1" });
  await agent.connect(
    new StreamableHTTPClientTransport(new URL("/mcp", cubby.url), {
      requestInit: { headers: { Authorization: `Bearer ${cubby.key}` } },
    }),
  );
  t.after(() => agent.close());
  const code = async (args: object) => {
    const result = await agent.callTool({ name: "sandbox_code", arguments: { id, ...args } });
    const [first, ...images] = result.content as [{ text: string }, ...{ data: string }[]];
    return { ...JSON.parse(first.text), images };
  };
  const drawn = await code({ code: "print('hi'); plt.plot([1, 2]); plt.show(); x" });
  assert.deepEqual([drawn.ok, drawn.stdout, drawn.value], [true, "hi\n", "6"]);
  assert(drawn.images[0].data.startsWith(PNG) && (await fetch(drawn.displays[0].imageUrl)).ok);
  const [step] = (await rest<Schemas["StepPage"]>("GET", `/v1/sandboxes/${id}/steps`)).steps;
  assert.deepEqual(
    [step?.id, step?.summary, step?.ok],
    [drawn.stepId, "print('hi'); plt.plot([1, 2]); plt.show(); x", true],
  );

  assert.equal((await code({ code: "HTML('<b>only</b>')" })).value, "<b>only</b>");

  const slow = await code({ code: "print('begun', flush=True); time.sleep(1000)", waitSec: 0 });
  assert.equal(slow.stillRunning, true);
  await eventually(async () =>
    assert.equal((await code({ code: "", waitSec: 0 })).stdout, "begun\n"),
  );
  await agent.callTool({
    name: "sandbox_procs",
    arguments: { id, action: "stop", execId: slow.execId },
  });
  assert.equal((await code({ code: "" })).error.name, "KeyboardInterrupt");
  assert.match(
    (await code({ code: "1", context: "python", language: "bash" })).message,
    /runs python, not bash/,
  );

  await rest("POST", "/v1/secrets", { name: "TOKEN", value: "tok-0123456789abcdef" });
  const native = new Cubby({ url: cubby.url, apiKey: cubby.key }).sandbox(id);
  await native.inject(["TOKEN"]);
  const masked = await native.code.run({ code: "print('x' * 100_000); os.environ['TOKEN']" });
  assert.deepEqual(
    [masked.value, masked.truncated, masked.stdout.length < 20_000],
    [`'${"*".repeat(20)}'`, true, true],
  );
  await native.code.deleteContext("javascript");
  assert.deepEqual(
    (await native.code.contexts()).map((each) => each.name),
    ["python"],
  );
});

test("a member runs a cell in the dashboard", async (t) => {
  const page = await (
    await (await launch(t)).newContext({ viewport: { width: 1360, height: 860 } })
  ).newPage();
  await page.goto(
    (await rest<Schemas["Invitation"]>("POST", "/v1/invitations", { scope: "write" })).url ?? "",
  );
  await enter(page, "analyst", PASSWORD);
  await heading(page, "Runs");
  await page.goto(
    `${(await rest<Schemas["Sandbox"]>("GET", `/v1/sandboxes/${id}`)).dashboardUrl}/code`,
  );
  const run = async (code: string) => {
    await page.getByLabel("Code", { exact: true }).fill(code);
    await button(page, "Run the cell").click();
  };
  await run("plt.plot([3, 1, 4]); plt.show(); f'<b>{x * 7}'");
  await shows(page.getByLabel("value"), "<b>42");
  await page.locator("img.chart[src]").evaluate((chart: HTMLImageElement) => chart.decode());
  await audit(page, "code");
  await run("time.sleep(1000)");
  await button(page, "Interrupt").click();
  await shows(page.getByLabel("error"), "KeyboardInterrupt");
});

test("variables outlast a pause, and their loss in a reboot is said", async () => {
  await sandbox.pause();
  await fails(sandbox.runCode("x"), TimeoutError);
  await fails(sandbox.listCodeContexts(), TimeoutError);
  await sandbox.connect();
  if (await canFreeze(sandbox)) {
    assert.equal(await value("x"), "6");
    await sandbox.pause({ mode: "filesystem" });
    await sandbox.connect();
  }
  const afresh = await sandbox.runCode("x");
  assert.equal(afresh.error?.name, "NameError");
  assert.match(afresh.logs.stderr.join(""), /variables of earlier cells are gone/);
  await fails(
    sandbox.runCode("import time; print(1, flush=True); time.sleep(99)", {
      onStdout: () => sandbox.kill(),
    }),
    TimeoutError,
    /killed/,
  );
});

test("the default template has Jupyter, and one that has not says how to get it", async (t) => {
  const standard = await Sandbox.create();
  t.after(() => standard.kill());
  assert.equal((await standard.runCode("6 * 7")).text, "42");
  const plain = await Sandbox.create("base");
  t.after(() => plain.kill());
  await fails(plain.runCode("1"), SandboxError, /Jupyter is not installed.*code-interpreter-v1/);
});
