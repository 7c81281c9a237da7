import { useState } from "react";
import { useLocation } from "wouter";
import { Failure, result, type Sandbox } from "../api/client";
import { useRetryKey } from "../runs/CreateSandbox";
import { Ask } from "../ui/Dialog";
import { Field, Segments, TextField, type Values } from "../ui/Form";
import { useSandbox } from "./state";

const WITH_BROWSER = `import { page } from "cubby";

await page.setContent("<title>Hello from Cubby</title><h1>Hello from Cubby</h1>");
await page.screenshot({ path: "page.png" });
console.log(await page.title());
`;
const PLAIN = `import { writeFile } from "node:fs/promises";

await writeFile("hello.txt", "Hello from Cubby\\n");
console.log("Hello from Cubby, on Node", process.version);
`;
const FORMS = { code: "ES module", command: "JSON argv" };

/** What was last typed for each sandbox, since the server never returns a source. */
const drafts = new Map<string, Record<keyof typeof FORMS, string>>();

function argv(text: string): string[] {
  try {
    const parsed: unknown = JSON.parse(text);
    if (
      Array.isArray(parsed) &&
      parsed.length > 0 &&
      parsed.every((word) => typeof word === "string")
    )
      return parsed;
  } catch {
    // Said below.
  }
  throw Failure.invalid(
    "That is no JSON list of strings.",
    'Write it like ["ls", "-la"], with plain double quotes.',
  );
}

export function RunCode({ sandbox }: { sandbox: Sandbox }) {
  const { api, id, path } = useSandbox(sandbox);
  const [, navigate] = useLocation();
  const [form, setForm] = useState<keyof typeof FORMS>("code");
  const example =
    sandbox.profile === "browser" || sandbox.image === "default" ? WITH_BROWSER : PLAIN;
  const [texts, setTexts] = useState(
    drafts.get(id) ?? { code: example, command: '["uname", "-a"]' },
  );
  const keyFor = useRetryKey();
  async function run(values: Values) {
    const source = form === "code" ? { code: texts.code } : { command: argv(texts.command) };
    const request = { ...source, timeoutMs: values.time("timeout", 1000) };
    const execution = await result(
      api.POST("/v1/sandboxes/{id}/executions", {
        params: { path },
        body: { ...request, key: keyFor(request) },
      }),
    );
    navigate(`/sandboxes/${id}/executions?execution=${execution.id}`);
  }
  function type(text: string) {
    const next = { ...texts, [form]: text };
    drafts.set(id, next);
    setTexts(next);
  }
  return (
    <Ask title="Run code" action="Run" run={run} wide>
      <Segments label="Kind" options={FORMS} value={form} onChange={setForm} />
      <TextField
        label={form === "code" ? "Code" : "Program and arguments"}
        className="mono"
        rows={form === "code" ? 10 : 3}
        spellCheck={false}
        autoCapitalize="off"
        required
        value={texts[form]}
        onChange={({ target }) => type(target.value)}
        hint={
          form === "code"
            ? "Node runs it in /workspace. Ctrl or ⌘ with Enter runs it."
            : "No shell reads it."
        }
      />
      <Field
        label="Timeout in seconds"
        name="timeout"
        inputMode="decimal"
        placeholder="Optional"
        hint={sandbox.terminateOnAbort && "A timeout also ends this sandbox."}
      />
    </Ask>
  );
}
