import { Activity, Plus, Search, SearchX } from "lucide-react";
import { useRef } from "react";
import { Link, useSearchParams } from "wouter";
import type { Sandbox } from "../api/client";
import { useCredits, useProject } from "../api/project";
import { useLive, usePages } from "../api/queries";
import { Worker } from "../sandbox/Worker";
import { amount } from "../setup/Credits";
import { useKey } from "../shell/actions";
import { Button } from "../ui/Button";
import { useDialog } from "../ui/Dialog";
import { Options } from "../ui/Form";
import { bytes, duration, shortId, words } from "../ui/format";
import { Empty, Loaded } from "../ui/Notice";
import { Page, Totals } from "../ui/Page";
import { Status } from "../ui/Status";
import { type Column, More, Table } from "../ui/Table";
import { When } from "../ui/Time";
import { CreateSandbox } from "./CreateSandbox";

const STATES: Sandbox["status"][] = [
  "queued",
  "starting",
  "ready",
  "frozen",
  "parked",
  "stopping",
  "terminated",
  "expired",
  "failed",
  "interrupted",
];

const COLUMNS: Column<Sandbox>[] = [
  {
    title: "Sandbox",
    kind: "wide",
    cell: ({ id, name, goal }) => (
      <>
        <Link className="row-link clip" href={`/sandboxes/${id}`} title={goal}>
          {name && <bdi>{name}</bdi>}{" "}
          <code className={name && "faint"}>{name ? shortId(id) : id}</code>
        </Link>
        <div className="faint clip">{goal}</div>
      </>
    ),
  },
  {
    title: "State",
    cell: ({ status, statusReason }) => (
      <>
        <Status of={status} />
        <div className="faint clip reason" title={statusReason}>
          {statusReason}
        </div>
      </>
    ),
  },
  { title: "Who", cell: (sandbox) => <Worker of={sandbox} /> },
  { title: "Runtime", kind: "number", cell: ({ runtimeMs }) => duration(runtimeMs) },
  { title: "Executions", kind: "number", cell: ({ executions }) => executions.toLocaleString() },
  { title: "Exported", kind: "number", cell: ({ artifactBytes }) => bytes(artifactBytes) },
  { title: "Created", kind: "number", cell: ({ createdAt }) => <When at={createdAt} /> },
];

function moveFocus(by: number) {
  const links = [...document.querySelectorAll<HTMLElement>(".row-link")];
  links[Math.max(0, links.indexOf(document.activeElement as HTMLElement) + by)]?.focus();
}

export function RunsPage() {
  const { api, may } = useProject();
  const show = useDialog();
  const [search, setSearch] = useSearchParams();
  const typed = search.get("q") ?? "";
  const status = STATES.find((state) => state === search.get("state")?.toLowerCase());
  const query = { all: true, limit: 100, query: typed.trim() || undefined, status };
  const pages = usePages(["runs", query], (cursor, signal) =>
    api.GET("/v1/sandboxes", { params: { query: { ...query, cursor } }, signal }),
  );

  const filter = useRef<HTMLInputElement>(null);
  const create = () => may("write") && show(<CreateSandbox />);
  useKey("/", () => filter.current?.focus());
  useKey("c", create);
  useKey("j", () => moveFocus(1));
  useKey("k", () => moveFocus(-1));

  function set(name: string, value: string) {
    const next = new URLSearchParams(search);
    if (value) next.set(name, value);
    else next.delete(name);
    setSearch(next, { replace: true });
  }

  const none =
    query.query || status ? (
      <Empty
        icon={SearchX}
        title="No sandbox matches"
        action={<Button onClick={() => setSearch({})}>Clear the filter</Button>}
      />
    ) : (
      <Empty
        icon={Activity}
        title="No sandboxes yet"
        action={
          <Link className="button" href="/setup">
            Connect an agent
          </Link>
        }
      >
        Each sandbox that an agent or an application starts shows here, with every step that it
        takes.
      </Empty>
    );
  return (
    <Page
      title="Runs"
      actions={
        may("write") && (
          <Button icon={Plus} tone="primary" onClick={create}>
            Create sandbox
          </Button>
        )
      }
    >
      <Today />
      <search className="row filters">
        <div className="with-icon">
          <Search />
          <input
            ref={filter}
            type="search"
            aria-label="Filter"
            placeholder="Filter by id, name, goal, state or reason"
            maxLength={200}
            value={typed}
            onChange={({ target }) => set("q", target.value)}
            onKeyDown={({ key }) => key === "ArrowDown" && moveFocus(1)}
          />
        </div>
        <select
          aria-label="State"
          value={status ?? ""}
          onChange={({ target }) => set("state", target.value)}
        >
          <Options
            of={{
              "": "Any state",
              ...Object.fromEntries(STATES.map((state) => [state, words(state)])),
            }}
          />
        </select>
      </search>
      <Loaded query={pages.query}>
        {(data) => {
          const rows = data.pages.flatMap(({ sandboxes }) => sandboxes);
          return rows.length === 0 ? (
            none
          ) : (
            <Table label="Runs" columns={COLUMNS} rows={rows} id={({ id }) => id} />
          );
        }}
      </Loaded>
      <More pages={pages} />
    </Page>
  );
}

/** The list below says it when a refresh fails. */
function Today() {
  const { api } = useProject();
  const usage = useLive(["usage"], (signal) => api.GET("/v1/usage", { signal })).data;
  const balance = useCredits().data?.balance;
  const totals = {
    "Active now": usage?.activeNow.toLocaleString(),
    "Sandboxes today": usage?.sandboxes.toLocaleString(),
    "Runtime today": usage && duration(usage.runtimeMs),
    "Executions today": usage?.executions.toLocaleString(),
    "Exported today": usage && bytes(usage.artifactBytes),
    ...(balance !== undefined && { "Credits left": amount(balance) }),
  };
  return <Totals of={totals} title="Today's are of the sandboxes that began today, in UTC" />;
}
