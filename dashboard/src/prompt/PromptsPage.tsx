import { Bot, RotateCcw, Send } from "lucide-react";
import { Link, useLocation, useSearchParams } from "wouter";
import { result, type Schemas } from "../api/client";
import { useProject } from "../api/project";
import { useLive } from "../api/queries";
import { useRetryKey } from "../runs/CreateSandbox";
import { Button } from "../ui/Button";
import { Ask, Confirm, useDialog } from "../ui/Dialog";
import { Field, TextField, type Values } from "../ui/Form";
import { shortId } from "../ui/format";
import { Empty, Loaded, Notice } from "../ui/Notice";
import { Streams } from "../ui/Output";
import { Page, Section, Totals } from "../ui/Page";
import { Status } from "../ui/Status";
import { type Column, Table } from "../ui/Table";
import { When } from "../ui/Time";

const COLUMNS: Column<Schemas["PromptResult"]>[] = [
  {
    title: "Prompt",
    kind: "wide",
    cell: ({ execId, prompt }) => (
      <Link className="row-link clip" href={`/prompts?prompt=${execId}`} replace>
        {prompt}
      </Link>
    ),
  },
  { title: "State", cell: ({ state }) => <Status of={state} /> },
  { title: "Sent", kind: "number", cell: ({ createdAt }) => <When at={createdAt} /> },
];

export function PromptsPage() {
  const { api, may } = useProject();
  const show = useDialog();
  const query = useLive(["agent sandbox"], (signal) => api.GET("/v1/agent-sandbox", { signal }));
  const reset = (dryRun: boolean) =>
    api.DELETE("/v1/agent-sandbox", { params: { query: { dryRun } } });
  const actions = may("write") && query.data?.agent && (
    <>
      <Button
        icon={RotateCcw}
        onClick={() => show(<Confirm title="Reset the agent?" action="Reset" run={reset} />)}
      >
        Reset
      </Button>
      <Button icon={Send} tone="primary" onClick={() => show(<SendPrompt />)}>
        New prompt
      </Button>
    </>
  );
  return (
    <Page
      title="Prompts"
      about="The agent that lives in this project's lasting sandbox."
      actions={actions}
    >
      <Loaded query={query}>
        {(home) =>
          home.agent ? (
            <Home {...home} />
          ) : (
            <Empty
              icon={Bot}
              title="No agent"
              action={<Link href="/guides/prompt">How to set one up</Link>}
            >
              The owner chooses one with the setting prompt.agent.
            </Empty>
          )
        }
      </Loaded>
    </Page>
  );
}

function Home({ agent, sandboxId, status, snapshot, prompts }: Schemas["AgentSandbox"]) {
  const [search] = useSearchParams();
  const selected = search.get("prompt") ?? prompts[0]?.execId;
  return (
    <>
      <Totals
        of={{
          Agent: agent,
          Sandbox: sandboxId && <Link href={`/sandboxes/${sandboxId}`}>{shortId(sandboxId)}</Link>,
          State: status && <Status of={status} />,
          Snapshot: snapshot && <When at={snapshot.createdAt} />,
        }}
      />
      {selected ? (
        <>
          <div className="bounded stack">
            <Table
              label="Prompts"
              columns={COLUMNS}
              rows={prompts}
              id={(row) => row.execId}
              selected={selected}
            />
          </div>
          <Answer key={selected} execId={selected} />
        </>
      ) : (
        <Empty icon={Bot} title="No prompts">
          What you or an application asks of the agent shows here.
        </Empty>
      )}
    </>
  );
}

function Answer({ execId }: { execId: string }) {
  const { api } = useProject();
  const query = useLive(
    ["prompt", execId],
    (signal) => api.GET("/v1/prompts/{execId}", { params: { path: { execId } }, signal }),
    { every: (latest) => latest?.stillRunning !== false && 1000 },
  );
  const execution = query.data && (
    <Link href={`/sandboxes/${query.data.sandboxId}/executions?execution=${execId}`}>
      Open as an execution
    </Link>
  );
  return (
    <Section title="Answer" actions={execution}>
      <Loaded query={query}>
        {({ state, problem, message, exitCode, stdout, stderr }) => {
          // A problem goes on to quote the output, which stands below.
          const remark = problem?.message.split("\nIts std")[0] ?? (state !== "running" && message);
          return (
            <>
              {remark && <Notice tone={state === "queued" ? "info" : "warning"}>{remark}</Notice>}
              {!problem && !!exitCode && (
                <Notice tone="warning">The agent exited with code {exitCode}.</Notice>
              )}
              <Streams stdout={stdout} stderr={stderr} follow />
            </>
          );
        }}
      </Loaded>
    </Section>
  );
}

function SendPrompt() {
  const { api } = useProject();
  const [, navigate] = useLocation();
  const keyFor = useRetryKey();
  async function send(values: Values) {
    const request = { prompt: values.exact("prompt"), timeoutSec: values.time("timeout", 1) };
    const body = { ...request, key: keyFor(request), waitSec: 0 };
    navigate(`/prompts?prompt=${(await result(api.POST("/v1/prompts", { body }))).execId}`);
  }
  return (
    <Ask title="New prompt" action="Send" run={send} wide>
      <TextField
        label="Prompt"
        name="prompt"
        rows={6}
        required
        hint="The agent can start and use sandboxes in your name until its turn ends."
      />
      <Field label="Timeout in seconds" name="timeout" inputMode="decimal" placeholder="300" />
    </Ask>
  );
}
