import { Download, ScrollText } from "lucide-react";
import { useState } from "react";
import { Link } from "wouter";
import type { Schemas } from "../api/client";
import { useProject } from "../api/project";
import { usePages } from "../api/queries";
import { Options } from "../ui/Form";
import { inLocalTime } from "../ui/format";
import { Empty, Loaded } from "../ui/Notice";
import { Section } from "../ui/Page";
import { type Column, More, Table } from "../ui/Table";
import { When } from "../ui/Time";

const ALARMS = new Set(["session.refused", "grant.reuse", "credits.run_out"]);

const KINDS = {
  "": "Everything",
  session: "Sign-ins",
  member: "Members",
  key: "Keys",
  grant: "Apps",
  secret: "Secrets",
  project: "Project",
  environment: "Environments",
  credits: "Credits",
  sandbox: "Sandboxes",
};

const COLUMNS: Column<Schemas["AuditEntry"]>[] = [
  {
    title: "Action",
    cell: ({ action }) => (
      <span className={ALARMS.has(action) ? "chip bad" : "chip"}>{action}</span>
    ),
  },
  {
    title: "What",
    kind: "wide",
    cell: ({ action, subject, detail }) => (
      <div className="wraps">
        {subject && (
          <code>
            {action.startsWith("sandbox.") ? (
              <Link href={`/sandboxes/${subject}`}>{subject}</Link>
            ) : (
              subject
            )}
          </code>
        )}{" "}
        <bdi className="faint">{detail && inLocalTime(detail)}</bdi>
      </div>
    ),
  },
  {
    title: "Who",
    cell: ({ actor }) => (
      <bdi className="clip reason" title={actor}>
        {actor}
      </bdi>
    ),
  },
  { title: "When", kind: "number", cell: ({ at }) => <When at={at} /> },
];

export function Audit() {
  const { api, may, urlOf } = useProject();
  const [kind, setKind] = useState("");
  const action = kind || undefined;
  const pages = usePages(
    ["audit", action],
    (cursor, signal) => api.GET("/v1/audit", { params: { query: { action, cursor } }, signal }),
    10_000,
  );
  const { session: _, ...forAdmins } = KINDS;
  return (
    <Section
      title="Audit log"
      about="Who changed what, newest first."
      actions={
        <>
          <select aria-label="Kind" value={kind} onChange={({ target }) => setKind(target.value)}>
            <Options of={may("owner") ? KINDS : forAdmins} />
          </select>
          {["csv", "jsonl"].map((format) => (
            <a
              key={format}
              className="button"
              href={urlOf("/v1/audit/export", { action, format })}
              download={`audit.${format}`}
            >
              <Download />
              {format.toUpperCase()}
            </a>
          ))}
        </>
      }
    >
      <Loaded query={pages.query}>
        {(data) => {
          const rows = data.pages.flatMap(({ entries }) => entries);
          return rows.length === 0 ? (
            <Empty icon={ScrollText} title="Nothing of this kind yet" />
          ) : (
            <Table label="Audit log" columns={COLUMNS} rows={rows} id={({ id }) => id} />
          );
        }}
      </Loaded>
      <More pages={pages} />
    </Section>
  );
}
