import { Play, Square, Trash2 } from "lucide-react";
import { useState } from "react";
import { result, type Sandbox, type Schemas } from "../api/client";
import { useChange, useLive } from "../api/queries";
import { Button } from "../ui/Button";
import { Confirm, useDialog } from "../ui/Dialog";
import { Choice, CodeField, Field, Form, type Values } from "../ui/Form";
import { readable } from "../ui/format";
import { Notice, Trouble } from "../ui/Notice";
import { Scroller, Streams } from "../ui/Output";
import { Section } from "../ui/Page";
import { useSandbox } from "./state";

type Cell = Schemas["Cell"];

const LANGUAGES = {
  python: "Python",
  javascript: "JavaScript",
  typescript: "TypeScript",
  bash: "Bash",
};

export function Code({ sandbox }: { sandbox: Sandbox }) {
  const { api, id, path, mayAct } = useSandbox(sandbox);
  const show = useDialog();
  const [begun, setBegun] = useState<Cell>();
  const contexts = useLive(["contexts", id], (signal) =>
    api.GET("/v1/sandboxes/{id}/contexts", { params: { path }, signal }),
  );
  const run = useChange((values: Values) => {
    const body = {
      code: values.exact("code"),
      language: values.text("language"),
      context: values.text("context"),
      waitSec: 2,
    };
    return result(api.POST("/v1/sandboxes/{id}/cells", { params: { path }, body }));
  }, setBegun);
  const remove = (context: string) =>
    show(
      <Confirm
        title={`End the context ${context}?`}
        action="End it"
        run={() =>
          api.DELETE("/v1/sandboxes/{id}/contexts/{context}", { params: { path: { id, context } } })
        }
      >
        Its variables are lost, also for an agent that uses it. Files stay.
      </Confirm>,
    );
  return (
    <>
      {mayAct && (
        <Form onValues={run.mutate}>
          <CodeField
            label="Code"
            name="code"
            rows={6}
            required
            hint="Variables last from one cell to the next. The sandbox needs the toolchain jupyter."
          />
          <div className="row bottom">
            <Choice label="Language" name="language" options={LANGUAGES} />
            <Field label="Context" name="context" placeholder="The language's" />
            <Button icon={Play} type="submit" disabled={run.isPending}>
              Run the cell
            </Button>
          </div>
        </Form>
      )}
      <Trouble error={run.error ?? contexts.error} />
      {begun && <Outcome key={begun.execId} sandbox={sandbox} begun={begun} />}
      <Section title="Contexts" about="Each cell, also an agent's, is a step on the timeline.">
        {contexts.data?.contexts.length === 0 && <p className="faint">No code has run here yet.</p>}
        {contexts.data?.contexts.map(({ name, language, cwd }) => (
          <div key={name} className="spread">
            <span>
              <strong>{name}</strong>{" "}
              <span className="faint">
                {language} in {cwd}
              </span>
            </span>
            {mayAct && (
              <Button small icon={Trash2} aria-label={`End ${name}`} onClick={() => remove(name)}>
                End
              </Button>
            )}
          </div>
        ))}
      </Section>
    </>
  );
}

function Outcome({ sandbox, begun }: { sandbox: Sandbox; begun: Cell }) {
  const { api, id, urlOf } = useSandbox(sandbox);
  const path = { id, execId: begun.execId };
  const [cell, setCell] = useState(begun);
  const later = useLive(
    ["cell", begun.execId],
    async (signal) => {
      const reply = await api.GET("/v1/sandboxes/{id}/cells/{execId}", {
        params: { path, query: { waitSec: 1 } },
        signal,
      });
      if (reply.data) setCell(reply.data);
      return reply;
    },
    { every: 100, enabled: cell.stillRunning },
  );
  const stop = useChange(() =>
    api.DELETE("/v1/sandboxes/{id}/processes/{execId}", { params: { path } }),
  );
  const { stillRunning, notice, stdout, stderr, displays, value, error, truncated } = cell;
  const texts = { value, error: error && (error.traceback || error.message) };
  return (
    <Section
      title={stillRunning ? "Running" : "Result"}
      actions={
        stillRunning && (
          <Button small icon={Square} onClick={() => stop.mutate()}>
            Interrupt
          </Button>
        )
      }
    >
      <Trouble error={later.error ?? stop.error} />
      {notice && !stillRunning && <Notice tone="warning">{notice}</Notice>}
      {(stdout || stderr || !(value || error || displays.length)) && (
        <Streams stdout={stdout} stderr={stderr} follow />
      )}
      {displays.map(({ text, image }, at) =>
        image ? (
          <img
            key={image.id}
            className="chart"
            src={urlOf(`/v1/artifacts/${image.id}/content`)}
            alt={text ?? "A chart"}
          />
        ) : (
          // biome-ignore lint/suspicious/noArrayIndexKey: Displays are only ever added.
          text && <Text key={at} title="display" text={text} />
        ),
      )}
      {Object.entries(texts).map(
        ([title, text]) => text && <Text key={title} title={title} text={text} />,
      )}
      {truncated && <p className="faint">Some text was cut. The timeline has the log.</p>}
    </Section>
  );
}

function Text({ title, text }: { title: string; text: string }) {
  return (
    <div className="panel">
      <div className="panel-title">{title}</div>
      <Scroller label={title}>{readable(text)}</Scroller>
    </div>
  );
}
