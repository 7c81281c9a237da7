import { Play, Square } from "lucide-react";
import { Link, useSearchParams } from "wouter";
import { type Sandbox, type Schemas, serverNow } from "../api/client";
import { useLive, usePages } from "../api/queries";
import { Button } from "../ui/Button";
import { useDialog } from "../ui/Dialog";
import { duration } from "../ui/format";
import { Empty, Loaded, Notice } from "../ui/Notice";
import { Streams } from "../ui/Output";
import { Section } from "../ui/Page";
import { Status } from "../ui/Status";
import { type Column, More, Table } from "../ui/Table";
import { When } from "../ui/Time";
import { Truncated } from "./CommandOutput";
import { CancelExecution } from "./dialogs";
import { useSandbox } from "./state";

type Execution = Schemas["Execution"];

const isActive = ({ state }: Execution) => state === "queued" || state === "running";

function took({ startedAt, finishedAt }: Execution): string {
  return startedAt
    ? duration((finishedAt ? Date.parse(finishedAt) : serverNow()) - Date.parse(startedAt))
    : "–";
}

export function Executions({ sandbox }: { sandbox: Sandbox }) {
  const { api, id, path } = useSandbox(sandbox);
  const [search] = useSearchParams();
  const pages = usePages(["executions", id], (cursor, signal) =>
    api.GET("/v1/sandboxes/{id}/executions", { params: { path, query: { cursor } }, signal }),
  );
  const columns: Column<Execution>[] = [
    {
      title: "Execution",
      kind: "wide",
      cell: (row) => (
        <Link
          className="row-link clip"
          href={`/sandboxes/${id}/executions?execution=${row.id}`}
          replace
        >
          <code>{row.id}</code>
        </Link>
      ),
    },
    { title: "State", cell: ({ state }) => <Status of={state} /> },
    { title: "Exit code", kind: "number", cell: ({ exitCode }) => exitCode ?? "–" },
    { title: "Took", kind: "number", cell: took },
    { title: "Created", kind: "number", cell: ({ createdAt }) => <When at={createdAt} /> },
  ];
  return (
    <Loaded query={pages.query}>
      {(data) => {
        const rows = data.pages.flatMap(({ executions }) => executions);
        const selected = search.get("execution") ?? (rows.findLast(isActive) ?? rows[0])?.id;
        if (!selected) {
          return (
            <Empty icon={Play} title="No executions">
              Code that you or an application runs shows here. An agent's commands are on the
              timeline.
            </Empty>
          );
        }
        return (
          <>
            <div className="bounded stack">
              <Table
                label="Executions"
                columns={columns}
                rows={rows}
                id={(row) => row.id}
                selected={selected}
              />
              <More pages={pages} />
            </div>
            <Selected key={selected} sandbox={sandbox} execution={selected} />
          </>
        );
      }}
    </Loaded>
  );
}

function Selected({ sandbox, execution }: { sandbox: Sandbox; execution: string }) {
  const { api, id, mayAct } = useSandbox(sandbox);
  const show = useDialog();
  const query = useLive(
    ["execution", execution],
    (signal) =>
      api.GET("/v1/sandboxes/{id}/executions/{execution}", {
        params: { path: { id, execution } },
        signal,
      }),
    { every: (latest) => (!latest || isActive(latest)) && 1000 },
  );
  const cancel = mayAct && query.data && isActive(query.data) && (
    <Button
      icon={Square}
      onClick={() => show(<CancelExecution sandbox={sandbox} execution={execution} />)}
    >
      Cancel
    </Button>
  );
  return (
    <Section title="Output" about={<code>{execution}</code>} actions={cancel}>
      <Loaded query={query}>
        {(shown) => (
          <>
            {shown.reason && (
              <Notice tone={isActive(shown) ? "info" : "warning"}>{shown.reason}</Notice>
            )}
            <Streams {...shown} follow />
            {shown.truncated && <Truncated sandbox={sandbox} execId={execution} />}
          </>
        )}
      </Loaded>
    </Section>
  );
}
